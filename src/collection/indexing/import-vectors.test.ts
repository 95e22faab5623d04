import { expect, it } from "vitest";
import { writeNpy } from "../../../test/npy.ts";
import { workspace } from "../../../test/workspace.ts";

const axis = (position, width = 768) => Float32Array.from({ length: width }, (_, i) => Number(i === position));

async function setUp(rows) {
  const { write, path, open } = workspace();
  const photos = await open();
  const table = write("table.jsonl", rows.map((row) => (row.file ? JSON.stringify(row) : row)).join("\n"));
  const load = (vectors) => {
    writeNpy(path("vectors.npy"), vectors);
    return photos.index({ table, vectors: path("vectors.npy") });
  };
  return { photos, path, load, write };
}

it("takes a vector for each row, past a bad row too, and never reports such files missing", async () => {
  const { photos, path, load } = await setUp([
    { file: "a.jpg", keywords: ["x"] },
    "{broken",
    { file: "sub/a.jpg", captions: ["A cat."] },
  ]);
  expect(await load([axis(0), axis(1), axis(2)])).toMatchObject({
    added: 2,
    keyworded: 1,
    skipped: [{ reason: expect.stringContaining("Line 2") }],
  });
  expect((await photos.search({ vector: axis(2) }))[0].file).toBe(path("sub/a.jpg"));
  expect(await photos.index({ folders: [path()] })).toMatchObject({ missing: 0, pictures: 2 });
  expect(await load([axis(5), axis(1), axis(2)])).toMatchObject({ added: 0, changed: 1, unchanged: 1 });
  expect((await photos.search({ vector: axis(5) }))[0].file).toBe(path("a.jpg"));
  expect(await photos.show({ paths: [path("sub")] })).toMatchObject([{ state: "imported", captions: ["A cat."] }]);
});

it("joins two rows on one file, and takes back what a table no longer says", async () => {
  const rows = ["a", "b"].map((name) => ({ file: `${name}.jpg`, keywords: [name] }));
  const { photos, path, load, write } = await setUp(rows);
  const keywords = async () =>
    (await photos.show({ paths: [path()] })).map((picture) => picture.keywords.map(({ keyword }) => keyword));
  await load([axis(0), axis(1)]);
  expect(await keywords()).toEqual([["a"], ["b"]]);
  write("table.jsonl", rows.map((row) => JSON.stringify({ ...row, file: "c.jpg" })).join("\n"));
  await load([axis(2), axis(2)]);
  expect(await keywords()).toEqual([[], [], ["a", "b"]]);
});

it("refuses a wrong width, a wrong count, NaN and zeros before anything changes", async () => {
  const { photos, load } = await setUp([{ file: "a.jpg" }, { file: "b.jpg" }]);
  await expect(load([axis(0, 512), axis(1, 512)])).rejects.toThrow("width 512, not 768");
  await expect(load([axis(0)])).rejects.toThrow(/has 1 rows, and .* has 2/);
  await expect(load([axis(0), axis(1).fill(Number.NaN, 700, 701)])).rejects.toThrow("NaN or infinity in row 2");
  await expect(load([axis(0), axis(-1)])).rejects.toThrow("only zeros in row 2");
  expect(await photos.status()).toMatchObject({ pictures: 0, tables: [] });
});
