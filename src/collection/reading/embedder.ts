import type { Space } from "../../catalog/vectors.ts";
import { KithError } from "../../errors.ts";
import { encode, pictureInput } from "../../model/encoders.ts";
import { loadTower, sumsSaturate } from "../../model/load.ts";
import { startSession } from "../../model/runtime.ts";
import { TUNED, towerFile } from "../tuning/tunings.ts";
import type { Setup } from "./picture-process.ts";

/** Gives a picture's unit vector in each of the setup's spaces, in their order. */
export type Embedder = (pixels: Uint8Array) => Promise<Float32Array[]>;

async function loadFor({ catalog, model, threads }: Setup, { name, generation }: Space) {
  if (name !== TUNED) return { tower: await loadTower(model, "picture", threads, generation), output: "vector" };
  const file = towerFile(catalog, generation);
  const tower = await startSession(file, threads, await sumsSaturate(model)).catch((cause) => {
    const step = `delete ${file} to go back to the original network, or run: kith learn --fine-tune`;
    throw new KithError("model", "The fine-tuned network doesn't load", step, { cause });
  });
  return { tower, output: "tuned" };
}

export async function loadEmbedder(setup: Setup): Promise<Embedder> {
  const towers = await Promise.all(setup.spaces.map((space) => loadFor(setup, space)));
  return (pixels) =>
    Promise.all(towers.map(async ({ tower, output }) => (await encode(tower, pictureInput(pixels), output))[0]));
}
