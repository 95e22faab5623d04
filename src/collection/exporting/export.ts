import { basename, resolve } from "node:path";
import type { Writable } from "node:stream";
import { text as joined } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setImmediate as breathe } from "node:timers/promises";
import { z } from "zod";
import { Catalog } from "../../catalog/catalog.ts";
import { countFiles } from "../../catalog/counts.ts";
import { type CatalogFile, filesWhere } from "../../catalog/files.ts";
import { movesOf } from "../../catalog/moves.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { KithError } from "../../errors.ts";
import { AGENCIES } from "../../stock/categories.ts";
import type { Context } from "../context.ts";
import { namedFiles } from "../named-files.ts";
import { checked, jobOptions, pathOption } from "../options.ts";
import { changesAs } from "./formats/changes.ts";
import { csv } from "./formats/csv.ts";
import type { Format } from "./formats/format.ts";
import { jsonl } from "./formats/jsonl.ts";
import { save } from "./save.ts";
import type { StockReport } from "./stock/export-stock.ts";

const FORMATS = { csv, jsonl };
/** Characters gathered for one write. */
const CHUNK = 64 * 1024;

export const exportOptions = z.strictObject({
  /** Pictures or folders in the catalog. By default, all. */
  paths: z.array(pathOption).default([]),
  /** By default "jsonl" where `out` is named so, and otherwise "csv". */
  format: z.enum(["csv", "jsonl", ...AGENCIES]).optional(),
  /** Only the keywords that Kith added or removed, a row each, with the record's and the term's id. */
  changes: z.boolean().default(false),
  /** The file to write. */
  out: pathOption.optional(),
  ...jobOptions,
});

export type ExportOptions = z.input<typeof exportOptions> & {
  /** A stream to write to, in place of `out`. It is left open. */
  to?: Writable;
};

export interface Exported {
  /** How many were written. */
  files: number;
  /** Files that the format had to leave out. */
  skipped: Skipped[];
  /** The file that was written, as an absolute path. */
  out?: string;
  /** The export itself, where neither `out` nor `to` was given. */
  text?: string;
  /** For an agency's format. */
  stock?: StockReport;
}

function* allFiles(catalog: Catalog): Generator<CatalogFile> {
  const next = "folder = ? AND name > ? AND state != 'missing' ORDER BY name LIMIT 1000";
  for (const folder of catalog.column("SELECT id FROM folders ORDER BY key")) {
    for (let page = filesWhere(catalog, next, folder, ""); page.length > 0; ) {
      yield* page;
      page = filesWhere(catalog, next, folder, basename(page[page.length - 1].path));
    }
  }
}

export async function exportPictures(context: Context, options?: ExportOptions): Promise<Exported> {
  const { to, ...rest } = options ?? {};
  const { paths, onProgress, signal, ...given } = checked(exportOptions, rest);
  if (to && given.out) throw new KithError("usage", 'An export goes to "out" or to "to"', "give only one");
  const out = given.out && resolve(given.out);
  const name = given.format ?? (/\.(jsonl|ndjson)$/i.test(out ?? "") ? "jsonl" : "csv");
  const skipped: Skipped[] = [];
  let done = 0;

  // A connection of its own holds one view of the catalog, while others go on writing.
  const catalog = new Catalog(context.catalog.folder);
  function* counted(): Generator<CatalogFile> {
    // Without a rename, only a decision makes a change.
    if (given.changes && paths.length === 0 && movesOf(catalog).isEmpty) {
      const { missing: _, ...present } = countFiles(catalog);
      done = Object.values(present).reduce((sum, files) => sum + files);
      const decided = "picture IN (SELECT picture FROM decisions WHERE field = 'keyword') AND state != 'missing'";
      return yield* filesWhere(catalog, `${decided} ORDER BY folders.key, name`);
    }
    for (const file of paths.length > 0 ? namedFiles(catalog, paths) : allFiles(catalog)) {
      done++;
      yield file;
    }
  }
  async function* chunks(format: Format, chunk = ""): AsyncGenerator<string> {
    for (const piece of format.write(catalog, counted(), (one) => skipped.push(one))) {
      if (signal?.aborted) throw new KithError("cancelled", "Stopped", out ? `${out} is as it was` : undefined);
      chunk += piece;
      if (chunk.length < CHUNK) continue;
      yield chunk;
      chunk = "";
      onProgress?.({ stage: "Exporting", done, unit: "files" });
      await breathe();
    }
    yield chunk;
  }
  try {
    catalog.database.exec("BEGIN");
    if (name !== "csv" && name !== "jsonl") {
      if (given.changes) throw new KithError("usage", "An agency takes no list of changes", "use csv or jsonl");
      const { exportStock } = await import("./stock/export-stock.ts");
      return await exportStock(context, catalog, { agency: name, files: [...counted()], out, to, onProgress, signal });
    }
    const format = given.changes ? changesAs(name) : FORMATS[name];
    let result = {};
    if (out) result = await save(out, chunks(format, format.mark)).then(() => ({ out }));
    else if (to) await pipeline(chunks(format), to, { end: false });
    else result = { text: await joined(chunks(format)) };
    return { files: done - skipped.length, skipped, ...result };
  } finally {
    catalog.close();
  }
}
