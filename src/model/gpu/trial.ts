import { withLock } from "../../system/lock.ts";
import type { ModelLocation } from "../location.ts";
import { Gpu, type Sample } from "./gpu.ts";
import { readVerdict, storeVerdict, verdictFile } from "./verdict.ts";

/**
 * Milliseconds for one of the tower's 150 or so products: the first time, with its shader to compile, and at best.
 * A slower GPU can't beat any processor, so no tower is built for it.
 */
const PRODUCT = { first: 3_000, best: 20 };
/** Pictures in the timed batch. */
const BATCH = 8;
/** The processor has to decode the pictures either way, and a GPU that only ties isn't worth its risks. */
const MARGIN = 1.2;

async function best(measure: () => Promise<number>): Promise<number> {
  return Math.min(await measure(), await measure(), await measure());
}

async function isFaster(gpu: Gpu, load: () => Promise<void>, { pictures }: Sample, pace: number): Promise<boolean> {
  if ((await best(() => gpu.timeProduct(PRODUCT.first))) > PRODUCT.best) return false;
  await load();
  const batch = Array.from({ length: BATCH }, (_, i) => pictures[i % pictures.length]);
  return MARGIN * (await best(async () => (await gpu.embed(batch)).pace)) < pace;
}

/**
 * A loaded GPU, if one gives the sample's vectors and beats `pace`, the milliseconds that all the processor's cores
 * take for a picture. The first process to ask finds out, and the answer is remembered.
 */
export function gpuIfBetter(location: ModelLocation, recipe: string, sample: Sample, pace: number) {
  const file = verdictFile(location, recipe);
  return withLock(`${file}.lock`, async (): Promise<Gpu | undefined> => {
    const known = readVerdict(file);
    if (known === "cpu") return undefined;
    const gpu = await Gpu.open().catch(() => undefined);
    const passes = async (tried: Gpu) => {
      const load = async () => {
        await tried.load(location, recipe);
        await tried.embed(sample.pictures, sample.vectors);
      };
      return known ? load().then(() => true) : isFaster(tried, load, sample, pace);
    };
    const good = gpu && (await passes(gpu).catch(() => false));
    if (!good) await gpu?.stop();
    // A GPU that was good may only be busy today.
    if (!known) storeVerdict(file, good ? "gpu" : "cpu");
    return good ? gpu : undefined;
  });
}
