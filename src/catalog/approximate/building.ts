import { rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { OnProgress } from "../../progress.ts";
import { type Codebook, partitionsOf, ROW_BYTES } from "../../vectors/partitions/codebook.ts";
import { Coder } from "../../vectors/partitions/coder.ts";
import { sampleSizeFor, trainCodebook } from "../../vectors/partitions/training.ts";
import type { Catalog } from "../catalog.ts";
import { countChangesAfter, endOf, pagesOfChanges } from "../change-log.ts";
import { picturesPassing } from "../filter.ts";
import { countEmbedded, EMBEDDED, finestVector, type Space, vectorBytes } from "../vectors.ts";
import { IndexFile, indexFolder, type Seal, writeIndexFile } from "./index-file.ts";

/** Pictures coded between two merges into the file, which bounds the memory. */
const CHUNK = 1_000_000;
/** The longest that the work holds up its process, in milliseconds, but for finding the axes. */
const SLICE = 20;

export interface Build {
  catalog: Catalog;
  space: Space;
  width: number;
  onProgress?: OnProgress;
}

/** Learns a codebook from an even sample of the space. */
export function learnCodebook({ catalog, space, width, onProgress }: Build): Promise<Codebook> {
  const size = countEmbedded(catalog, space);
  // Multiplying by 2³² over the golden ratio spreads the ids evenly.
  const sql = `SELECT id ${EMBEDDED} AND (id * 2654435769) & 0xffffffff < ?`;
  const ids = catalog.column<number>(sql, space.id, (2 ** 32 * sampleSizeFor(size)) / size);
  function* read(pictures: number[]) {
    for (const data of vectorBytes(catalog, pictures, space)) if (data) yield finestVector(data);
  }
  let last = 0;
  return trainCodebook({ ids, read }, size, width, async (share) => {
    if (performance.now() < last + SLICE) return;
    onProgress?.({ stage: "Planning the search index", done: Math.floor(100 * share), total: 100 });
    await breathe();
    last = performance.now();
  });
}

/** Writes the rows of `old` that haven't `changed`, with those of `coder`. */
function merge(catalog: Catalog, codebook: Codebook, old: IndexFile | undefined, coder: Coder, changed: Uint8Array) {
  coder.finish();
  const added = Array.from({ length: partitionsOf(codebook) }, (): number[] => []);
  for (let row = 0; row < coder.size; row++) added[coder.partitions[row]].push(row);
  const words = ROW_BYTES / 4;
  const wordsOf = (rows: Uint8Array) => new Uint32Array(rows.buffer, rows.byteOffset, rows.length / 4);
  const fresh = wordsOf(coder.rows);
  return writeIndexFile(catalog, codebook, (partition) => {
    const kept = wordsOf(old?.read(partition) ?? new Uint8Array());
    const rows = new Uint32Array(kept.length + added[partition].length * words);
    let end = 0;
    const copy = (from: Uint32Array, start: number) => {
      for (let word = 0; word < words; word++) rows[end++] = from[start + word];
    };
    const take = (first: number, last: number, kind: number) => {
      for (let start = first; start < last; start += words) if (!changed[kept[start]]) copy(kept, start);
      for (const row of added[partition]) if (changed[fresh[row * words]] === kind) copy(fresh, row * words);
      return end;
    };
    const split = (old?.summary.teaching[partition] ?? 0) * words;
    const teaching = take(0, split, TEACHING) / words;
    return { rows: new Uint8Array(rows.buffer, 0, 4 * take(split, kept.length, OTHER)), teaching };
  });
}

/** What has become of a picture that changed. */
const [TEACHING, OTHER] = [1, 2];

/** Writes a file of the space at revision `until`: from nothing, or from the file that `from` names and what came after. */
export async function writeIndex(
  { catalog, space, onProgress }: Build,
  codebook: Codebook,
  until: number,
  from?: { file: IndexFile; revision: number },
  chunk = CHUNK,
): Promise<Seal> {
  const since = from?.revision ?? -1;
  const total = countChangesAfter(catalog, endOf(since));
  const changed = new Uint8Array(1 + (catalog.value<number>("SELECT max(id) FROM pictures") ?? 0));
  const coder = new Coder(codebook, Math.min(total, chunk));
  let [old, done] = [from?.file, 0];
  const flush = async () => {
    const seal = await merge(catalog, codebook, old, coder, changed).finally(() => old !== from?.file && old?.close());
    if (old && old !== from?.file) rmSync(join(indexFolder(catalog), old.name));
    return seal;
  };
  for (const page of pagesOfChanges(catalog, space, since, until)) {
    if (coder.size + page.length > chunk) {
      old = new IndexFile(catalog, await flush());
      coder.size = 0;
      changed.fill(0);
    }
    for (const { picture, data } of page) {
      changed[picture] = OTHER;
      if (data) coder.add(picture, finestVector(data));
    }
    const only = page.map(({ picture }) => picture);
    for (const picture of picturesPassing(catalog, { only, teaches: true })) changed[picture] = TEACHING;
    done += page.length;
    onProgress?.({ stage: "Building the search index", done, total, unit: "pictures" });
    await breathe();
  }
  return flush();
}
