// Blended collections on disk, made once for each size.
import { createWriteStream, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { Catalog } from "../../src/catalog/catalog.ts";
import { Collection, type Progress } from "../../src/index.ts";
import { WIDTH } from "../../src/model/shape.ts";
import { npyHeader } from "../../test/npy.ts";
import { blendedRecords, blendedVectors } from "./blended.ts";
import { cachePath } from "./folders.ts";

async function writeVectors(
  file: string,
  count: number,
  options: { half?: boolean; from?: number } = {},
): Promise<void> {
  await pipeline(
    async function* () {
      yield npyHeader(count, WIDTH, options.half ? "<f2" : "<f4");
      for await (const block of blendedVectors(count, options)) {
        yield new Uint8Array(block.buffer, block.byteOffset, block.byteLength);
      }
    },
    createWriteStream(`${file}.part`),
  );
  renameSync(`${file}.part`, file);
}

/** A float32 .npy file of the first `count` vectors. */
export async function blendedVectorFile(count: number): Promise<string> {
  const file = cachePath(`blended-${count}.npy`);
  if (!existsSync(file)) await writeVectors(file, count);
  return file;
}

/** Writes what an import of `count` rows reads into `folder`. The vectors are float16, since six million take 9 GB. */
export async function writeBlendedInputs(folder: string, count: number): Promise<{ table: string; vectors: string }> {
  const [table, vectors] = ["table.jsonl", "vectors.npy"].map((name) => join(folder, name));
  if (existsSync(vectors)) return { table, vectors };
  mkdirSync(folder, { recursive: true });
  const recordOf = blendedRecords();
  await pipeline(function* () {
    for (let first = 0; first < count; first += 1000) {
      const length = Math.min(1000, count - first);
      yield Array.from({ length }, (_, i) => `${JSON.stringify(recordOf(first + i))}\n`).join("");
    }
  }, createWriteStream(table));
  await writeVectors(vectors, count, { half: true });
  return { table, vectors };
}

/** The same for a shoot that is in none of the catalogs, and has no keywords. */
export async function writeNewShoot(folder: string, count: number): Promise<{ table: string; vectors: string }> {
  const [table, vectors] = ["table.jsonl", "vectors.npy"].map((name) => join(folder, name));
  mkdirSync(folder, { recursive: true });
  writeFileSync(table, Array.from({ length: count }, (_, row) => JSON.stringify({ file: `${row}.jpg` })).join("\n"));
  await writeVectors(vectors, count, { from: 100_000_000 });
  return { table, vectors };
}

/** Tate's 16,000 words take minutes to embed, so each catalog hands their vectors on to the next. */
function shareWords(folder: string): void {
  const catalog = new Catalog(folder);
  catalog.run("ATTACH ? AS shared", cachePath("blended-words.sqlite"));
  catalog.database.exec(`
    CREATE TABLE IF NOT EXISTS shared.text_vectors (hash BLOB PRIMARY KEY, data BLOB NOT NULL);
    INSERT OR IGNORE INTO shared.text_vectors SELECT * FROM main.text_vectors;
    INSERT OR IGNORE INTO main.text_vectors SELECT * FROM shared.text_vectors`);
  catalog.close();
}

/**
 * A catalog of `count` pictures, imported and learned from with the defaults. Row n is picture n + 1, and its file is
 * named inside `folder`. Other benchmarks use it too: copy it before making changes.
 */
export async function blendedCatalog(
  count: number,
  onProgress?: (progress: Progress) => void,
): Promise<{ catalog: string; folder: string }> {
  const folder = cachePath(`blended-${count}`);
  const [catalog, finished] = ["catalog", "finished"].map((name) => join(folder, name));
  if (!existsSync(finished)) {
    console.error(`Making a catalog of ${count.toLocaleString("en")} pictures, once`);
    const inputs = await writeBlendedInputs(folder, count);
    shareWords(catalog);
    const collection = await Collection.open({ catalog });
    await collection.index({ ...inputs, onProgress }).finally(() => collection.close());
    shareWords(catalog);
    writeFileSync(finished, "");
    rmSync(inputs.vectors);
  }
  return { catalog, folder };
}
