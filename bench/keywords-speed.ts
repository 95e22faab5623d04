// The time that suggesting and learning take, against the time that indexing the same pictures takes.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Context } from "../src/collection/context.ts";
import { openVocabulary, storeVocabulary } from "../src/collection/indexing/vocabulary.ts";
import { learnKeywords } from "../src/collection/keywording/knowledge.ts";
import { listWords } from "../src/collection/keywording/words.ts";
import { prompt } from "../src/keywords/vocabulary.ts";
import { builtInConcepts } from "../src/model/concepts.ts";
import { locateModel } from "../src/model/location.ts";
import { TextCache } from "../src/model/text-cache.ts";
import type { TextEncoder } from "../src/model/text-encoder.ts";
import { packageFile } from "../src/package-file.ts";
import { rowsOf } from "../src/vectors/matrix.ts";
import { sample, seededRandom } from "../src/vectors/random.ts";
import { meanOf } from "../src/vectors/vector.ts";
import { readItems } from "./harness/data.ts";
import { scratchFolder } from "./harness/folders.ts";
import { indexingTime } from "./harness/indexing-time.ts";
import { heading, report, timed } from "./harness/report.ts";
import { collectionOf, photos, usualSplit } from "./keywording/corel.ts";

/** Tate's subject tree, as Lightroom exports one. */
function writeTateVocabulary(): string {
  const paths = readItems<{ paths: string[] }>("tate-subjects").flatMap((item) =>
    item.paths.map((path) => path.split("|")),
  );
  const nodes = new Set(paths.flatMap((path) => path.map((_, level) => path.slice(0, level + 1).join("\0"))));
  const lines = [...nodes].sort().map((node) => node.replace(/[^\0]*\0/g, "\t"));
  const file = join(scratchFolder(), "tate.txt");
  writeFileSync(file, lines.join("\n"));
  return file;
}

const { collection, folder } = await collectionOf(usualSplit);
await collection.close();
const catalog = join(folder, "catalog");
const context = new Context({ catalog, model: locateModel() });

const perPicture = await indexingTime();
heading("Costs that are paid once");
report("indexing, for each Corel picture", 1000 * perPicture, { unit: " ms" });
const texts = Array.from({ length: 101 }, (_, at) => prompt(`keyword ${at}`));
await context.queries.embed(texts.slice(100));
report("embedding a keyword's text", 10 * (await timed(() => context.queries.embed(texts.slice(0, 100))))[1], {
  unit: " ms",
});

async function measure(title: string): Promise<void> {
  const share = (seconds: number) => (100 * seconds) / (perPicture * photos.length);
  const command = [packageFile("dist/cli/main.js"), "suggest", folder, "--json", "--catalog", catalog];
  const [, learning] = await timed(() => learnKeywords(context, { force: true }, () => {}));
  const [, again] = await timed(() => learnKeywords(context, { force: false }, () => {}));
  const [, suggesting] = await timed(() => execFileSync(process.execPath, command, { maxBuffer: Infinity }));
  heading(title);
  report(`kith suggest for all ${photos.length} pictures, from a cold start`, suggesting, { unit: " s" });
  report("as a share of indexing them", share(suggesting), { unit: "%", atMost: 10 });
  report("learning, as a share of indexing", share(learning), { unit: "%" });
  report("learning when nothing has changed", 1000 * again, { unit: " ms" });
}

await measure("Corel's 260 words");

// Embedding Tate's words would take four minutes and change no timing, so blends of the built-in words' vectors stand in.
storeVocabulary(
  context.catalog,
  await openVocabulary({ path: writeTateVocabulary(), options: { kind: "vocabulary" } }),
);
const [concepts, random] = [rowsOf(builtInConcepts().vectors), seededRandom(1)];
const standIns = { embed: async (batch: string[]) => batch.map(() => meanOf(sample(concepts, 2, random))) };
const { own } = listWords(context);
await new TextCache(standIns as unknown as TextEncoder, context.catalog.database).embed(own.map(({ text }) => text));
await measure(`With Tate's subject tree as the vocabulary: ${own.length} words`);
await context.close();
