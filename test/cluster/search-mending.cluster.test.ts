import { copyFileSync, cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { storeCodes } from "../../src/catalog/codes.ts";
import { edit } from "../../src/catalog/edit.ts";
import { ExactIndex } from "../../src/catalog/exact-index.ts";
import { filesOf } from "../../src/catalog/files.ts";
import { spaceOf } from "../../src/catalog/vectors.ts";
import { normal, seededRandom } from "../../src/vectors/random.ts";
import { listening } from "../listening.ts";
import { workspace } from "../workspace.ts";
import { clusterOf, mirrored } from "./mirrored.ts";
import { startOpenSearch, type TestCluster } from "./opensearch.ts";

let server: TestCluster;
let snapshots: string;

beforeAll(async () => {
  server = await startOpenSearch({
    configure(folder) {
      snapshots = join(folder, "../snapshots");
      return { "path.repo": snapshots };
    },
  });
});
afterAll(() => server?.stop());

async function started(url = server.url) {
  const place = workspace();
  const one = mirrored(place.catalog, url);
  one.add(40, 1);
  await one.update();
  return { ...place, ...one, folder: place.catalog, name: await one.indexName() };
}

/** Passes requests on to the server. `alter` may change an answer, or throw to drop the connection. */
async function proxy(alter: (path: string, answer, request: string) => unknown) {
  const { url, close } = await listening(async (request, response) => {
    const { method, url: path = "", headers } = request;
    const body = await buffer(request);
    const passed = { method, headers: { "content-type": headers["content-type"] ?? "application/json" } };
    const real = await fetch(server.url + path.replace("/search", ""), {
      ...passed,
      body: body.length > 0 ? body : null,
    });
    if (method === "HEAD") return response.end();
    const answer = await real.json();
    try {
      alter(path, answer, body.toString());
      response.writeHead(real.status, { "content-type": "application/json" }).end(JSON.stringify(answer));
    } catch {
      response.destroy();
    }
  });
  onTestFinished(close);
  return `${url}/search`;
}

describe("the catalog mends the cluster", () => {
  test("after its index was deleted, with or without changes since", async () => {
    const { name, add, found, expected } = await started();
    for (const seed of [0, 2]) {
      await found();
      await server.ask("DELETE", `/${name}-data`);
      if (seed) add(5, seed);
      expect(await found()).toEqual(await expected());
    }
  });

  test("after one shard lost all that it held", async () => {
    const { name, found, expected } = await started();
    await found();
    const { hits } = await server.ask("GET", `/${name}/_search?preference=_shards:1&size=100&_source=false`);
    expect(hits.hits.length).toBeGreaterThan(5);
    // A shard that is allocated empty doesn't remember what was deleted.
    await server.ask("PUT", `/${name}/_settings`, { "index.gc_deletes": "0s" });
    for (const { _id, _routing = _id } of hits.hits)
      await server.ask("DELETE", `/${name}/_doc/${_id}?routing=${_routing}`);
    // The server forgets by a clock that ticks every 200 ms.
    await setTimeout(1_000);
    await server.ask("POST", `/${name}/_refresh`);
    expect(await found()).toEqual(await expected());
  });

  test("after the index was put back from a snapshot, by sending only what came since", async () => {
    const { name, catalog, add, update, found, expected } = await started();
    await server.ask("PUT", "/_snapshot/backups", { type: "fs", settings: { location: snapshots } });
    await server.ask("PUT", "/_snapshot/backups/one?wait_for_completion=true", { indices: `${name}-data` });
    add(5, 2);
    edit(catalog, (changes) => changes.removeFile(filesOf(catalog, 2)[0]));
    await found();
    await server.ask("DELETE", `/${name}-data`);
    await server.ask("POST", "/_snapshot/backups/one/_restore?wait_for_completion=true");
    expect(await update()).toBe(6);
    expect(await found()).toEqual(await expected());
  });

  test("by a rebuild where shards are lost for good, once the cluster has room again", async () => {
    let isFull = false;
    const { name, cluster, update, found } = await started(
      await proxy((path, answer) => isFull && path.includes("_search_shards") && answer.shards.splice(0)),
    );
    await server.ask("POST", `/${name}-data/_close`);
    await cluster.keepOnly([]);
    isFull = true;
    await expect(update()).rejects.toThrow("has no node for a new index");
    isFull = false;
    expect(await found()).toHaveLength(40);
  });

  test("after answers were lost at any step of a round", async () => {
    let left = Infinity;
    const { add, update, found, expected, indexName, name } = await started(
      await proxy(() => {
        if (left-- <= 0) throw new Error();
      }),
    );
    // The fifth to the seventh request are the claim, the pictures and the marks.
    for (const answered of [4, 5, 6]) {
      add(3, answered);
      left = answered;
      await expect(update()).rejects.toThrow("broke the connection");
      left = Infinity;
      expect(await found()).toEqual(await expected());
    }
    expect(await indexName()).toBe(name);
  });

  test("with several processes at it, while the catalog changes", async () => {
    const { kith, add, found, expected, update, indexName, name } = await started();
    add(200, 2);
    const runs = Promise.all([1, 2].map(() => kith(["sync", "--search-url", server.url, "--json"])));
    let isDone = false;
    runs.finally(() => {
      isDone = true;
    });
    for (let seed = 3; !isDone; seed++) {
      const [added] = add(1, seed);
      expect(await found({ filter: { only: [added.id] } })).toEqual([added.id]);
    }
    for (const run of await runs) expect(run).toMatchObject({ status: 0, stdout: expect.stringContaining(name) });
    expect([await update(), await indexName()]).toEqual([0, name]);
    expect(await found()).toEqual(await expected());
  });

  test("by dropping the indexes of spaces that are out of use, and no other catalog's", async () => {
    const [{ catalog, cluster, space, name, kith }, other] = [await started(), await started()];
    const former = spaceOf(catalog, "former", "old");
    await cluster.update([former], () => {});
    expect(await cluster.keepOnly([space, former])).toHaveLength(2);
    const sync = async (...args) => (await kith(["sync", "--search-url", server.url, "--json", ...args])).lines()[0];
    expect(await sync()).toEqual({ changes: 0, indexes: [name] });
    expect(await sync("--rebuild")).toEqual({ changes: 40, indexes: [name] });
    await sync("--remove");
    expect(await server.ask("GET", `/${name.slice(0, -1)}*`)).toEqual({});
    expect(await other.update()).toBe(0);
  });
});

describe("a catalog's indexes are its own", () => {
  test("a copy gets others, and a catalog that was moved keeps them", async () => {
    const { folder, path, close, name } = await started();
    close();
    cpSync(folder, path("copy"), { recursive: true });
    renameSync(folder, path("moved"));
    const [copy, moved] = [mirrored(path("copy"), server.url), mirrored(path("moved"), server.url)];
    await copy.cluster.keepOnly([]);
    copy.add(7, 2);
    expect(await copy.found()).toHaveLength(47);
    expect([await moved.update(), await moved.indexName()]).toEqual([0, name]);
    expect(await moved.found()).toHaveLength(40);
  });

  test("one that is put back from a backup doesn't trust them, even at the same revision", async () => {
    const { folder, path, close, name } = await started();
    const file = join(folder, "catalog.sqlite");
    close();
    copyFileSync(file, path("backup"));
    const later = mirrored(folder, server.url);
    later.add(3, 2);
    await later.update();
    later.close();
    copyFileSync(path("backup"), file);

    const restored = mirrored(folder, server.url);
    restored.add(9, 3);
    expect(await restored.found()).toHaveLength(49);
    expect(await restored.indexName()).not.toBe(name);
    // It may have been a twin, on a machine that was cloned.
    expect(await server.ask("GET", `/${name}/_count?q=picture:*`)).toMatchObject({ count: 43 });
  });
});

describe("a partial answer", () => {
  const SPOILERS = {
    "1 of 3 shards failed": (answer) => Object.assign(answer._shards, { successful: 2, failed: 1 }),
    "it ran out of time": (answer) => Object.assign(answer, { timed_out: true }),
    "a copy of a shard is out of date": (answer) => answer.aggregations.marks.whole.value--,
  };

  test("is asked for again, and is an error if it stays so", async () => {
    await Promise.all(
      Object.entries(SPOILERS).map(async ([cause, spoil]) => {
        let times = 1;
        const url = await proxy((path, answer) => {
          if (!path.includes("_msearch") || times-- <= 0) return;
          answer.responses[0].hits.hits.splice(3);
          spoil(answer.responses[0]);
        });
        const { found } = await started(url);
        expect(await found()).toHaveLength(40);
        times = Infinity;
        await expect(found()).rejects.toMatchObject({ code: "server", message: expect.stringContaining(cause) });
      }),
    );
  });

  test("from a graph that doesn't reach every picture is made whole by a scan", async () => {
    const url = await proxy(
      (_, answer, request) => request.includes('"k":') && answer.responses[0].hits.hits.splice(3),
    );
    const { found, expected } = await started(url);
    expect(await found({ limit: 4 })).toEqual(await expected({ limit: 4 }));
  });
});

test("goes past the limits on k, on hits and on terms, and doesn't keep a search waiting for a long backlog", async () => {
  const [width, count] = [8, 101_000];
  const { catalog, space } = mirrored(workspace().catalog, server.url);
  const random = seededRandom(1);
  catalog.write(() => {
    for (let id = 1; id <= count; id++) {
      catalog.run("INSERT INTO pictures (id, file, content, revision) VALUES (?, ?, ?, 1)", id, id, id);
      // Most have no vector, which keeps the graph small.
      if (id % 8 > 0) continue;
      const vector = Int8Array.from({ length: width }, () => Math.max(-127, Math.min(127, 40 * normal(random))));
      catalog.run("INSERT INTO vectors (content, space, data) VALUES (?, ?, ?)", id, space.id, vector);
    }
  });
  const codes = Array.from({ length: count }, (_, n) => ({ picture: n + 1, bytes: Uint8Array.of(Number(n % 3 > 0)) }));
  storeCodes(catalog, 1, codes);
  const cluster = clusterOf(catalog, server.url, width);
  onTestFinished(() => cluster.close());
  const [remote, exact] = [cluster.index(space), new ExactIndex(catalog, space, width)];
  const query = Float32Array.of(1, 0, 0, 1, 0, 0, 0, 0);

  await expect(remote.search([query], { limit: 1 })).rejects.toThrow("lacks more than 100,000");
  await expect.poll(() => cluster.backlog([space]), { interval: 500, timeout: 120_000 }).toBe(0);
  const theme = { fit: 1, kind: "feature", number: 0 } as const;
  for (const options of [{ limit: 11_000 }, { limit: Infinity, threshold: 0.01 }, { limit: 50, filter: { theme } }]) {
    const [[found], [expected]] = await Promise.all([remote, exact].map((index) => index.search([query], options)));
    expect(found).toHaveLength(expected.length);
    const ids = new Set(expected.map(({ picture }) => picture));
    expect(found.filter(({ picture }) => !ids.has(picture)).length).toBeLessThanOrEqual(expected.length / 1000);
  }
});
