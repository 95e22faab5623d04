import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { locateModel } from "../../src/model/location.ts";
import { Layers } from "../../src/model/network/layers.ts";
import { publishedParameters } from "../../src/model/network/parameters.ts";
import { block } from "../../src/model/network/towers.ts";
import { publishedTensors } from "../../src/model/published.ts";
import { BLOCKS, PICTURE_SIDE, WIDTH } from "../../src/model/shape.ts";
import { normal, seededRandom } from "../../src/vectors/random.ts";
import { cachePath, scratchFolder } from "../harness/folders.ts";
import { runPeer } from "../harness/python.ts";

/** Embeds the files into the .npy file `out`, and gives the seconds that it took. */
export function embedWith(
  runtime: "onnxruntime" | "openvino",
  model: string,
  files: string[],
  out = join(scratchFolder(), "vectors.npy"),
): number {
  const listing = join(scratchFolder(), "files.json");
  writeFileSync(listing, JSON.stringify(files));
  return runPeer("embed_pictures", ["numpy", "pillow", runtime], runtime, model, out, listing);
}

/**
 * A graph with the sizes of ViT-B/32, whose vectors mean nothing. Its blocks are as wide and as many as Kith's, so it
 * borrows them; it has 49 patches and a class token, and 512 outputs.
 */
export function smallTower(): string {
  const file = cachePath("vit-b-32.onnx");
  if (existsSync(file)) return file;
  const layers = new Layers(publishedParameters(publishedTensors(locateModel(), "picture"), "picture"));
  const [{ graph }, random, side] = [layers, seededRandom(1), 32];
  const noise = (rows: number, columns: number) =>
    graph.constant(
      Float32Array.from({ length: rows * columns }, () => normal(random) / rows),
      [rows, columns],
    );
  const pixels = graph.toFloat(graph.input("input", "Uint8Array", [-1, PICTURE_SIDE, PICTURE_SIDE, 3]));
  const across = PICTURE_SIDE / side;
  const grid = graph.op("Transpose", [graph.reshape(pixels, -1, side, across, side * 3)], { perm: [0, 2, 1, 3] });
  const patches = graph.op("MatMul", [
    graph.reshape(grid, -1, across ** 2, side * side * 3),
    noise(side * side * 3, WIDTH),
  ]);
  let x = graph.op("Add", [
    graph.op("Pad", [patches, graph.integers(0, 1, 0, 0, 0, 0)]),
    noise(across ** 2 + 1, WIDTH),
  ]);
  for (let index = 0; index < BLOCKS; index++) x = block(layers, x, index);
  const first = layers.norm(graph.op("Gather", [x, graph.integers(0)], { axis: 1 }), "pool.norm1");
  graph.output("vector", graph.reshape(graph.op("MatMul", [first, noise(WIDTH, 512)]), -1, 512));
  writeFileSync(file, graph.serialise());
  return file;
}
