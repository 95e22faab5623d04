// An index file holds each partition's coded rows, and then a summary. It never changes once written. The catalog
// names the current one, so a file takes effect in one transaction, and a catalog that is put back from a copy can't
// be paired with a later file.
import { randomBytes } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { mkdir, open } from "node:fs/promises";
import { join } from "node:path";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import { type Codebook, extentOf, partitionsOf, ROW_BYTES } from "../../vectors/partitions/codebook.ts";
import type { Catalog } from "../catalog.ts";

/** What it takes to open a file: its name, and where its summary lies. */
export interface Seal {
  name: string;
  start: number;
  length: number;
  check: number;
}

/** The arrays have a number for each partition. */
interface Summary {
  codebook: Codebook;
  sizes: Uint32Array;
  /** How many of its rows, from the first, are of pictures that teach. */
  teaching: Uint32Array;
  checks: Uint32Array;
  reaches: Float32Array;
  squares: Float32Array;
}

/** The file is missing, or doesn't hold what was written. */
export class DamagedIndex extends Error {}

export const indexFolder = (catalog: Catalog) => join(catalog.folder, "index");

const isDamage = (error: unknown) => /^(ENOENT|ENOTDIR|EISDIR|EIO)$/.test((error as NodeJS.ErrnoException).code ?? "");

export class IndexFile {
  readonly name: string;
  readonly summary: Summary;
  readonly #starts = [0];
  #descriptor?: number;

  constructor(catalog: Catalog, { name, start, length, check }: Seal) {
    this.name = name;
    try {
      this.#descriptor = openSync(join(indexFolder(catalog), name), "r");
      this.summary = deserialize(this.#readChecked(Buffer.allocUnsafeSlow(length), start, check));
    } catch (error) {
      this.close();
      throw isDamage(error) ? new DamagedIndex(name) : error;
    }
    for (const [at, size] of this.summary.sizes.entries()) this.#starts.push(this.#starts[at] + size * ROW_BYTES);
  }

  /** A partition's rows, read into `rows` if given. */
  read(partition: number, rows: Uint8Array = new Uint8Array(this.summary.sizes[partition] * ROW_BYTES)): Uint8Array {
    return this.#readChecked(rows, this.#starts[partition], this.summary.checks[partition]);
  }

  #readChecked(bytes: Uint8Array, start: number, check: number): Uint8Array {
    try {
      const length = readSync(this.#descriptor as number, bytes, 0, bytes.length, start);
      if (length === bytes.length && crc32(bytes) === check) return bytes;
    } catch (error) {
      if (!isDamage(error)) throw error;
    }
    throw new DamagedIndex(this.name);
  }

  close(): void {
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
    this.#descriptor = undefined;
  }
}

/** Bytes gathered for one write. */
const WRITE_SIZE = 4 * 1024 * 1024;

/** Writes a new file. `rowsOf` gives a partition's rows, of which the first `teaching` are of pictures that teach. */
export async function writeIndexFile(
  catalog: Catalog,
  codebook: Codebook,
  rowsOf: (partition: number) => { rows: Uint8Array; teaching: number },
): Promise<Seal> {
  const count = partitionsOf(codebook);
  const [sizes, teaching, checks] = [0, 1, 2].map(() => new Uint32Array(count));
  const [reaches, squares] = [0, 1].map(() => new Float32Array(count));
  const name = `${randomBytes(8).toString("hex")}.codes`;
  await mkdir(indexFolder(catalog), { recursive: true });
  const file = await open(join(indexFolder(catalog), name), "wx");
  try {
    const waiting: Uint8Array[] = [];
    let [written, end] = [0, 0];
    for (let at = 0; at < count; at++) {
      const partition = rowsOf(at);
      const { rows } = partition;
      [sizes[at], teaching[at], checks[at]] = [rows.length / ROW_BYTES, partition.teaching, crc32(rows)];
      ({ reach: reaches[at], square: squares[at] } = extentOf(rows));
      waiting.push(rows);
      end += rows.length;
      if (end - written < WRITE_SIZE) continue;
      await file.writeFile(Buffer.concat(waiting.splice(0)));
      written = end;
    }
    const summary = serialize({ codebook, sizes, teaching, checks, reaches, squares } satisfies Summary);
    await file.writeFile(Buffer.concat([...waiting, summary]));
    await file.sync();
    return { name, start: end, length: summary.length, check: crc32(summary) };
  } finally {
    await file.close();
  }
}
