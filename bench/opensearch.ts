// Search and suggestions through three OpenSearch nodes on this machine, against the embedded index. It needs micromamba.
// One part alone: npx tsx bench/opensearch.ts corel|blended. A number sets the size of the blended collection.
import { Catalog } from "../src/catalog/catalog.ts";
import { edit } from "../src/catalog/edit.ts";
import { ExactIndex } from "../src/catalog/exact-index.ts";
import type { Neighbour, NeighbourOptions, VectorIndex } from "../src/catalog/vector-index.ts";
import { packedVector, spaceOf } from "../src/catalog/vectors.ts";
import { SearchCluster } from "../src/cluster/search/search-cluster.ts";
import { type SearchClusterSettings, searchClusterSettings } from "../src/cluster/search/settings.ts";
import { Collection } from "../src/index.ts";
import { WIDTH } from "../src/model/shape.ts";
import { addScaled, meanOf } from "../src/vectors/vector.ts";
import { startOpenSearch } from "../test/cluster/opensearch.ts";
import { until } from "../test/cluster/programs.ts";
import { blendedRows, heldOutPictures } from "./harness/blended.ts";
import { corel, pascal } from "./harness/data.ts";
import { scratchFolder } from "./harness/folders.ts";
import { textVectors } from "./harness/pascal-search.ts";
import { heading, mean, median, report, timed } from "./harness/report.ts";

const RECALL = 0.98;
const size = Number(process.argv.find((argument) => /^\d+$/.test(argument)) ?? 100_000);
const wanted = (part: string) =>
  !process.argv.some((argument) => /^(corel|blended)$/.test(argument) && argument !== part);

const TEXTS = {
  captions: pascal().flatMap(({ captions }, at) => (at % 5 === 0 ? captions[1] : [])),
  words: [...new Set(corel().flatMap(({ tags }) => tags))].sort().slice(0, 200),
};
const shared = <Item>(found: Item[], truth: Item[]) =>
  truth.filter((item) => found.includes(item)).length / truth.length;

const servers = await startOpenSearch({ nodes: 3, optimised: true });

async function onCorel(): Promise<void> {
  const { collectionOf, f1Of, suggested, usualSplit } = await import("./keywording/corel.ts");
  heading("Corel-5k through the library, the usual split");
  const embedded = await collectionOf(usualSplit);
  process.env.KITH_SEARCH_URL = servers.url;
  const remote = await collectionOf(usualSplit);
  delete process.env.KITH_SEARCH_URL;
  const [own, through] = await Promise.all(
    [embedded, remote].map(async ({ collection, folder }) =>
      f1Of([await suggested(collection, folder, usualSplit.test)]),
    ),
  );
  for (const [kind, label] of [
    ["perKeyword", "F1 per keyword"],
    ["perPicture", "F1 per picture"],
  ] as const) {
    report(`${label}, embedded`, own[kind]);
    report(`${label}, through OpenSearch`, through[kind]);
    report(`${label}, the gap`, Math.abs(own[kind] - through[kind]), { atMost: 0.5 });
  }

  const local = await Collection.open({ catalog: remote.collection.catalog });
  for (const [kind, texts] of Object.entries(TEXTS)) {
    const recalls: number[] = [];
    for (const vector of await textVectors(texts)) {
      const filesFrom = async (one: Collection) =>
        (await one.search({ vector, method: "dense", limit: 10 })).map(({ file }) => file);
      recalls.push(shared(await filesFrom(remote.collection), await filesFrom(local)));
    }
    report(`recall@10, ${kind}`, mean(recalls), { atLeast: RECALL });
  }
  await remote.collection.sync({ remove: true });
  await Promise.all([embedded.collection, remote.collection, local].map((collection) => collection.close()));
}

/** The processor time that the nodes have used, and this process, in seconds. */
async function processorTimes(): Promise<number[]> {
  const { nodes } = await servers.ask("GET", "/_nodes/stats/process");
  const all: { process: { cpu: { total_in_millis: number } } }[] = Object.values(nodes);
  const { user, system } = process.cpuUsage();
  return [all.reduce((sum, node) => sum + node.process.cpu.total_in_millis, 0) / 1e3, (user + system) / 1e6];
}

