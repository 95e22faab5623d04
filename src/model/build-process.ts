import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import type { OnProgress } from "../progress.ts";
import { serveParent } from "../system/child.ts";
import { withLock } from "../system/lock.ts";
import { fetchPiece } from "./download.ts";
import { GpuGraph } from "./gpu/gpu-graph.ts";
import { type Build, builtFile, graphFile, type ModelLocation, mergesOf, RANGES_FILE } from "./location.ts";
import { Int8Layers, saturationProbe } from "./network/int8-layers.ts";
import { Layers } from "./network/layers.ts";
import { publishedParameters } from "./network/parameters.ts";
import { towerGraph } from "./network/towers.ts";
import { PIECES, publishedTensors } from "./published.ts";
import { writeTokenTable } from "./tokenizer.ts";

// Fetches and builds a tower, in a process that then ends and gives its memory back.

function buildOnce(file: string, write: (partial: string) => void): Promise<void> {
  return withLock(`${file}.lock`, () => {
    if (existsSync(file)) return;
    rmSync(`${file}.partial`, { force: true });
    write(`${file}.partial`);
    renameSync(`${file}.partial`, file);
  });
}

async function build(location: ModelLocation, wanted: Build): Promise<void> {
  const { tower } = wanted;
  await fetchPiece(location, PIECES.header);
  await fetchPiece(location, PIECES[tower], parent.progress);
  if (tower === "text") {
    const published = await fetchPiece(location, PIECES.tokenizer, parent.progress);
    await buildOnce(builtFile(location, "tokens.sqlite"), (file) =>
      writeTokenTable(JSON.parse(readFileSync(published, "utf8")), file),
    );
  }
  await parent.progress({ stage: `Preparing the model (${tower})`, done: 0 });
  await buildOnce(builtFile(location, "probe.onnx"), (file) =>
    writeFileSync(file, saturationProbe().serialise(), { flush: true }),
  );
  await buildOnce(graphFile(location, wanted), (file) => {
    const parameters = publishedParameters(publishedTensors(location, tower), tower);
    const layers = wanted.forGpu
      ? new Layers(parameters, new GpuGraph())
      : new Int8Layers(parameters, JSON.parse(readFileSync(RANGES_FILE, "utf8"))[tower]);
    writeFileSync(file, towerGraph(layers, tower, mergesOf(wanted.recipe)).serialise(), { flush: true });
  });
}

export type BuildApi = { build: typeof build };
const parent = serveParent<{ progress: OnProgress }>({ build });
