import { copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { putVectors, scenes } from "../../../test/scenes.ts";
import { normalised } from "../../vectors/vector.ts";
import { Catalog } from "../catalog.ts";
import { ExactIndex } from "../exact-index.ts";
import { localIndex } from "../local-index.ts";
import { spaceOf } from "../vectors.ts";
import { writeIndex } from "./building.ts";
import { currentEdition, keepIndexesOf, openEdition } from "./upkeep.ts";

const [WIDTH, MOST_SCANNED, COUNT] = [24, 200, 1_000];
const maker = scenes(WIDTH, 30);
let folder;
let catalog;
let space;
let index;

const open = () => localIndex(catalog, space, WIDTH, MOST_SCANNED);
const files = () => readdirSync(join(folder, "index")).map((name) => join(folder, "index", name));
const put = (first, count, make = maker.picture) =>
  putVectors(
    catalog,
    space,
    Array.from({ length: count }, (_, at) => [first + at, make()]),
  );

async function expectExact(one = index) {
  const queries = [maker.text(), normalised(maker.picture())];
  for (const limit of [5, Infinity]) {
    const answers = await Promise.all(
      [one, new ExactIndex(catalog, space, WIDTH)].map((each) => each.search(queries, { limit })),
    );
    const [found, best] = answers.map((lists) => lists.map((list) => list.map(({ picture }) => picture).sort()));
    expect(found).toEqual(best);
  }
}

beforeEach(async () => {
  folder = mkdtempSync(join(tmpdir(), "kith-index-"));
  catalog = new Catalog(folder);
  space = spaceOf(catalog, "original", "test");
  put(1, COUNT);
  index = open();
  await expectExact();
});
afterEach(() => {
  index.close();
  catalog.close();
  rmSync(folder, { recursive: true });
});

test("few changes leave the file alone, more are merged in, and only half the pictures make a job learn a new codebook", async () => {
  const first = currentEdition(catalog, space);
  put(COUNT + 1, 3);
  put(1, 3, () => null);
  put(4, 3);
  await index.update({ tidy: true });
  await expectExact();
  expect(currentEdition(catalog, space)).toEqual(first);

  put(COUNT - 10, 20);
  await index.update({ tidy: true });
  await expectExact();
  expect(currentEdition(catalog, space)).toMatchObject({ revision: catalog.revision, trained: first.trained });

  put(1, MOST_SCANNED);
  await expectExact();
  expect(currentEdition(catalog, space)).toMatchObject({ revision: catalog.revision, trained: first.trained });

  put(2 * COUNT, COUNT / 2);
  await expectExact();
  expect(currentEdition(catalog, space).trained).toEqual(first.trained);
  await index.update({ tidy: true });
  await expectExact();
  expect(currentEdition(catalog, space).trained.revision).toBe(catalog.revision);
  expect(files()).toHaveLength(1);
});

const flip = (file, at) => {
  const bytes = readFileSync(file);
  bytes[(at + bytes.length) % bytes.length] ^= 1;
  writeFileSync(file, bytes);
};

test.each([
  ["is missing", (file) => rmSync(file)],
  ["has lost its folder", () => rmSync(join(folder, "index"), { recursive: true })],
  ["is empty", (file) => truncateSync(file)],
  ["has a wrong bit in its rows", (file) => flip(file, 5_000)],
  ["has a wrong bit in its summary", (file) => flip(file, -100)],
])("a file that %s is made again", async (_, damage) => {
  const [before] = files();
  index.close();
  damage(before);
  await expectExact();
  expect(files()).toHaveLength(1);
  expect(files()).not.toContain(before);
});

test("damage is found by a forced update, and by a merge", async () => {
  for (const changes of [0, 20]) {
    const [before] = files();
    flip(before, 5_000);
    put(1, changes);
    await index.update({ tidy: true, force: changes === 0 });
    const mended = files();
    await expectExact();
    expect(files()).toEqual(mended);
    expect(mended).not.toContain(before);
  }
});

test("several readers share one renewal, and clear away what a killed one left", async () => {
  writeFileSync(join(folder, "index", "0123.codes"), "cut short");
  put(COUNT, MOST_SCANNED);
  const others = [open(), open()];
  const names = await Promise.all(
    [index, ...others].map((one) => expectExact(one).then(() => currentEdition(catalog, space).name)),
  );
  expect(names.map((name) => join(folder, "index", name))).toEqual([...files(), ...files(), ...files()]);
  for (const other of others) other.close();
});

test("a catalog that is put back from a copy isn't paired with a later file", async () => {
  await catalog.database.backup(join(folder, "copy"));
  put(COUNT + 1, MOST_SCANNED);
  await expectExact();
  index.close();
  catalog.close();
  copyFileSync(join(folder, "copy"), join(folder, "catalog.sqlite"));
  catalog = new Catalog(folder);
  put(3 * COUNT, 5);
  index = open();
  await expectExact();
});

test("a search that can't store a file scans instead, while a job says why", async () => {
  index.close();
  rmSync(files()[0]);
  catalog.database.pragma("query_only = ON");
  await expectExact();
  await expect(index.update({ tidy: true })).rejects.toThrow("readonly");
  expect(files()).toEqual([]);
});

test("the file goes with its space, or when few pictures are left", async () => {
  await keepIndexesOf(catalog, []);
  expect(files()).toEqual([]);
  await expectExact();
  expect(files()).toHaveLength(1);
  put(1, COUNT - 50, () => null);
  await expectExact();
  expect(files()).toEqual([]);
});

test("a file that is written in chunks is the same as one written at once", async () => {
  put(500, 3 * COUNT);
  const edition = currentEdition(catalog, space);
  const from = { file: openEdition(catalog, edition), revision: edition.revision };
  const write = (chunk) =>
    writeIndex({ catalog, space, width: WIDTH }, from.file.summary.codebook, catalog.revision, from, chunk);
  const [whole, chunked] = [await write(undefined), await write(COUNT)];
  from.file.close();
  expect(chunked).toEqual({ ...whole, name: chunked.name });
  expect(files()).toHaveLength(3);
});
