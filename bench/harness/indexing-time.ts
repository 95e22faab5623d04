import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { Collection } from "../../src/index.ts";
import { locateModel } from "../../src/model/location.ts";
import { prepareTower } from "../../src/model/prepare.ts";
import { corel } from "./data.ts";
import { scratchFolder } from "./folders.ts";
import { timed } from "./report.ts";

const INDEXED = 400;

/** The seconds that indexing takes for each of a few hundred Corel pictures, from files to catalog. */
export async function indexingTime(): Promise<number> {
  // Building the networks is no part of it.
  for (const tower of ["picture", "text"] as const) await prepareTower(locateModel(), tower);
  const files = scratchFolder();
  for (const [at, { file }] of corel().slice(0, INDEXED).entries()) copyFileSync(file, join(files, `${at}.jpg`));
  const collection = await Collection.open({ catalog: scratchFolder() });
  const [, seconds] = await timed(() => collection.index({ folders: [files] }));
  await collection.close();
  return seconds / INDEXED;
}
