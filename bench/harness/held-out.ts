// Real queries for the blended collections. None had a part in the blend, or in choosing the index's settings.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { locateModel } from "../../src/model/location.ts";
import { TextEncoder } from "../../src/model/text-encoder.ts";
import { termCounts } from "../../src/retrieval/themes.ts";
import { writeNpy } from "../../test/npy.ts";
import { heldOutPictures } from "./blended.ts";
import { blendedVectorFile } from "./blended-cache.ts";
import { readVectors } from "./collections.ts";
import { pascal, readItems } from "./data.ts";
import { cachePath } from "./folders.ts";
import { runPeer } from "./python.ts";
import { mean } from "./report.ts";

const COUNT = 250;

export const heldOutCaptions = () =>
  pascal()
    .filter((_, at) => at % 3 === 0)
    .map(({ captions }) => captions[captions.length - 1])
    .slice(0, COUNT);

/** Tate's commonest tags. */
export function heldOutKeywords(): string[] {
  const counts = termCounts(readItems<{ tags: string[] }>("tate-subjects").map(({ tags }) => tags));
  return [...counts.keys()].sort((a, b) => (counts.get(b) ?? 0) - (counts.get(a) ?? 0)).slice(0, COUNT);
}

function embed(texts: string[]): Promise<Float32Array[]> {
  const encoder = new TextEncoder(locateModel());
  return encoder.embed(texts).finally(() => encoder.close());
}

const KINDS = {
  captions: () => embed(heldOutCaptions()),
  keywords: () => embed(heldOutKeywords()),
  pictures: async () => (await heldOutPictures()).filter((_, at) => at % 2 === 1),
};

export interface Queries {
  kind: string;
  file: string;
  vectors: Float32Array[];
  /** The share of each query's ten best rows, in exact float32, that are among its given rows. */
  recall(rows: number[][]): number;
}

/** What `make` gives, kept as JSON between runs. */
export function remembered<Value>(name: string, make: () => Value): Value {
  const file = cachePath(`${name}.json`);
  if (!existsSync(file)) writeFileSync(file, JSON.stringify(make()));
  return JSON.parse(readFileSync(file, "utf8"));
}

export async function heldOutQueries(size: number): Promise<Queries[]> {
  const [all, collection] = [[] as Queries[], await blendedVectorFile(size)];
  for (const [kind, make] of Object.entries(KINDS)) {
    const file = cachePath(`held-out-${kind}.npy`);
    if (!existsSync(file)) writeNpy(file, await make());
    const truth = remembered(`blended-${size}-best-for-${kind}`, () =>
      runPeer<number[][]>("nearest", ["numpy"], "truth", collection, file),
    );
    const recall = (rows: number[][]) =>
      mean(truth.map((best, at) => best.filter((row) => rows[at].includes(row)).length / best.length));
    all.push({ kind, file, vectors: await readVectors(file), recall });
  }
  return all;
}
