// The catalog and the keywording at size, on blended collections: npm run bench -- scale
// One part alone, or at another size: npx tsx bench/scale.ts size|suggest|growth [PICTURES]
import { readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { Catalog } from "../src/catalog/catalog.ts";
import { blendedCatalog, writeNewShoot } from "./harness/blended-cache.ts";
import { kith } from "./harness/command.ts";
import { indexingTime } from "./harness/indexing-time.ts";
import { heading, median, report } from "./harness/report.ts";

const NEW_PICTURES = 2_000;
const asked = process.argv.slice(2);
const pictures = Number(asked.find((one) => /^\d+$/.test(one)) ?? 6_000_000);
const wanted = (part: string) => asked.includes(part) || asked.every((one) => /^\d+$/.test(one));
const numeral = (count: number) => count.toLocaleString("en");

const PARTS = {
  vectors: /^(sqlite_autoindex_)?vectors/,
  "files and folders": /^(sqlite_autoindex_)?(file|folders)/,
  "contents and pictures": /^(sqlite_autoindex_)?(contents|pictures)/,
  "pictures' keywords": /^standings/,
  "the word index": /^words/,
  "search's codes": /^codes/,
};

if (wanted("size")) {
  const { catalog: folder } = await blendedCatalog(pictures);
  heading(`Bytes for each of ${numeral(pictures)} imported pictures`);
  const catalog = new Catalog(folder);
  const tables = catalog.all<{ name: string; pgsize: number }>(
    "SELECT name, pgsize FROM dbstat WHERE aggregate = true",
  );
  catalog.close();
  for (const [part, pattern] of Object.entries(PARTS)) {
    report(part, tables.reduce((sum, { name, pgsize }) => sum + (pattern.test(name) ? pgsize : 0), 0) / pictures);
  }
  const bytesIn = (path: string) =>
    readdirSync(path, { recursive: true }).reduce((sum, name) => sum + statSync(join(path, `${name}`)).size, 0);
  report("the index file", bytesIn(join(folder, "index")) / pictures);
  // The vocabulary and what is learned take 25 MB at any size.
  report("the whole folder", bytesIn(folder) / pictures, pictures < 1_000_000 ? {} : { atMost: 1_800 });
}

if (wanted("suggest")) {
  const { catalog, folder } = await blendedCatalog(pictures);
  const shoot = join(folder, "new");
  const { table, vectors } = await writeNewShoot(shoot, NEW_PICTURES);
  heading(`${numeral(NEW_PICTURES)} new pictures beside ${numeral(pictures)}, on ${availableParallelism()} cores`);
  const importing = await kith(catalog, "index", "--table", table, "--vectors", vectors);
  report("importing them", importing.seconds, { unit: " s" });
  const runs: number[] = [];
  while (runs.length < 3) runs.push((await kith(catalog, "--json", "suggest", shoot)).seconds);
  await kith(catalog, "forget", shoot);
  report("kith suggest, the first time", runs[0], { unit: " s" });
  report("kith suggest, the median of three", median(runs), { unit: " s" });
  const share = (100 * median(runs)) / (NEW_PICTURES * (await indexingTime()));
  report("as a share of indexing as many Corel pictures", share, { unit: "%", atMost: 10 });
}

for (const verb of wanted("growth") ? ["audit", "duplicates"] : []) {
  heading(`kith ${verb}`);
  const times: number[] = [];
  for (const size of [60_000, 600_000]) {
    const { seconds } = await kith((await blendedCatalog(size)).catalog, "--json", verb);
    report(`${numeral(size)} pictures`, seconds, { unit: " s" });
    times.push(seconds);
  }
  report("time for ten times the pictures", times[1] / times[0], { unit: "×", atMost: 15 });
}
