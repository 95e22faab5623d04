// How many of `audit`'s first findings are faults that were planted in Corel-5k's training keywords.
import { basename } from "node:path";
import { fileToShow } from "../src/catalog/pictures.ts";
import { teachingPictures } from "../src/catalog/teaching.ts";
import { Context } from "../src/collection/context.ts";
import { knowledgeOf } from "../src/collection/keywording/knowledge.ts";
import { findSuspects } from "../src/keywords/suspects.ts";
import { locateModel } from "../src/model/location.ts";
import { seededRandom } from "../src/vectors/random.ts";
import { heading, report, timed } from "./harness/report.ts";
import { collectionOf, usualSplit } from "./keywording/corel.ts";
import { plantFaults } from "./keywording/plant.ts";

const { train } = usualSplit;
const planted = plantFaults(
  train.map(({ tags }) => tags),
  0.05,
  seededRandom(1),
);
const { collection } = await collectionOf({
  train: train.map((photo, at) => ({ ...photo, tags: planted.keywords[at] })),
  test: [],
});
const [findings, seconds] = await timed(() => collection.audit());
await collection.close();

// What a large collection's audit would have judged, had it picked the same share of its pictures as at 200,000.
const context = new Context({ catalog: collection.catalog, model: locateModel() });
const { archive, vocabulary, lesson } = await knowledgeOf(context);
const teachers = teachingPictures(context.catalog);
const count = { missing: Math.round(train.length / 40), wrong: Math.round(train.length / 40) };
const suspects = await findSuspects(archive, vocabulary, lesson.profile, { teachers, pictures: teachers, count });
const suspected = new Set(suspects.map((picture) => fileToShow(context.catalog, picture)?.path));
await context.close();

const places = new Map(train.map(({ id }, at) => [`${id}.jpg`, at]));
const first = findings.slice(0, 100).map((finding) => {
  if (finding.kind !== "missing" && finding.kind !== "wrong")
    return {
      kind: "vocabulary",
      isPlanted: false,
      text: `${finding.keyword} ~ ${"other" in finding ? finding.other.keyword : ""}`,
    };
  const at = places.get(basename(finding.file)) as number;
  const text = `${finding.kind} "${finding.keyword}" on ${train[at].source}: ${train[at].tags.join(", ")}`;
  return { kind: finding.kind, isPlanted: planted[finding.kind].has(`${at} ${finding.keyword}`), text };
});

heading(`Corel-5k with ${planted.missing.size} keywords removed and ${planted.wrong.size} plausible wrong ones added`);
report("planted faults among the first 100 findings", first.filter(({ isPlanted }) => isPlanted).length, {
  atLeast: 50,
});
for (const kind of ["missing", "wrong"]) {
  const ofKind = first.filter((finding) => finding.kind === kind);
  report(`of them, among the ${ofKind.length} called ${kind}`, ofKind.filter(({ isPlanted }) => isPlanted).length);
}
report("time for each picture", (1000 * seconds) / train.length, { unit: " ms" });
for (const count of [20, 100]) {
  const kept = findings.slice(0, count).filter((finding) => !("file" in finding) || suspected.has(finding.file));
  report(`of the first ${count}, on the 5% of pictures that a first look picks`, kept.length);
}
heading("The other findings, with the keywords that Corel gave");
for (const { text } of first.filter(({ isPlanted }) => !isPlanted)) console.log(`  ${text}`);
