import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { workspace } from "../../test/workspace.ts";
import { CatalogShoots, surveyShoots } from "../collection/keywording/shoots.ts";
import { NewAction } from "./actions.ts";
import { Catalog } from "./catalog.ts";
import { countFiles, folderSizes, keywordCounts, readTotals } from "./counts.ts";
import { edit } from "./edit.ts";
import { fileAt, filesWhere, sourcesOf } from "./files.ts";
import { filterCondition } from "./filter.ts";
import { listPictures } from "./listing.ts";
import { sampleTeachers } from "./teaching.ts";
import { contentOf } from "./vectors.ts";
import { giveVerdict } from "./verdicts.ts";

function newCatalog() {
  const catalog = new Catalog(workspace().catalog);
  onTestFinished(() => catalog.close());
  return catalog;
}

function put(changes, { path, content, keywords = [], date = null, state = "online", captions = undefined }) {
  const hash = Buffer.from(`${content}`);
  changes.putFile(
    {
      ...{ path, state, date, stamp: "", sidecarStamp: "", raw: 0, camera: null, takenAt: null },
      content: contentOf(changes.catalog, hash)?.id ?? changes.addContent({ hash }),
      sources: { embedded: { keywords: keywords.map((keyword) => [keyword].flat()), captions } },
    },
    fileAt(changes.catalog, path),
  );
}

const step = fc.record({
  kind: fc.constantFrom("put", "put", "remove", "sources", "missing", "accepted", "automatic", "rejected"),
  path: fc.constantFrom("/a/1", "/a/2", "/a/b/1", "/a/b/2", "/c/1"),
  content: fc.nat(4),
  keywords: fc.subarray(["x", "y", "z"]),
  date: fc.option(fc.nat(2)),
});

function take(changes, one) {
  const file = fileAt(changes.catalog, one.path);
  if (one.kind === "put" || !file) put(changes, one);
  else if (one.kind === "remove") changes.removeFile(file);
  else if (one.kind === "missing") changes.setState(file, "missing");
  else if (one.kind === "sources") changes.setSources(file, { own: { keywords: one.keywords.map((name) => [name]) } });
  else {
    const action = new NewAction(changes.catalog, "accept", {});
    for (const name of one.keywords) giveVerdict(changes, action, file.picture, changes.keywords.id([name]), one.kind);
  }
}

it("keeps every count, and lists in order, through any edits", () => {
  const catalog = newCatalog();
  const pairs = (sql) => new Map(catalog.statement(sql).raw().all());
  const count = (where) => catalog.value(`SELECT count(DISTINCT picture) FROM picture_keywords WHERE ${where}`);
  fc.assert(
    fc.property(fc.array(step, { maxLength: 4 }), (steps) => {
      edit(catalog, (changes) => steps.map((one) => take(changes, one)));
      expect(readTotals(catalog)).toEqual({
        pictures: catalog.value("SELECT count(file) FROM pictures"),
        keyworded: count("origin != 'rejected'"),
        teachers: count("origin != 'automatic'"),
      });
      const uses = (where) => pairs(`SELECT keyword, count(*) FROM picture_keywords WHERE ${where} GROUP BY 1`);
      expect(keywordCounts(catalog)).toEqual(uses("origin IN ('file', 'accepted')"));
      expect(keywordCounts(catalog, { automatic: true })).toEqual(uses("origin != 'rejected'"));
      expect(countFiles(catalog)).toEqual({
        ...{ online: 0, offline: 0, missing: 0, imported: 0 },
        ...Object.fromEntries(pairs("SELECT state, count(*) FROM files GROUP BY 1")),
      });
      expect(folderSizes(catalog)).toEqual(
        pairs("SELECT folder, count(*) FROM files WHERE state != 'missing' GROUP BY 1"),
      );
      expect(pairs("SELECT folder, bare FROM file_counts WHERE state = 'online' AND files > 0")).toEqual(
        pairs(`SELECT folder, sum(picture NOT IN (SELECT picture FROM picture_keywords WHERE origin != 'rejected'))
          FROM files JOIN contents ON contents.id = content WHERE state = 'online' GROUP BY 1`),
      );

      for (const filter of [{}, { under: ["/a", "/c"] }, { after: 1 }, { without: [1] }, { keywords: [[1]] }]) {
        const { sql, values } = filterCondition(filter);
        for (const sort of ["date", "name"]) {
          const sorted = `SELECT pictures.id FROM pictures JOIN files shown ON shown.id = file JOIN folders place
            ON place.id = shown.folder WHERE ${sql} ORDER BY ${sort === "date" ? "shown.date DESC," : ""} place.key, shown.key`;
          expect([...listPictures(catalog, filter, sort)]).toEqual(catalog.column(sorted, ...values));
        }
      }
      const inside = filesWhere(catalog, "folders.key LIKE '/a/%' AND state != 'missing' ORDER BY folders.key, name");
      expect([...listPictures(catalog, { under: ["/a"] }, "name")]).toEqual([
        ...new Set(inside.map((one) => one.picture)),
      ]);
    }),
    { seed: 1, numRuns: 150 },
  );
});

it("gives a file's sources back as they were stored, also after a transaction has failed", () => {
  const catalog = newCatalog();
  const failing = (changes) => {
    put(changes, { path: "/a", content: 1, keywords: ["lost"] });
    fileAt(catalog, "/a");
    throw new Error("Failed");
  };
  expect(() => edit(catalog, failing)).toThrow("Failed");
  const keywords = [["Birds", "heron"], ['"k":[1]'], ["$& 1"], ["lost"]];
  const captions = ['"keywords":[1] and "k":[2]', 'ends in "keywords'];
  edit(catalog, (changes) => put(changes, { path: "/a", content: 1, keywords, captions }));
  const other = new Catalog(catalog.folder);
  for (const one of [catalog, other])
    expect(sourcesOf(fileAt(one, "/a"))).toEqual({ embedded: { keywords, captions } });
  other.close();
});

it("tells a shoot's blanket keywords alike from its survey and after changes to it", () => {
  const catalog = newCatalog();
  const frames = [...Array(8).keys()];
  const blanket = () => [...new CatalogShoots(catalog).blanketAt({ folder: 1 })];
  const surveyed = () => {
    surveyShoots(catalog, () => {});
    return blanket();
  };
  edit(catalog, (changes) => frames.map((at) => put(changes, { path: `/a/${at}`, content: at, keywords: ["trip"] })));
  expect([blanket(), surveyed()]).toEqual([[1], [1]]);
  edit(catalog, (changes) => put(changes, { path: "/a/0", content: 0 }));
  expect([blanket(), surveyed()]).toEqual([[], []]);
  edit(catalog, (changes) => changes.removeFile(fileAt(catalog, "/a/0")));
  expect(surveyed()).toEqual([1]);
});

it("samples a large catalog's teachers evenly", () => {
  const catalog = newCatalog();
  catalog.database.exec(`
    INSERT INTO pictures (id) VALUES (200000);
    WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 200000)
    INSERT INTO standings SELECT id, 1, iif(id <= 100000 AND id % 2, 2, 0), 0 FROM ids;
    UPDATE totals SET teachers = 150000`);
  const sample = sampleTeachers(catalog, 3000);
  const early = sample.filter((id) => id <= 100_000);
  expect(new Set(sample).size).toBe(3000);
  expect(early.filter((id) => id % 2)).toEqual([]);
  expect(early.length / 3000).toBeCloseTo(1 / 3, 1);
});
