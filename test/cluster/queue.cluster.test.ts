import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { Catalog } from "../../src/catalog/catalog.ts";
import { spaceOf } from "../../src/catalog/vectors.ts";
import { queueAddress } from "../../src/cluster/queue/address.ts";
import { Dispatcher } from "../../src/cluster/queue/dispatcher.ts";
import { storeTunings, TUNED, towerFile } from "../../src/collection/tuning/tunings.ts";
import { work } from "../../src/index.ts";
import { locateModel } from "../../src/model/location.ts";
import { publishedParameters } from "../../src/model/network/parameters.ts";
import { publishedTensors } from "../../src/model/published.ts";
import { Cut } from "../../src/model/training/cut.ts";
import { tunedTower } from "../../src/model/training/tuned-tower.ts";
import { PACKAGE } from "../../src/package-file.ts";
import { workspace } from "../workspace.ts";
import { archiveFiles, catalogOf, type Faults, launch } from "./indexing.ts";
import { freePort, until } from "./programs.ts";
import { startValkey } from "./valkey.ts";

const archive = workspace(afterAll);
const photos = archive.path("photos");
const FILES = 26;
const MIDWAY = archive.path("photos/shoot 1/13.jpg");
let valkey: Awaited<ReturnType<typeof startValkey>>;
let undisturbed: ReturnType<typeof catalogOf>;

beforeAll(async () => {
  valkey = await startValkey();
  for (const [name, bytes] of Object.entries(await archiveFiles(FILES - 2))) archive.write(`photos/${name}`, bytes);
  await (await archive.open()).index({ folders: [photos] });
  undisturbed = catalogOf(archive.catalog, photos);
  expect(undisturbed.files).toHaveLength(FILES);
});
afterAll(() => valkey?.remove());
beforeEach(async () => void (await valkey.client.flushall()));

function cluster() {
  const space = workspace();
  return {
    ...space,
    index: (folder = photos) => launch(space, ["index", folder, "--json", "--queue", valkey.url]),
    worker: (faults: Faults = {}, ...args: string[]) =>
      launch(space, ["worker", "--cores", "1", ...args], { KITH_QUEUE: valkey.url }, faults),
    async expectUndisturbed(run: ReturnType<typeof launch>, root = photos) {
      expect(await run.status, run.stderr).toBe(0);
      expect(catalogOf(space.catalog, root)).toEqual(undisturbed);
    },
  };
}

const reaches = (run: ReturnType<typeof launch>, file: string) => until(file, () => run.opened().includes(file));

test("workers with the storage at another path give the local catalog, and don't embed moved pictures", async () => {
  const { path, index, worker, catalog, expectUndisturbed } = cluster();
  for (const copy of ["here/a", "there/a"]) cpSync(photos, path(copy), { recursive: true });
  const mount = ["--mount", `${path("here")}/=${path("there")}`];
  const run = index(path("here/a"));
  await until(
    "a word of it",
    () => run.stderr.includes("Waiting for a worker") || valkey.client.llen("kith:batches:wait"),
  );
  const workers = [worker({}, ...mount), worker({}, ...mount)];
  await until("the workers", () => workers.some(({ opened }) => opened().includes(path("there/a"))));
  const commandLines = readdirSync("/proc").flatMap((pid) => {
    try {
      const below = [run, ...workers].some(({ child }) =>
        new RegExp(`^P?Pid:\\s${child.pid}$`, "m").test(readFileSync(`/proc/${pid}/status`, "utf8")),
      );
      return below ? readFileSync(`/proc/${pid}/cmdline`, "utf8") : [];
    } catch {
      return [];
    }
  });
  await expectUndisturbed(run, path("here/a"));
  expect(JSON.parse(run.stdout)).toMatchObject({ added: FILES });
  expect(run.opened()).not.toContain(path("here/a"));
  expect(await valkey.client.llen("kith:batches:wait")).toBe(0);
  for (const key of await valkey.client.keys("kith:run:*")) expect(await valkey.client.ttl(key)).not.toBe(-1);

  for (const { child } of workers) child.kill("SIGTERM");
  expect(await Promise.all(workers.map(({ status }) => status))).toEqual([0, 0]);
  const stored = readdirSync(catalog).filter((name) => name.startsWith("catalog.sqlite"));
  const said = [run, ...workers].map(({ stdout, stderr }) => stdout + stderr);
  expect(commandLines.length).toBeGreaterThan(3);
  expect([...commandLines, ...said, ...stored.map((name) => readFileSync(`${catalog}/${name}`))].join()).not.toContain(
    "sesame",
  );

  for (const place of ["here", "there"]) renameSync(path(place, "a"), path(place, "b"));
  const [fresh, moved] = [worker({}, ...mount), index(path("here/b"))];
  await moved.status;
  expect(JSON.parse(moved.stdout)).toMatchObject({ added: 0, moved: FILES });
  expect(catalogOf(catalog, path("here/b")).files).toEqual(undisturbed.files);
  expect(fresh.opened()).not.toContain("onnxruntime");
});

