import { existsSync } from "node:fs";
import { type CatalogFile, filesWhere } from "../../catalog/files.ts";
import { contentOf, type Space } from "../../catalog/vectors.ts";
import { isInBucket } from "../../files/address.ts";
import type { Context } from "../context.ts";
import { keepBusy, readerOf } from "./file-reader.ts";

/** Files listed at a time. */
const PAGE = 256;
/** Vectors wait this long for company in a transaction, in milliseconds. A kill loses little more. */
const COMMIT_GAP = 200;

export type Embedded = { content: number; vector: Int8Array };

function* onlineWhere({ catalog }: Context, condition: string, most: number): Generator<CatalogFile> {
  const after = (id: number) =>
    filesWhere(catalog, `files.id > ? AND state = 'online' AND ${condition} ORDER BY files.id LIMIT ${PAGE}`, id);
  for (let page = after(0), left = most; page.length > 0 && left > 0; page = after(page[page.length - 1].id)) {
    yield* page.slice(0, left);
    left -= page.length;
  }
}

/**
 * Gives the online files that meet an SQL condition a vector in one more space. `store` gets the vectors a few at a
 * time, with the number of files tried so far. A file that is away or has changed is left to the next indexing.
 */
export async function readAgain(
  context: Context,
  { condition, space, most = Number.MAX_SAFE_INTEGER }: { condition: string; space: Space; most?: number },
  store: (embedded: Embedded[], tried: number) => void,
): Promise<void> {
  const { catalog, readers } = context;
  const embedded: Embedded[] = [];
  let [tried, nextCommit] = [0, 0];
  const reader = readerOf(context);
  const read = async ({ path, stamp }: CatalogFile) => {
    const task = { path, size: Number.parseInt(stamp, 10), sidecars: [], spaces: [space] };
    const answer = isInBucket(path) || existsSync(path) ? await reader.read(task) : undefined;
    const reading = answer && "picture" in answer ? answer.picture : undefined;
    if (reading?.vectors) {
      const content = contentOf(catalog, reading.hash)?.id;
      if (content) embedded.push({ content, vector: reading.vectors[0] });
    }
    tried++;
    if (performance.now() < nextCommit) return;
    store(embedded.splice(0), tried);
    nextCommit = performance.now() + COMMIT_GAP;
  };
  await keepBusy(reader, onlineWhere(context, condition, most), read);
  if (tried > 0) store(embedded, tried);
  await readers.close();
}
