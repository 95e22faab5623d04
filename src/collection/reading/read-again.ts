import { existsSync } from "node:fs";
import { Readable } from "node:stream";
import { filesWhere } from "../../catalog/files.ts";
import { contentOf, type Space } from "../../catalog/vectors.ts";
import type { Context } from "../context.ts";

/** Files listed at a time. */
const PAGE = 256;
/** Vectors wait this long for company in a transaction, in milliseconds. A kill loses little more. */
const COMMIT_GAP = 200;

export type Embedded = { content: number; vector: Int8Array };

function* pathsWhere({ catalog }: Context, condition: string): Generator<string> {
  const after = (id: number) =>
    filesWhere(catalog, `files.id > ? AND state = 'online' AND ${condition} ORDER BY files.id LIMIT ${PAGE}`, id);
  for (let page = after(0); page.length > 0; page = after(page[page.length - 1].id)) {
    for (const { path } of page) yield path;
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
  const read = async (path: string) => {
    const reading = existsSync(path) ? await readers.read(path, [space]) : undefined;
    if (reading && "hash" in reading && reading.vectors) {
      const content = contentOf(catalog, reading.hash)?.id;
      if (content) embedded.push({ content, vector: reading.vectors[0] });
    }
    tried++;
    if (performance.now() < nextCommit) return;
    store(embedded.splice(0), tried);
    nextCommit = performance.now() + COMMIT_GAP;
  };
  await Readable.from(pathsWhere(context, condition))
    .take(most)
    .forEach(read, { concurrency: 2 * readers.capacity });
  if (tried > 0) store(embedded, tried);
  await readers.close();
}
