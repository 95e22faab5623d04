// The vector index on a million blended pictures, against FAISS and LanceDB. Each peer runs at the quickest of its
// settings that reaches the recall on these very queries; Kith has one setting. Each query counts in its
// quickest of three rounds. Arguments name the peers to run; `none` leaves them all out.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Context } from "../src/collection/context.ts";
import { Collection } from "../src/index.ts";
import { locateModel } from "../src/model/location.ts";
import { countIn, subjectOf } from "../src/retrieval/phrasing.ts";
import { blendedCatalog, blendedVectorFile } from "./harness/blended-cache.ts";
import { floatTower } from "./harness/float-model.ts";
import { scratchFolder } from "./harness/folders.ts";
import { heldOutCaptions, heldOutKeywords, heldOutQueries, remembered } from "./harness/held-out.ts";
import { runPeer } from "./harness/python.ts";
import { heading, mean, report, timed } from "./harness/report.ts";

const [SIZE, RECALL, TEXTS, ROUNDS] = [1_000_000, 0.99, 60, 3];
const PACKAGES = ["numpy", "faiss-cpu", "lancedb"];
const grid = (probes: number[], refines: number[]) =>
  probes.flatMap((nprobe) => refines.map((refine) => ({ nprobe, refine })));
const PEERS = {
  "faiss-scan": {
    label: "FAISS PQ192x4fs,RFlat",
    settings: [80, 160, 320, 640, 1280, 2560].map((refine) => ({ refine })),
    atLeast: 2,
  },
  "faiss-partitions": { label: "FAISS IVF4096,PQ384x4fsr,RFlat", settings: grid([32, 64, 128, 256, 512], [8, 24]) },
  "lance-rabitq": { label: "LanceDB IVF_RQ", settings: grid([48, 160], [60]), atLeast: 3 },
};

const [{ catalog }, vectors] = [await blendedCatalog(SIZE), await blendedVectorFile(SIZE)];
const kinds = await heldOutQueries(SIZE);
const milliseconds = (seconds: number[]) => 1000 * mean(seconds);

/** The mean of each item's quickest round, given the seconds of one round after another. */
const quickest = (seconds: number[], items: number) =>
  milliseconds(Array.from({ length: items }, (_, item) => Math.min(...seconds.filter((_, at) => at % items === item))));
const repeated = <Item>(items: Item[]) => Array.from({ length: ROUNDS }, () => items).flat();

async function warm<Item, Result>(items: Item[], work: (item: Item) => Promise<Result>) {
  const runs: [Result, number][] = [];
  for (const item of repeated(items)) runs.push(await timed(() => work(item)));
  const seconds = runs.map((run) => run[1]);
  return { results: runs.slice(0, items.length).map(([result]) => result), time: quickest(seconds, items.length) };
}

heading("The ten best of a million blended pictures, one query at a time");
const context = new Context({ catalog, model: locateModel() });
await context.index().update?.({});
const own: number[] = [];
for (const { kind, vectors: queries, recall } of kinds) {
  const { results, time } = await warm(queries, (query) => context.index().search([query], { limit: 10 }));
  own.push(time);
  report(`Kith, ${kind}: recall`, recall(results.map(([found]) => found.map(({ picture }) => picture - 1))), {
    atLeast: RECALL,
  });
  report(`Kith, ${kind}: mean time`, time, { unit: " ms" });
}
await context.close();

const collection = await Collection.open({ catalog });
const hasCount = (text: string) => countIn(subjectOf(text)) !== undefined;
const captions = heldOutCaptions().slice(0, TEXTS);
/** `like` is the kind of query whose time a peer's index is taken to need. */
const texts = [
  { label: "captions", some: captions, like: 0 },
  { label: "captions with no count", some: captions.filter((text) => !hasCount(text)), like: 0 },
  { label: "keywords", some: heldOutKeywords().slice(0, TEXTS), like: 1 },
];
const whole: number[] = [];
for (const [at, { label, some }] of texts.entries()) {
  whole.push((await warm(some, (text) => collection.search({ text }))).time);
  report(`Kith, ${label}: from text to results`, whole[at], { unit: " ms" });
}
await collection.close();

const peerTimes = new Map<string, number[]>();
for (const [name, peer] of Object.entries(PEERS)) {
  if (process.argv.length > 2 && !process.argv.includes(name)) continue;
  heading(peer.label);
  runPeer("nearest", PACKAGES, "build", vectors, name);
  const search = (runs: [file: string, setting: object][], rounds = 1) =>
    runPeer<{ rows: number[][]; seconds: number[] }[]>(
      "nearest",
      PACKAGES,
      "search",
      vectors,
      name,
      JSON.stringify(runs),
      rounds,
    );
  const chosen = remembered(`blended-${SIZE}-settings-of-${name}`, () => {
    const runs = search(kinds.flatMap(({ file }) => peer.settings.map((setting): [string, object] => [file, setting])));
    return kinds.map(({ recall }) => {
      const tried = runs.splice(0, peer.settings.length).map(({ rows, seconds }, at) => ({
        setting: peer.settings[at],
        short: Math.max(0, RECALL - recall(rows)),
        time: mean(seconds),
      }));
      return tried.sort((a, b) => a.short - b.short || a.time - b.time)[0].setting;
    });
  });
  const runs = search(
    kinds.map(({ file }, at) => [file, chosen[at]]),
    ROUNDS,
  );
  const times = runs.map(({ seconds }) => milliseconds(seconds));
  if (name.startsWith("faiss")) peerTimes.set(peer.label, times);
  kinds.forEach(({ kind, recall }, at) => {
    report(`${kind}, at ${JSON.stringify(chosen[at])}: recall`, recall(runs[at].rows));
    report(`${kind}: mean time`, times[at], { unit: " ms" });
    report(`${kind}: Kith's speed against it`, times[at] / own[at], {
      unit: "×",
      atLeast: (peer as { atLeast?: number }).atLeast,
    });
  });
}

heading("From text to results: Kith's speed against ONNX Runtime float32 with FAISS");
const file = join(scratchFolder(), "texts.json");
writeFileSync(file, JSON.stringify(repeated(captions)));
const tower = [await floatTower("text"), locateModel().cache, "time", file];
const embedding = quickest(runPeer("text_tower", ["numpy", "onnxruntime", "tokenizers"], ...tower), TEXTS);
report("The text tower", embedding, { unit: " ms" });
whole.forEach((time, at) => {
  for (const [label, times] of peerTimes) {
    const ratio = (embedding + times[texts[at].like]) / time;
    report(`${texts[at].label}, with ${label}`, ratio, { unit: "×", atLeast: 2 });
  }
});
