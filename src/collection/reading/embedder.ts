import type { Space } from "../../catalog/vectors.ts";
import { KithError } from "../../errors.ts";
import { encode, pictureInput } from "../../model/encoders.ts";
import { sumsSaturate } from "../../model/load.ts";
import { PictureEncoder } from "../../model/picture-encoder.ts";
import { startSession } from "../../model/runtime.ts";
import { inBatches } from "../../system/batches.ts";
import { TUNED, towerFile } from "../tuning/tunings.ts";
import type { Setup } from "./picture-process.ts";

/** Gives a picture's unit vector in each of the setup's spaces, in their order. */
export type Embedder = (pixels: Uint8Array) => Promise<Float32Array[]>;

type Embed = (pixels: Uint8Array) => Promise<Float32Array>;

/** By recipe. They outlive a change of tuning, since each may hold a GPU. */
const originals = new Map<string, Promise<Embed>>();

function loadOriginal({ model, threads }: Setup, { generation }: Space): Promise<Embed> {
  const start = async (): Promise<Embed> => {
    const encoder = await PictureEncoder.start(model, generation, threads);
    return inBatches((pictures) => encoder.embed(pictures));
  };
  const original = originals.get(generation) ?? start();
  originals.set(generation, original);
  return original;
}

/** A tuned network is stored in its 8-bit form only, so it runs on the processor. */
async function loadTuned({ catalog, model, threads }: Setup, { generation }: Space): Promise<Embed> {
  const file = towerFile(catalog, generation);
  const tower = await startSession(file, threads, await sumsSaturate(model)).catch((cause) => {
    const step = `delete ${file} to go back to the original network, or run: kith learn --fine-tune`;
    throw new KithError("model", "The fine-tuned network doesn't load", step, { cause });
  });
  return inBatches((pictures) => encode(tower, pictureInput(Buffer.concat(pictures)), "tuned"));
}

export async function loadEmbedder(setup: Setup): Promise<Embedder> {
  const load = (space: Space) => (space.name === TUNED ? loadTuned : loadOriginal)(setup, space);
  const towers = await Promise.all(setup.spaces.map(load));
  return (pixels) => Promise.all(towers.map((embed) => embed(pixels)));
}
