// The index file against an exact scan of the same catalog: from what size it pays, and its recall under filters.
import { Catalog } from "../src/catalog/catalog.ts";
import { keywordCounts } from "../src/catalog/counts.ts";
import { ExactIndex } from "../src/catalog/exact-index.ts";
import type { PictureFilter } from "../src/catalog/filter.ts";
import { localIndex } from "../src/catalog/local-index.ts";
import type { VectorIndex } from "../src/catalog/vector-index.ts";
import { type Space, spaceOf } from "../src/catalog/vectors.ts";
import { WIDTH } from "../src/model/shape.ts";
import { quantised } from "../src/vectors/vector.ts";
import { putVectors } from "../test/scenes.ts";
import { blendedRows } from "./harness/blended.ts";
import { blendedCatalog } from "./harness/blended-cache.ts";
import { scratchFolder } from "./harness/folders.ts";
import { heldOutQueries } from "./harness/held-out.ts";
import { heading, mean, median, report, timed } from "./harness/report.ts";

const [SIZE, EACH_KIND] = [1_000_000, 20];
const queries = (await heldOutQueries(SIZE)).flatMap(({ vectors }) => vectors.slice(0, EACH_KIND));

async function compare(label: string, index: VectorIndex, exact: VectorIndex, filter: PictureFilter = {}) {
  const ask = async (one: VectorIndex) => {
    const runs = [];
    for (const query of queries) runs.push(await timed(() => one.search([query], { limit: 10, filter })));
    const found = runs.map(([[list]]) => list.map(({ picture }) => picture));
    return { found, time: 1000 * median(runs.map(([, seconds]) => seconds)) };
  };
  const [best, own] = [await ask(exact), await ask(index)];
  const shares = best.found.map((list, at) => list.filter((one) => own.found[at].includes(one)).length / list.length);
  report(`${label}: recall`, mean(shares), { atLeast: 0.99 });
  report(`${label}: median time`, own.time, { unit: " ms" });
  report(`${label}: speed against the scan`, best.time / own.time, { unit: "×" });
}

heading("Small collections");
const rows = await blendedRows(20_000);
for (const size of [10_000, 20_000]) {
  const small = new Catalog(scratchFolder());
  const space = spaceOf(small, "original", "blended");
  putVectors(
    small,
    space,
    rows.slice(0, size).map(({ vector }, row) => [row + 1, quantised(vector)]),
  );
  await compare(size.toLocaleString("en"), localIndex(small, space, WIDTH, size), new ExactIndex(small, space, WIDTH));
}

heading("A million pictures, under filters");
const { catalog: place, folder } = await blendedCatalog(SIZE);
const catalog = new Catalog(place);
const space = catalog.get("SELECT * FROM spaces WHERE name = 'original'") as Space;
const [index, exact] = [localIndex(catalog, space, WIDTH), new ExactIndex(catalog, space, WIDTH)];
const counts = [...keywordCounts(catalog)].sort((a, b) => b[1] - a[1]);
for (const most of [SIZE, 20_000, 2_000]) {
  const [keyword, count] = counts.find(([, pictures]) => pictures <= most) ?? counts[0];
  await compare(`With a keyword of ${count.toLocaleString("en")}`, index, exact, { keywords: [[keyword]] });
}
await compare("Without the commonest keyword", index, exact, { without: [counts[0][0]] });
await compare("In a folder of 200", index, exact, { under: [`${folder}/77`] });
