import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { putVectors, scenes } from "../../../test/scenes.ts";
import { addScaled, meanOf, normalised } from "../../vectors/vector.ts";
import { Catalog } from "../catalog.ts";
import { ExactIndex } from "../exact-index.ts";
import { localIndex } from "../local-index.ts";
import { spaceOf } from "../vectors.ts";

// Enough pictures that a search reads only some partitions.
const [WIDTH, COUNT, SCENES] = [48, 30_000, 200];
const maker = scenes(WIDTH, SCENES);
const vectors = Array.from({ length: COUNT }, (_, at) => maker.picture(at % SCENES));
const centre = meanOf(vectors.slice(0, 500).map(normalised));
const centred = (vector) => addScaled(normalised(vector), centre, -1);
const texts = Array.from({ length: 20 }, maker.text);
const examples = texts.map((_, scene) => centred(maker.picture(scene)));

/** Which pictures have each keyword. The last is on all that lie near the examples. */
const KEYWORDS = [(at) => at % 701 === 0, (at) => at % 11 === 0, (at) => at % 3 === 0, (at) => at % SCENES < 20];

const folder = mkdtempSync(join(tmpdir(), "kith-index-"));
const catalog = new Catalog(folder);
const space = spaceOf(catalog, "original", "test");
const [index, exact] = [localIndex(catalog, space, WIDTH), new ExactIndex(catalog, space, WIDTH)];

beforeAll(() => {
  catalog.write(() => {
    putVectors(
      catalog,
      space,
      vectors.map((vector, at) => [at + 1, vector]),
    );
    for (const [keyword, has] of KEYWORDS.entries()) {
      for (let at = 0; at < COUNT; at++)
        if (has(at)) catalog.run("INSERT INTO standings VALUES (?, ?, 0, 0)", at + 1, keyword);
    }
  });
});
afterAll(() => {
  index.close();
  catalog.close();
  rmSync(folder, { recursive: true });
});

async function recallOf(queries, options) {
  const best = await exact.search(queries, options);
  let hits = 0;
  for (const [at, query] of queries.entries()) {
    const [found] = await index.search([query], options);
    if (options.threshold === undefined) expect(found).toHaveLength(best[at].length);
    hits += found.filter(({ picture }) => best[at].some((one) => one.picture === picture)).length;
  }
  return hits / best.flat().length;
}

test.each([
  ["none", {}],
  ["a narrow one", { keywords: [[0]] }],
  ["a middling one", { keywords: [[1]] }],
  ["a wide one", { keywords: [[2]] }],
  ["two wide ones", { keywords: [[2]], without: [1] }],
  ["one that leaves out the nearest", { without: [3] }],
  ["those that teach", { teaches: true }],
])("recall holds under a filter: %s", async (_, filter) => {
  expect(await recallOf(texts, { limit: 10, filter })).toBeGreaterThanOrEqual(0.99);
  expect(await recallOf(examples, { limit: 10, centre, filter })).toBeGreaterThanOrEqual(0.99);
});

test("recall holds for long lists, thresholds and a centre far from the mean", async () => {
  expect(await recallOf(texts.slice(0, 4), { limit: 500 })).toBeGreaterThanOrEqual(0.99);
  expect(await recallOf(examples, { limit: Infinity, threshold: 0.7, centre })).toBeGreaterThanOrEqual(0.99);
  const far = meanOf([centre, normalised(vectors[0])]);
  expect(await recallOf(examples, { limit: 10, centre: far })).toBeGreaterThanOrEqual(0.98);
});

test("a rough search finds most neighbours, and every copy with its true score", async () => {
  const filter = { teaches: true };
  expect(await recallOf(examples, { limit: 100, centre, filter, rough: true })).toBeGreaterThanOrEqual(0.9);
  const copies = await index.search(vectors.slice(0, 200).map(centred), {
    limit: 5,
    threshold: 0.99,
    centre,
    rough: true,
  });
  expect(copies).toEqual(copies.map((_, at) => [{ picture: at + 1, score: expect.closeTo(1, 3) }]));
});