test("a catalog's fine-tuned network reaches the workers through the queue", async () => {
  const { path, write, open, catalog, index, worker } = cluster();
  const [model, generation] = [locateModel(), randomUUID()];
  onTestFinished(() => rmSync(towerFile(join(model.cache, "worker"), generation), { force: true }));
  const published = publishedParameters(publishedTensors(model, "picture"), "picture");
  const tower = tunedTower(new Cut(1), published, published).serialise();
  for (const name of ["catalog", "local"]) {
    write(towerFile(name, generation), tower);
    const tuned = new Catalog(path(name));
    const tuning = { space: spaceOf(tuned, TUNED, generation), seen: new Set<number>(), won: true };
    storeTunings(tuned, { latest: tuning, adopted: tuning });
    tuned.close();
  }
  const raw = archive.path("photos/raw");
  worker();
  const [run] = [index(raw), await (await open({ catalog: path("local") })).index({ folders: [raw] })];
  expect(await run.status, run.stderr).toBe(0);
  expect(catalogOf(catalog, raw)).toEqual(catalogOf(path("local"), raw));
  expect(catalogOf(catalog, raw).files[0].vectors).toHaveLength(2);
  expect(run.opened()).not.toContain(raw);
});

test("a worker that is killed in mid-batch costs nothing", async () => {
  const { index, worker, expectUndisturbed } = cluster();
  const [run, doomed] = [index(), worker({ hold: MIDWAY })];
  await reaches(doomed, MIDWAY);
  doomed.child.kill("SIGKILL");
  worker();
  await expectUndisturbed(run);
});

test.each(["nothing", "an old snapshot"])("a run outlasts a Valkey that restarts with %s", async (kept) => {
  const { path, write, index, worker, expectUndisturbed } = cluster();
  const run = index();
  await until("batches", () => valkey.client.llen("kith:batches:wait"));
  if (kept !== "nothing") await valkey.client.save();
  const held = worker({ hold: MIDWAY, until: path("go") });
  await reaches(held, MIDWAY);
  await valkey.server.stop();
  write("go", "");
  await until("the worker to notice", () => held.stderr.includes("is away"));
  await valkey.server.start();
  await expectUndisturbed(run);
  expect(JSON.parse(run.stdout)).toMatchObject({ added: FILES, changed: 0 });
});

test("a coordinator that is killed goes on from what it had stored", async () => {
  const { path, write, catalog, index, worker, expectUndisturbed } = cluster();
  const [killed, held] = [index(), worker({ hold: MIDWAY, until: path("go") })];
  await reaches(held, MIDWAY);
  await until("a commit", () => catalogOf(catalog, photos).files.length > 0);
  killed.child.kill("SIGKILL");
  await killed.status;
  const stored = catalogOf(catalog, photos).files.length;
  expect(stored).toBeLessThan(FILES);
  write("go", "");
  const resumed = index();
  await expectUndisturbed(resumed);
  expect(JSON.parse(resumed.stdout)).toMatchObject({ added: FILES - stored, moved: 0 });
});

test("pictures that crash a decoder or kill a whole worker are skipped, and the rest of their batches indexed", async () => {
  const { path, write, catalog, index, worker } = cluster();
  cpSync(photos, path("photos"), { recursive: true });
  const [crash, kill] = ["shoot 1/10a.jpg", "shoot 2/11a.jpg"].map((name) => write(`photos/${name}`, "bad"));
  const run = index(path("photos"));
  let deaths = 0;
  // As a supervisor would. Dropping the dead worker's locks saves waiting for them to expire.
  while (await Promise.race([run.status.then(() => false), worker({ crash, kill }).status.then(() => true)])) {
    deaths++;
    for (const lock of await valkey.client.keys("kith:batches:*:lock")) await valkey.client.del(lock);
  }
  const { skipped, ...rest } = catalogOf(catalog, path("photos"));
  expect({ ...rest, skipped: skipped.slice(0, -2) }).toEqual(undisturbed);
  expect(skipped.slice(-2)).toEqual([
    expect.stringMatching(/10a.jpg: Reading it crashed the decoder/),
    expect.stringMatching(/11a.jpg: Reading it killed each worker/),
  ]);
  expect([await run.status, deaths]).toEqual([0, 3]);
});

