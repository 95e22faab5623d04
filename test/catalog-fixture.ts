import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Database from "better-sqlite3";
import type { Collection } from "../src/index.ts";
import { packageFile } from "../src/package-file.ts";

/** The folder in which every fixture is made, and so the only one that it names. */
export const MADE_IN = "/tmp/kith-fixture";

export const fixtureOf = (format: number) => packageFile(`test/fixtures/catalogs/${format}`);

/** The columns that hold paths. */
const PATHS = {
  roots: ["path"],
  tables: ["path"],
  skipped: ["origin", "file"],
  folders: ["path", "key"],
  journal: ["path", "temporary"],
  actions: ["details"],
};

/** What a collection says of itself without the model. */
export async function answersOf(photos: Collection, root: string) {
  const { model, outdated, ...status } = await photos.status();
  return {
    status,
    pictures: await photos.show({ paths: ["photos", "imported"].map((name) => join(root, name)) }),
    keywords: await photos.keywords(),
    history: await photos.history({ limit: 100 }),
  };
}

/**
 * Puts a format's fixture into `root` as if it had been made there: `catalog`, still in that format, and the files
 * that it indexes. Returns the answers that the Kith which made it gave. The files' times are new.
 */
export function unpackFixture(format: number, root: string): Awaited<ReturnType<typeof answersOf>> {
  const read = (name: string) => readFileSync(join(fixtureOf(format), name));
  cpSync(join(fixtureOf(format), "files"), root, { recursive: true });
  const file = join(root, "catalog/catalog.sqlite");
  writeFileSync(file, gunzipSync(read("catalog.sqlite.gz")));
  const database = new Database(file);
  for (const [table, columns] of Object.entries(PATHS)) {
    for (const name of columns)
      database.prepare(`UPDATE ${table} SET ${name} = replace(${name}, ?, ?)`).run(MADE_IN, root);
  }
  database.close();
  return JSON.parse(read("answers.json").toString().replaceAll(MADE_IN, root));
}
