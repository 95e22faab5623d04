import { once } from "node:events";
import { cpSync, renameSync, rmSync, watch } from "node:fs";
import { setTimeout } from "node:timers/promises";
import Database from "better-sqlite3";
import { expect, it } from "vitest";
import { MIGRATIONS } from "../src/catalog/schema.ts";
import { Collection } from "../src/index.ts";
import { sample, seededRandom } from "../src/vectors/random.ts";
import { THINGS } from "./archive.ts";
import { unpackFixture } from "./catalog-fixture.ts";
import { jpegWith } from "./deciding.ts";
import { canMount, smallDrive, startKith } from "./mishaps.ts";
import { workspace } from "./workspace.ts";

/** A catalog with something of everything, and a record of the decisions that its user was told are made. */
function setUp() {
  const space = workspace();
  const { pictures, status } = unpackFixture(MIGRATIONS.length, space.path());
  const random = seededRandom(1);
  const imported = pictures.filter(({ state }) => state === "imported").map(({ file }) => file);
  /** By file and keyword, the verdicts that may hold: several after a decision that got no answer. */
  const possible = new Map<string, (string | undefined)[]>();
  const counts = { added: 0, acknowledged: 0 };
  let wanderer = space.path("photos/new/cópia.jpg");

  return {
    ...space,
    random,
    counts,

    /** Work for an indexer: new pictures, and a renamed one. */
    async changeFiles() {
      for (let left = 3; left > 0; left--) space.write(`photos/more/${counts.added++}.jpg`, await jpegWith("circle"));
      const from = wanderer;
      wanderer = space.path(`photos/new/moved-${counts.added}.jpg`);
      renameSync(from, wanderer);
    },

    /** Makes up a decision, and has `send` make it. That says whether it was acknowledged. */
    async decide(send: (verb: string, paths: string[], keyword: string) => Promise<boolean>, words = THINGS) {
      const [[verb], paths, [keyword]] = [
        sample(["accept", "reject"], 1, random),
        sample(imported, 20, random),
        sample(words, 1, random),
      ];
      const acknowledged = await send(verb, paths, keyword);
      for (const key of paths.map((path) => `${path}\n${keyword}`)) {
        possible.set(key, [verb, ...(acknowledged ? [] : (possible.get(key) ?? [undefined]))]);
      }
      counts.acknowledged += Number(acknowledged);
      return acknowledged;
    },

    /** Looks at a copy, so that the next command meets the catalog as the last one left it. */
    async check(catalog = space.catalog) {
      rmSync(space.path("copy"), { recursive: true, force: true });
      cpSync(catalog, space.path("copy"), { recursive: true });
      const photos = await Collection.open({ catalog: space.path("copy") });
      const shown = new Map((await photos.show({ paths: [space.path("imported")] })).map((one) => [one.file, one]));
      const decided = (await photos.history()).filter(({ kind, id }) => /accept|reject/.test(kind) && id > 15);
      await photos.close();
      for (const [key, verdicts] of possible) {
        const [file, word] = key.split("\n");
        const { keywords, rejected } = shown.get(file);
        const accepted = keywords.some(({ keyword, origin }) => keyword === word && origin === "accepted");
        expect(verdicts, key).toContain(
          accepted ? "accept" : rejected.some(({ keyword }) => keyword === word) ? "reject" : undefined,
        );
      }
      expect(decided.filter(({ decisions }) => decisions === 0)).toEqual([]);
      const database = new Database(space.path("copy/catalog.sqlite"));
      expect(database.pragma("integrity_check", { simple: true })).toBe("ok");
      database.close();
    },

    /** One run that is left in peace finishes what the others began. */
    async finish(launcher = []) {
      const kith = async (...args: string[]) => {
        const { status, stdout, stderr } = await startKith(space.catalog, [...args, "--json"], launcher).ended;
        expect(status, stderr).toBe(0);
        return JSON.parse(stdout.split("\n")[0]);
      };
      const all = status.pictures + counts.added;
      expect(await kith("index")).toMatchObject({ pictures: all, keyworded: all });
      expect((await kith("show", wanderer)).keywords).toContainEqual({ keyword: "keeper", origin: "accepted" });
      const like = space.path("photos/more/0.jpg");
      expect((await kith("search", "--like", like)).file).toContain("/more/");
      expect((await kith("suggest", like, "--min-confidence", "0")).suggestions).not.toEqual([]);
    },
  };
}

const decision = (verb: string, paths: string[], keyword: string) => [verb, ...paths, "--keyword", keyword, "--json"];

/** Starts a server that indexes and watches. `post` gives an answer's status, or 0 for none. */
async function startServer(catalog: string, folder: string, launcher?: string[]) {
  const server = startKith(catalog, ["serve", folder, "--port", "0", "--json"], launcher);
  const line = await Promise.race([once(server.child.stdout, "data"), server.ended.then(() => ["{}"])]);
  const { url } = JSON.parse(line[0]);
  const post = (verb: string, paths: string[], keyword: string) =>
    fetch(`${url}api/${verb}`, { method: "POST", body: JSON.stringify({ paths, keyword }) }).then(
      ({ status }) => status,
      () => 0,
    );
  return { ...server, post };
}

