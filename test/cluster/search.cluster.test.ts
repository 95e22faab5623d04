import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Collection } from "../../src/index.ts";
import { pictureMaker } from "../archive.ts";
import { writeNpy } from "../npy.ts";
import { vectorIndexSuite } from "../vector-index-suite.ts";
import { drawing, workspace } from "../workspace.ts";
import { clusterOf } from "./mirrored.ts";
import { startOpenSearch, type TestCluster } from "./opensearch.ts";

let servers: TestCluster;

beforeAll(async () => {
  servers = await startOpenSearch({ nodes: 3 });
});
afterAll(() => servers?.stop());

vectorIndexSuite("the OpenSearch index", (catalog, space) => clusterOf(catalog, servers.url).index(space), {
  recall: 0.99,
});

// Three Java processes and the model share the machine.
describe("a collection on three nodes", { timeout: 600_000 }, () => {
  const { open, write, path, kith } = workspace(afterAll);
  const rows = pictureMaker().shoots(12, 25);
  const bare = rows.filter((_, n) => n % 30 === 0).map(({ file }) => path(file));
  let [remote, embedded]: Collection[] = [];
  let indexName: string;

  const answersOf = async (collection: Collection) => {
    const searches = [
      { text: "a dog on the beach", limit: 30 },
      { text: "boat", matches: true, without: "snow", under: path("shoot-3") },
      { text: "castle", like: [path(rows[4].file)], unlike: [path(rows[90].file)] },
      { like: [path(rows[7].file)], method: "dense" as const, keyword: "forest" },
      { text: "tiger", limit: 1_000 },
    ];
    const suggestions = [];
    for await (const one of collection.suggest({ paths: bare, limit: 3 })) {
      suggestions.push(one.suggestions.map(({ keyword }) => keyword));
    }
    const hits = await Promise.all(searches.map((options) => collection.search(options)));
    return { hits: hits.map((list) => list.map(({ file }) => file).sort()), suggestions };
  };
  const expectSameAnswers = async () => expect(await answersOf(remote)).toEqual(await answersOf(embedded));

  test("searches, takes feedback and suggests as the embedded index does", async () => {
    const lines = rows.map(({ file, keywords }) =>
      JSON.stringify({ file, keywords: bare.includes(path(file)) ? [] : keywords }),
    );
    const table = write("table.jsonl", lines.join("\n"));
    writeNpy(
      path("vectors.npy"),
      rows.map(({ vector }) => vector),
    );
    [remote, embedded] = [await open({ searchUrl: servers.url }), await open()];
    await remote.index({ table, vectors: path("vectors.npy") });
    expect(await remote.sync({ dryRun: true })).toEqual({ changes: 0 });
    const { hits, suggestions } = await answersOf(remote);
    expect([hits[4].length, suggestions.flat().length > 10]).toEqual([300, true]);
    await expectSameAnswers();

    [indexName] = (await remote.sync()).indexes as string[];
    await servers.green();
    const copies = await servers.ask("GET", `/_cat/shards/${indexName}?format=json`);
    expect([copies.length, new Set(copies.map(({ node }) => node)).size]).toEqual([6, 3]);
  });

  test("stays complete, and takes changes, when the node that manages the cluster is killed", async () => {
    const [{ node: manager }] = await servers.ask("GET", "/_cat/cluster_manager?format=json");
    // Or the others would copy its shards after a minute. The setting ends with the cluster's last node.
    await servers.ask("PUT", "/_cluster/settings", { transient: { "cluster.routing.allocation.enable": "primaries" } });
    const count = async () => (await remote.search({ text: "tiger", limit: 1_000 })).length;
    let isKilled = false;
    const searching = async () => {
      while (!isKilled) expect(await count()).toBe(300);
    };
    const searches = Promise.all([searching(), searching()]);
    await count();
    await servers.nodes.find(({ name }) => name === manager)?.server.stop();
    isKilled = true;
    await searches;
    await remote.accept({ paths: [bare[0]], keyword: ["heron"] });
    expect(await remote.search({ text: "a bird", keyword: "heron" })).toMatchObject([{ file: bare[0] }]);
    await expectSameAnswers();
  });

  test("fails rather than answer in part with two nodes gone, and loses nothing while all are", async () => {
    const copies = await servers.ask("GET", `/_cat/shards/${indexName}?format=json`);
    const held = (name: string) => copies.filter(({ node }) => node === name).length;
    // The node that is left lacks a shard.
    await servers.nodes.toSorted((a, b) => held(b.name) - held(a.name))[0].server.stop();
    await expect(remote.search({ text: "tiger" })).rejects.toThrow("can't answer in full");

    await Promise.all(servers.nodes.map(({ server }) => server.stop()));
    const dog = write("new/dog.jpg", await drawing("dog").jpeg().toBuffer());
    const run = await kith(["index", "new", "--search-url", servers.url]);
    expect(run).toMatchObject({ status: 1, stderr: expect.stringMatching(/can't be reached.* has kept all changes/) });
    await remote.accept({ paths: [dog], keyword: ["heron"] });

    await Promise.all(servers.nodes.map(({ server }) => server.start()));
    await servers.green();
    expect(await remote.sync({ dryRun: true })).toEqual({ changes: 1 });
    expect(await remote.search({ text: "a dog", keyword: "heron" })).toMatchObject([{ file: dog }, { file: bare[0] }]);
    await expectSameAnswers();
  });
});