async function costOf<Result>(work: () => Promise<Result>) {
  const before = await processorTimes();
  const [result, seconds] = await timed(work);
  const [nodes, kith] = (await processorTimes()).map((time, at) => time - before[at]);
  return { result, seconds, nodes, kith };
}

async function onBlended(): Promise<void> {
  const catalog = new Catalog(scratchFolder());
  const space = spaceOf(catalog, "original", "blended");
  const rows = await blendedRows(size);
  edit(catalog, (changes) => {
    for (const { file, vector, keywords = [] } of rows) {
      const content = changes.addContent({ hash: Buffer.from(file) });
      changes.putVector(content, space.id, packedVector(vector as Float32Array));
      const sources = { embedded: { keywords: keywords.map((keyword) => [keyword].flat()) } };
      const unread = { stamp: "", sidecarStamp: "", raw: 0, camera: null, takenAt: null, date: content } as const;
      changes.putFile({ ...unread, path: `/archive/${file}`, state: "imported", content, sources });
    }
  });
  const cluster = new SearchCluster(
    catalog,
    searchClusterSettings({ searchUrl: servers.url }, {}) as SearchClusterSettings,
    WIDTH,
  );

  heading(`${size.toLocaleString("en")} blended pictures, in three shards of two copies each`);
  const stats = async () => (await servers.ask("GET", "/kith-*/_stats/merge,store"))._all.total;
  const sending = await costOf(async () => {
    await cluster.update([space], () => {});
    await until("merges to end", async () => (await stats()).merges.current === 0, 3_600);
  });
  report("pictures sent a second", size / sending.seconds);
  report("copies indexed, for each processor second of the nodes", (2 * size) / sending.nodes);
  report("pictures sent, for each processor second of Kith", size / sending.kith);
  // Segments that were merged stay on the disk until then.
  for (const step of ["_refresh", "_flush"]) await servers.ask("POST", `/kith-*/${step}`);
  report("bytes a copy on disk", (await stats()).store.size_in_bytes / size / 2);

  const [remote, exact] = [cluster.index(space), new ExactIndex(catalog, space, WIDTH)];
  async function compare(label: string, queries: Float32Array[], options: NeighbourOptions, top = 10) {
    const idsOf = (found: Neighbour[]) => found.slice(0, top).map(({ picture }) => picture);
    const each = async (index: VectorIndex) => {
      const runs = [];
      for (const query of queries) runs.push(await timed(async () => idsOf((await index.search([query], options))[0])));
      return runs;
    };
    const truth = await each(exact);
    await remote.search(queries, options);
    const { result, nodes } = await costOf(() => each(remote));
    report(`${label}: recall@${top}`, mean(result.map(([found], at) => shared(found, truth[at][0]))), {
      atLeast: RECALL,
    });
    report(`${label}: median time`, 1000 * median(result.map(([, seconds]) => seconds)), { unit: " ms" });
    report(`${label}: processor time of the nodes`, (1000 * nodes) / queries.length, { unit: " ms" });
  }
  const [captions, words] = [await textVectors(TEXTS.captions), await textVectors(TEXTS.words)];
  const centre = meanOf(rows.slice(0, 10_000).map(({ vector }) => vector));
  const pictures = (await heldOutPictures()).slice(0, 100).map((vector) => addScaled(vector.slice(), centre, -1));
  await compare("captions", captions, { limit: 10 });
  await compare("words", words, { limit: 10 });
  await compare("captions, in a twentieth of the pictures", captions, { limit: 10, filter: { before: size / 20 } });
  await compare(
    "pictures, as suggestions ask",
    pictures,
    { limit: 208, centre, filter: { teaches: true }, rough: true },
    208,
  );
  await servers.nodes[0].server.stop();
  await compare("captions, with a node killed", captions, { limit: 10 });
  cluster.close();
  catalog.close();
}

try {
  if (wanted("corel")) await onCorel();
  if (wanted("blended")) await onBlended();
} finally {
  await servers.stop();
}
