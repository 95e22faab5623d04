import { readFileSync } from "node:fs";
import fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { jpegWith, library } from "../../../../test/deciding.ts";
import { addUnreadFiles } from "../../../../test/unread-files.ts";
import { workspace } from "../../../../test/workspace.ts";
import { edit } from "../../../catalog/edit.ts";
import { locateModel } from "../../../model/location.ts";
import { RULES } from "../../../stock/rows.ts";
import { Context } from "../../context.ts";
import { splitIntoParts } from "./parts.ts";

const rowsOf = (text) => Papa.parse(text, { header: true, skipEmptyLines: true }).data;

test("no private keyword reaches a stock export, by any route", async () => {
  const { photos, at, write } = await library({ "p.jpg": jpegWith(), "q.jpg": jpegWith() });
  const tree =
    "Kin\n\t{Clan}\n\tZoe\n\t\t{Zozo}\n\t\tToys\n\tUli\nSites\n\tLodge\n\t\t{Hut}\n\tPier\nZoe\n\t{Zed}\nHut\nwave\n\t{Uli}\n";
  await photos.index({ folders: [at()], vocabulary: write("words.txt", tree) });
  await photos.accept({ paths: [at()], keyword: "ocean" });
  const paths = [at("p.jpg"), at("q.jpg")];
  const kinds = ["accept", "accept", "private", "rename", "merge", "title", "caption", "order"];
  const step = fc.tuple(fc.constantFrom(...kinds), fc.nat(), fc.nat());
  let withheld = 0;

  const property = fc.asyncProperty(fc.array(step, { minLength: 6, maxLength: 14 }), async (steps) => {
    // The test's own account: which names stand for which paths, and which paths are marked.
    const terms = (await photos.keywords()).map(({ keyword, path = [keyword], synonyms }) => ({
      path: path.join("|"),
      names: [keyword, ...synonyms],
      marked: false,
    }));
    const branch = (top) => terms.filter(({ path }) => `${path}|`.startsWith(`${top}|`));
    const spread = () => {
      for (const one of terms.filter(({ marked }) => marked).flatMap(({ path }) => branch(path))) one.marked = true;
    };
    const ids = [];
    for (const [kind, one, other] of steps) {
      const [term, second] = [terms[one % terms.length], terms[other % terms.length]];
      const [path, name] = [term.path.split("|"), term.names[other % term.names.length]];
      const to = kind === "merge" ? second.path.split("|") : [["Nova", "Vega"][other % 2]];
      const file = [paths[other % 2]];
      const done = await {
        accept: () => photos.accept({ paths: file, keyword: [path] }),
        private: () => photos.editKeywords({ private: [path] }),
        rename: () => photos.editKeywords({ rename: path, to }),
        merge: () => photos.editKeywords({ merge: [path], into: to }),
        title: () => photos.describe({ paths: file, title: `Down by ${name.toUpperCase()}'s place` }),
        caption: () => photos.describe({ paths: file, caption: `A day with (${name.toLowerCase()}).` }),
        order: () => photos.describe({ paths: file, order: [path] }),
      }
        [kind]()
        .catch((error) => void expect(["usage", "not-found"]).toContain(error.code));
      if (!done?.id) continue;
      ids.unshift(done.id);
      if (kind === "private") term.marked = true;
      if (kind === "rename" || kind === "merge") {
        const from = term.path;
        for (const moved of branch(from)) moved.path = to.join("|") + moved.path.slice(from.length);
        term.names.push(to.at(-1));
      }
      spread();
    }
    const secret = terms.flatMap(({ marked, names }) => (marked ? names : []));
    for (const format of ["adobe-stock", "shutterstock"]) {
      const { text, stock } = await photos.export({ format });
      for (const name of secret) expect(text).not.toMatch(new RegExp(`\\b${name}\\b`, "i"));
      withheld += stock.private.length;
    }
    for (const id of ids) await photos.undo({ id });
    expect(rowsOf((await photos.export({ format: "shutterstock" })).text).map((row) => row.Keywords)).toEqual([
      "ocean",
      "ocean",
    ]);
  });
  await fc.assert(property, { seed: 1, numRuns: 30, endOnFailure: true });
  expect(withheld).toBeGreaterThan(10);
});

test("a heading in brackets holds its branch back until it is made public, and is never exported", async () => {
  const { photos, at, write } = await library({ "p.jpg": jpegWith() });
  await photos.index({ folders: [at()], vocabulary: write("words.txt", "Sea\n\t[What]\n\t\twave\n\t\t[Uli]\n") });
  await photos.accept({ paths: [at()], keyword: ["wave", "Uli"] });
  await photos.describe({ paths: [at()], title: "What a day" });
  expect((await photos.export({ format: "adobe-stock" })).stock.private).toEqual([
    { keyword: "wave", path: ["Sea", "What", "wave"], pictures: 1, heading: ["Sea", "What"] },
    { keyword: "Uli", path: ["Sea", "What", "Uli"], pictures: 1 },
  ]);
  await photos.editKeywords({ public: ["What"] });
  const [row] = rowsOf((await photos.export({ format: "adobe-stock" })).text);
  expect([row.Title, row.Keywords.split(/, ?/)]).toEqual(["What a day", ["wave", "Sea"]]);
});

test("an export of over 5,000 rows is split, and never replaces a file that wasn't named", async () => {
  const space = workspace();
  const count = 5_010;
  const context = new Context({ catalog: space.catalog, model: locateModel() });
  addUnreadFiles(
    context.catalog,
    Array.from({ length: count }, (_, at) => space.path(`${at}.jpg`)),
  );
  edit(context.catalog, (changes) => {
    for (let content = 1; content <= count; content++)
      changes.putVector(content, context.original.id, new Int8Array(768).fill(1));
  });
  await context.close();
  const photos = await space.open();
  await photos.describe({ paths: [space.path()], title: "A wave", category: "Landscape" });
  await expect(photos.export({ format: "adobe-stock" })).rejects.toThrow("only as 2 files");

  const options = { format: "adobe-stock", out: space.path("up.csv") };
  const { files, stock } = await photos.export(options);
  const parts = stock.parts.map((path) => rowsOf(readFileSync(path, "utf8")));
  expect(stock.parts).toEqual([space.path("up.csv"), space.path("up-2.csv")]);
  expect([files, new Set(parts.flat().map((row) => row.Filename)).size]).toEqual([count, count]);
  expect(parts[0].length).toBeLessThanOrEqual(5_000);
  const fewer = await photos.export({ ...options, paths: [space.path("1.jpg")] });
  expect(fewer.stock.notes).toMatchObject([{ file: space.path("up-2.csv") }]);

  space.write("up-2.csv", "my accounts");
  await expect(photos.export(options)).rejects.toThrow("holds something else");
  expect(readFileSync(space.path("up-2.csv"), "utf8")).toBe("my accounts");
});

test("parts keep to the size limit in bytes, and lose no row", () => {
  const lines = Array.from({ length: 3_000 }, (_, at) => `${at},${"é".repeat(400)}\n`);
  const parts = splitIntoParts("header\n", lines, RULES["adobe-stock"].file);
  expect(parts.map((part) => Buffer.byteLength(part.join("")) <= 1_000_000)).toEqual([true, true, true]);
  expect(parts.flatMap((part) => part.slice(1))).toEqual(lines);
});