test("a worker that has other files at those paths is refused, and none of them reaches the catalog", async () => {
  const { path, write, index, worker, expectUndisturbed } = cluster();
  for (const { file } of undisturbed.files) write(`other${file}`, readFileSync(MIDWAY).toString("hex"));
  const [run, wrong] = [index(), worker({}, "--mount", `${photos}=${path("other")}`)];
  expect(await wrong.status).toBe(1);
  expect(wrong.stderr).toMatch(/doesn't see .* as the coordinator does; check its --mount/);
  await until("the coordinator to tell", () => /Waiting for a worker .* quit: .*--mount/.test(run.stderr));
  worker();
  await expectUndisturbed(run);
});

test.each([
  [
    { spaces: [{ id: 1, name: "original", generation: "0123456789ab" }] },
    /uses the model 0123456789ab, and this worker/,
  ],
  [{ version: "0.0.1" }, /runs Kith 0.0.1, and this worker/],
])("a worker with another model or version is refused, and its batch stays in the queue", async (other, message) => {
  const dispatcher = await Dispatcher.open(queueAddress(valkey.url));
  onTestFinished(() => dispatcher.close());
  const result = dispatcher.send({ path: MIDWAY, size: 1, sidecars: [], version: PACKAGE.version, ...other });
  await expect(work({ queue: valkey.url })).rejects.toMatchObject({
    code: "model",
    message: expect.stringMatching(message),
  });
  await until("the batch", () => valkey.client.llen("kith:batches:wait"));
  await Promise.all([expect(result).rejects.toThrow(), dispatcher.close()]);
});

test("with no worker, the queue holds eight batches however many pictures wait", async () => {
  const { path, write, index } = cluster();
  for (let i = 0; i < 500; i++) write(`many/${i}.jpg`, "");
  const run = index(path("many"));
  await until("a word of it", () => valkey.client.llen("kith:batches:wait").then((batches) => batches >= 8));
  const renewed = async () =>
    Math.max(...(await Promise.all((await valkey.client.keys("kith:run:*")).map((key) => valkey.client.pttl(key)))));
  await until("another look at the queue", async () => (await renewed()) < 19_700);
  await until("its end", async () => (await renewed()) > 19_700);
  expect(await valkey.client.llen("kith:batches:wait")).toBe(8);
  run.child.kill("SIGINT");
  expect(await run.status).toBe(130);
});

test("a queue that can't be used is a clear error that holds no password, and changes nothing", async () => {
  const silent = createServer((socket) => socket.resume()).listen(await freePort(), "127.0.0.1");
  await once(silent, "listening");
  onTestFinished(() => void silent.close());
  const evicting = await startValkey(["--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru"]);
  onTestFinished(evicting.remove);
  const here = `127.0.0.1:${valkey.port}`;
  const cases: [string, RegExp][] = [
    [`redis://:sesame@127.0.0.1:${await freePort()}`, /can't be reached \(ECONNREFUSED\)/],
    [`redis://:sesame@127.0.0.1:${(silent.address() as { port: number }).port}`, /can't be reached \(no answer\)/],
    [`redis://:sesame@${here}`, /refused the password/],
    [`redis://${here}`, /needs a password/],
    [`${valkey.url}/99`, /DB index is out of range/],
    [evicting.url, /set its maxmemory-policy to noeviction/],
  ];
  const failures = cases.map(([queue, message]) =>
    expect(work({ queue })).rejects.toSatisfy(
      (error) => message.test(error.message) && !/sesame/.test(error.stack) && !error.cause,
    ),
  );
  const { kith, open } = cluster();
  const [run] = await Promise.all([kith(["index", photos, "--queue", cases[2][0]]), ...failures]);
  expect(run).toMatchObject({ status: 1, stdout: "" });
  expect(run.stderr).toMatch(new RegExp(`^kith: The queue at redis://${here} refused the password; [^\n]*\n$`));
  expect((await (await open()).status()).folders).toEqual([]);
});
