import { KithError } from "../errors.ts";
import { builtFile, graphFile, type ModelLocation } from "./location.ts";
import { type Session, startSession, Tensor } from "./runtime.ts";
import type { Tower } from "./shape.ts";

/** On x86 without VNNI, unsigned × signed sums saturate. A cache can move between machines, so each load asks. */
export async function sumsSaturate(location: ModelLocation): Promise<boolean> {
  const probe = await startSession(builtFile(location, "probe.onnx"), 1);
  const { error } = await probe.run({ input: new Tensor(Uint8Array.of(255)) });
  await probe.release();
  return error.data[0] !== 0;
}

/** Loads a tower that `prepareTower` has put in the cache. */
export async function loadTower(
  location: ModelLocation,
  tower: Tower,
  threads: number,
  recipe?: string,
): Promise<Session> {
  try {
    return await startSession(graphFile(location, { tower, recipe }), threads, await sumsSaturate(location));
  } catch (cause) {
    const step = `delete the .onnx files in ${location.cache}, and Kith builds them again`;
    throw new KithError("model", "The cached model doesn't load", step, { cause });
  }
}
