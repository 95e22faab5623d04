import { existsSync, renameSync, writeFileSync } from "node:fs";
import { jointFingerprint, locateModel } from "../../src/model/location.ts";
import { Layers } from "../../src/model/network/layers.ts";
import { publishedParameters } from "../../src/model/network/parameters.ts";
import { towerGraph } from "../../src/model/network/towers.ts";
import { prepareTower } from "../../src/model/prepare.ts";
import { publishedTensors } from "../../src/model/published.ts";
import type { Tower } from "../../src/model/shape.ts";
import { cachePath } from "./folders.ts";

/** A tower in float32 for the peers, with the same fused operators and folded weights as Kith's own. */
export async function floatTower(tower: Tower): Promise<string> {
  const file = cachePath(`${tower}-${jointFingerprint()}.onnx`);
  await prepareTower(locateModel(), tower);
  if (!existsSync(file)) {
    const layers = new Layers(publishedParameters(publishedTensors(locateModel(), tower), tower));
    writeFileSync(`${file}.partial`, towerGraph(layers, tower).serialise());
    renameSync(`${file}.partial`, file);
  }
  return file;
}
