import { hash as digest } from "node:crypto";
import { dirname } from "node:path";
import { type Edit, edit } from "../../catalog/edit.ts";
import { fileAt } from "../../catalog/files.ts";
import type { Sources } from "../../catalog/sources.ts";
import { contentOf, packedVector, type Space } from "../../catalog/vectors.ts";
import { KithError } from "../../errors.ts";
import { absolute } from "../../files/address.ts";
import { openMatrix } from "../../files/npy.ts";
import { readTable, type TableRow } from "../../files/tables/read-table.ts";
import { WIDTH } from "../../model/shape.ts";
import type { OnProgress } from "../../progress.ts";
import { largestMagnitude } from "../../vectors/vector.ts";
import type { Context } from "../context.ts";
import type { Tally } from "./options.ts";
import { markRead, readSources, type Source, stampOf } from "./remembered.ts";
import { rowsInTerms, type Table } from "./stage-table.ts";
import { markApplied, wasApplied, withRows } from "./staging.ts";

/** Rows in one transaction. Each writes most pages of the keyword index again, and decisions wait for it to end. */
const CHUNK = 20_000;

export interface VectorImport {
  vectors: string;
  table: Table;
}

function* rowsOf(batch: Float32Array): Generator<Float32Array> {
  for (let start = 0; start < batch.length; start += WIDTH) yield batch.subarray(start, start + WIDTH);
}

/** Reads both files through, so that a fault anywhere in them is found before anything changes. */
export async function checkVectors({ vectors, table }: VectorImport, onProgress: OnProgress): Promise<void> {
  const matrix = await openMatrix(vectors);
  const refuse = (fault: string, nextStep: string) => new KithError("bad-input", `${vectors} ${fault}`, nextStep);
  if (matrix.width !== WIDTH) {
    throw refuse(
      `has vectors of width ${matrix.width}, not ${WIDTH}`,
      "make them with SigLIP 2 base (patch 16, 224 pixels)",
    );
  }
  let tableRows = 0;
  for await (const _ of readTable(table.path, table.options)) tableRows++;
  if (tableRows !== matrix.rows) {
    throw refuse(
      `has ${matrix.rows} rows, and ${table.path} has ${tableRows}`,
      "give one vector for each row, in order",
    );
  }
  let done = 0;
  for await (const batch of matrix.batches()) {
    for (const vector of rowsOf(batch)) {
      const largest = largestMagnitude(vector);
      if (++done % CHUNK === 0) onProgress({ stage: "Checking vectors", done, total: matrix.rows, unit: "rows" });
      if (largest > 0 && largest < Infinity) continue;
      throw refuse(
        `has ${largest === 0 ? "only zeros" : "NaN or infinity"} in row ${done}`,
        "embed that picture again or leave it out",
      );
    }
  }
}

/** "new" is a file that the catalog has never seen in any form, which is the only kind that gets `sources`. */
function storeVector(changes: Edit, space: Space, path: string, vector: Int8Array, sources: Sources) {
  const { catalog } = changes;
  const known = fileAt(catalog, path);
  if (known && known.state !== "missing") {
    const sql = "SELECT data = ? FROM vectors WHERE content = ? AND space = ?";
    const isSame = catalog.value(sql, vector, known.content, space.id);
    // A vector that Kith made from the file itself stays.
    if (isSame === 1 || (isSame === 0 && known.state !== "imported")) return "unchanged";
    changes.putVector(known.content, space.id, vector);
    return "changed";
  }
  // With no image data to hash, the path stands for it.
  const hash = digest("sha256", `imported ${path}`, "buffer").subarray(0, 16);
  const seen = contentOf(catalog, hash);
  const content = seen?.id ?? changes.addContent({ hash }, known?.picture);
  const isNew = !known && !seen;
  changes.putVector(content, space.id, vector);
  const unread = { stamp: "", sidecarStamp: "", raw: 0, camera: null, takenAt: null, date: null } as const;
  changes.putFile({ path, state: "imported", content, sources: isNew ? sources : {}, ...unread }, known);
  return isNew ? "new" : "added";
}

/**
 * Adds a file for each row of the table, with its vector. A new file gets its row's keywords at once, and where all are
 * new, the table is then read. Otherwise it is left to be read like any other.
 */
export async function importVectors(
  { catalog, original }: Context,
  { vectors, table }: VectorImport,
  tally: Tally,
  onProgress: OnProgress,
): Promise<void> {
  const { id } = readSources(catalog).find(({ path }) => path === table.path) as Source;
  const stamp = stampOf(table);
  let isRead = !wasApplied(catalog, id);
  markApplied(catalog, id);
  // Room for the pages that a transaction changes, which would otherwise be written out and read back several times.
  catalog.database.exec("PRAGMA cache_size = -256000");
  const matrix = await openMatrix(vectors);
  const rows = rowsInTerms(catalog, table);
  const waiting: [row: TableRow, vector: Int8Array][] = [];
  const store = (changes: Edit) => {
    for (const [row, vector] of waiting.splice(0)) {
      const path = absolute(row.file, dirname(table.path));
      const outcome = storeVector(changes, original, path, vector, withRows({}, id, [row]));
      tally[outcome === "new" ? "added" : outcome]++;
      isRead &&= outcome === "new" && !row.verdicts;
    }
  };
  let done = 0;
  for await (const batch of matrix.batches()) {
    for (const vector of rowsOf(batch)) {
      const { value: row } = await rows.next();
      if (row && "file" in row) waiting.push([row, packedVector(vector)]);
      else isRead = false;
      if (++done % CHUNK > 0 && done < matrix.rows) continue;
      edit(catalog, store);
      onProgress({ stage: "Importing vectors", done, total: matrix.rows, unit: "rows" });
    }
  }
  await rows.return(undefined);
  if (isRead) markRead(catalog, id, stamp);
}