it("keeps every acknowledged decision through 100 kills of index, learn, accept and serve", {
  timeout: 3_600_000,
}, async () => {
  const { catalog, path, random, counts, changeFiles, decide, check, finish } = setUp();
  const durations = { index: 0, learn: 0 };
  await changeFiles();
  for (const command of ["index", "index", "learn"]) {
    if (command === "index") await changeFiles();
    const began = performance.now();
    expect(await startKith(catalog, [command]).ended).toMatchObject({ status: 0 });
    durations[command] = performance.now() - began;
  }

  /** Every other kill leaves the command's children to notice for themselves. */
  const killed = async (run: ReturnType<typeof startKith>, milliseconds: number) => {
    await Promise.race([setTimeout(milliseconds), run.ended]);
    run.kill({ alone: random() < 0.5 });
    const result = await run.ended;
    expect([null, 0], result.stderr).toContain(result.status);
    return result;
  };
  /** Each says whether its kill came in time. */
  const rounds = {
    async index() {
      await changeFiles();
      return (await killed(startKith(catalog, ["index"]), durations.index * random())).status === null;
    },
    learn: async () => (await killed(startKith(catalog, ["learn"]), durations.learn * random())).status === null,
    async accept() {
      let result;
      await decide(async (...what) => {
        // Most of a run is start-up, so the kill is aimed at the time from the first write to the log.
        const watcher = watch(catalog);
        const run = startKith(catalog, decision(...what));
        const writing = new Promise((resolve) =>
          watcher.on("change", (event, name) => event === "change" && /wal$/.test(name) && resolve(0)),
        );
        await Promise.race([writing, run.ended]).finally(() => watcher.close());
        result = await killed(run, 100 * random() ** 2);
        return result.stdout.includes("verdict");
      });
      return result.status === null;
    },
    async serve() {
      await changeFiles();
      const server = await startServer(catalog, path("photos"));
      const end = killed(server, 0.7 * durations.index * random());
      const send = async (...what) => {
        const status = await server.post(...what);
        expect([0, 200]).toContain(status);
        return status === 200;
      };
      while (await decide(send)) await setTimeout(50);
      return (await end).status === null;
    },
  };
  const order = Object.values(rounds);
  for (let kills = 0; kills < 100; await check()) if (await order[kills % order.length]()) kills++;
  expect(counts.acknowledged).toBeGreaterThan(50);
  await finish();
  await check();
});

it.runIf(canMount)("says that the disk is full, loses no decision to it, and goes on later", async () => {
  const { catalog, path, counts, changeFiles, decide, check, finish } = setUp();
  const { seen, launcher, withFree } = await smallDrive(catalog, 24);
  cpSync(catalog, seen(catalog), { recursive: true });
  const outcomes = new Set<string>();
  const kith = async (args: string[]) => {
    const { status, stderr } = await startKith(catalog, args, launcher).ended;
    if (status !== 0)
      expect([status, stderr]).toEqual([1, expect.stringMatching(/^kith: The disk is full; [^\n]*\n$/m)]);
    outcomes.add(`${args[0].replace("reject", "accept")} ${status}`);
    return status === 0;
  };
  const serve = async () => {
    const server = await startServer(catalog, path("photos"), launcher);
    const send = async (...what) => {
      const status = await server.post(...what);
      outcomes.add(`serve ${status}`);
      return status === 200;
    };
    for (let left = 10; left > 0 && (await decide(send)); ) left--;
    server.kill();
    const { status, stderr } = await server.ended;
    if (status !== null) expect(stderr).toContain("The disk is full");
  };
  const acceptOne = () => decide((...what) => kith(decision(...what)));

  for (const free of [0, 60, 150, 600]) {
    await changeFiles();
    for (const work of [() => kith(["index"]), () => kith(["learn"]), acceptOne, serve]) {
      await withFree(free, work);
      await check(seen(catalog));
      // Folds the log into the catalog, or its old pages would be room enough.
      await kith(["status"]);
    }
  }
  expect([...outcomes]).toEqual(
    expect.arrayContaining(["index 1", "learn 1", "accept 1", "accept 0", "serve 507", "serve 200"]),
  );

  // An undo that reports failure has undone nothing, or trying again would take back a second step.
  const undone = async () =>
    (await startKith(catalog, ["history", "--json"], launcher).ended).stdout.split('"undone":true').length;
  await check(seen(catalog));
  for (const free of [0, 80, 100, 120, 140]) {
    await kith(decision("accept", [path("photos/circles/red.jpg")], THINGS[free / 20]));
    const before = await undone();
    const done = await withFree(free, () => kith(["undo"]));
    expect(await undone()).toBe(before + Number(done));
  }
  expect(counts.acknowledged).toBeGreaterThan(0);
  await finish(launcher);
});

it("loses nothing with several writers at once", async () => {
  const { catalog, path, changeFiles, decide, check, finish } = setUp();
  const kith = async (args: string[]) => {
    const { status, stderr } = await startKith(catalog, args).ended;
    expect(status, stderr).toBe(0);
    return true;
  };
  await changeFiles();
  const server = await startServer(catalog, path("photos"));
  let busy = true;
  const jobs = Promise.all([["index"], ["index"], ["learn"], ["write", path("photos/circles")]].map(kith)).finally(
    () => {
      busy = false;
    },
  );
  // Each has keywords of its own, since nothing says which of two decisions at once is the later.
  const senders = [
    (...what) => kith(decision(...what)),
    (...what) => kith(decision(...what)),
    async (...what) => (await setTimeout(100, await server.post(...what))) === 200,
  ];
  const deciding = senders.map(async (send, index) => {
    do expect(await decide(send, THINGS.slice(4 * index, 4 * index + 4))).toBe(true);
    while (busy);
  });
  await Promise.all([jobs, ...deciding]);
  server.child.kill("SIGINT");
  expect(await server.ended).toMatchObject({ status: 0, stderr: expect.not.stringContaining("kith:") });
  await check();
  await finish();
});
