import { readFileSync } from "node:fs";
import pLimit from "p-limit";
import sharp from "sharp";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { openPicture } from "../../src/files/picture.ts";
import { walk } from "../../src/files/walk.ts";
import type { Collection } from "../../src/index.ts";
import { serve } from "../../src/server/serve.ts";
import { RAW_FORMATS, rawFile, xmpPacket } from "../pictures.ts";
import { drawing, workspace } from "../workspace.ts";
import { archiveFiles, catalogOf, launch } from "./indexing.ts";
import { freePort, until } from "./programs.ts";
import { startSeaweedFs } from "./seaweedfs.ts";
import { startValkey } from "./valkey.ts";

// The tests share one catalog of the bucket, in their order.

const ROOT = "s3://archive/my photos";
const FILES = 10;
const shared = workspace(afterAll);
let storage: Awaited<ReturnType<typeof startSeaweedFs>>;
let files: Awaited<ReturnType<typeof archiveFiles>>;
let onDisk: ReturnType<typeof catalogOf>;
let photos: Collection;

beforeAll(async () => {
  files = await archiveFiles(FILES - 2);
  for (const [name, bytes] of Object.entries(files)) shared.write(`photos/${name}`, bytes);
  const local = await shared.open({ catalog: shared.path("local") });
  [storage] = await Promise.all([startSeaweedFs("archive"), local.index({ folders: [shared.path("photos")] })]);
  for (const [name, value] of Object.entries(storage.env)) vi.stubEnv(name, value);
  for (const [name, bytes] of Object.entries(files)) await storage.put(`${ROOT}/${name}`, bytes);
  await storage.put(`${ROOT}-old/1.jpg`, files["shoot 1/1.jpg"]);
  onDisk = catalogOf(shared.path("local"), shared.path("photos"));
  photos = await shared.open();
});
afterAll(() => storage?.remove());

test("a bucket gives the catalog that the same files on disk give", async () => {
  const run = await shared.kith(["index", `${ROOT}/`, "--json"]);
  expect(run.lines()).toMatchObject([{ added: FILES }]);
  expect(run.stderr).not.toMatch(/warning/i);
  expect(catalogOf(shared.catalog, ROOT)).toEqual(onDisk);
});

test("so it does through workers, and one with a wrong secret is stopped", async () => {
  const [space, valkey] = [workspace(), await startValkey()];
  onTestFinished(valkey.remove);
  const env = { KITH_QUEUE: valkey.url };
  const run = launch(space, ["index", ROOT], env);
  const wrong = launch(space, ["worker"], { ...env, AWS_SECRET_ACCESS_KEY: "wrong" });
  expect(await wrong.status).toBe(1);
  expect(wrong.stderr).toMatch(/refused the credentials for the bucket archive/);
  launch(space, ["worker", "--cores", "1"], env);
  expect(await run.status, run.stderr).toBe(0);
  expect(catalogOf(space.catalog, ROOT)).toEqual(onDisk);
});

test("the other verbs take its pictures, and write leaves them alone", async () => {
  const [dog, copy] = [`${ROOT}/shoot 0/0.jpg`, `${ROOT}/a+b 100% #1?/copy é&<.jpg`];
  expect(await photos.show({ paths: [dog] })).toMatchObject([{ file: dog, state: "online" }]);
  expect(await photos.search({ text: "a cat", limit: 1 })).toMatchObject([{ file: `${ROOT}/shoot 2/2.jpg` }]);
  const similar = await photos.search({ like: [dog], under: `${ROOT}/shoot 1/` });
  expect(similar.map(({ file }) => file).sort()).toEqual([1, 4, 7].map((i) => `${ROOT}/shoot 1/${i}.jpg`));
  const suggested = [];
  for await (const { file } of photos.suggest({ paths: [`${ROOT}/shoot 2`] })) suggested.push(file);
  expect(suggested).toEqual([2, 5].map((i) => `${ROOT}/shoot 2/${i}.jpg`));
  const groups = await photos.duplicates();
  expect(groups.map(({ files }) => files.toSorted())).toContainEqual([copy, `${ROOT}/shoot 0/3.jpg`]);

  const [shape] = await photos.shapes([copy]);
  for (const preview of [await photos.preview({ id: shape?.id }), await photos.preview({ file: copy })])
    expect(await sharp(preview.jpeg).metadata()).toMatchObject({ width: shape?.width, height: shape?.height });

  await photos.accept({ paths: [dog], keyword: ["puppy"] });
  expect(await photos.write({ paths: [dog] })).toMatchObject({
    skipped: [{ file: dog, reason: expect.stringMatching(/in a bucket.*export/) }],
  });
  expect((await photos.status()).unwritten).toBe(1);
  expect((await photos.export({ paths: [dog], format: "csv" })).text).toContain("puppy");
});

test("over HTTP, no request leads to a queue, or to a bucket's folder that the catalog lacks", async () => {
  const server = await serve(photos, { port: 0 });
  onTestFinished(() => server.close());
  const post = (verb: string, options: object) =>
    fetch(`${server.url}api/${verb}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(options),
    }).then(({ status }) => status);
  const outside = `${ROOT}-old/1.jpg`;
  for (const folder of [`${ROOT}-old`, `${ROOT}/../my photos-old`, "S3://archive"])
    expect(await post("index", { folders: [folder] })).toBe(403);
  expect(await post("index", { queue: `redis://127.0.0.1:${await freePort()}` })).toBe(400);
  expect(await post("search", { like: [outside] })).toBe(404);
  expect(await post("suggest", { paths: [outside] })).toBe(404);
  await expect(photos.preview({ file: outside })).rejects.toThrow(/isn't in the catalog/);
});

test("a watch finds what was edited, moved, added and deleted, and reads nothing else", async () => {
  const [stop, reports] = [new AbortController(), []];
  const watching = photos.index({ watch: true, signal: stop.signal, onIndexed: (report) => reports.push(report) });
  await until("the first pass", () => reports.length > 0);
  // The broken sidecar is tried again each time.
  expect(reports[0]).toMatchObject({ added: 0, changed: 1, unchanged: FILES - 1 });
  await storage.put(`${ROOT}/shoot 1/1.xmp`, xmpPacket({ "lr:hierarchicalSubject": ["Things|collie"] }));
  await storage.put(`${ROOT}/kept/dog.jpg`, files["shoot 0/0.jpg"]);
  await storage.put(`${ROOT}/new.jpg`, await drawing("pizza").jpeg().toBuffer());
  for (const name of ["shoot 0/0.jpg", "shoot 1/7.jpg", "raw/1.nef"]) await storage.delete(`${ROOT}/${name}`);
  await until("the second", () => reports.length > 1);
  stop.abort();
  await watching;
  expect(reports[1]).toMatchObject({ added: 1, changed: 1, moved: 1, missing: 2, unchanged: FILES - 4 });
  const shown = await photos.show({ paths: [`${ROOT}/kept`, `${ROOT}/shoot 1/1.jpg`] });
  expect(shown.map(({ keywords }) => keywords.at(-1)?.keyword)).toEqual(["puppy", "collie"]);
});

test("storage that can't be used is a clear error that holds no credentials, and nothing goes missing", async () => {
  const before = catalogOf(shared.catalog, ROOT);
  const nowhere = `http://127.0.0.1:${await freePort()}`;
  const cases: [string, object, RegExp][] = [
    [ROOT, { AWS_ENDPOINT_URL_S3: nowhere }, /can't be reached \(ECONNREFUSED\)/],
    [ROOT, { AWS_SECRET_ACCESS_KEY: "wrong-secret" }, /refused the credentials/],
    ["s3://archive/new", { AWS_ACCESS_KEY_ID: "WRONGACCESSKEY" }, /refused the credentials/],
    ["s3://absent", {}, /bucket absent doesn't exist/],
    ["s3://archive/my", {}, /nothing under s3:\/\/archive\/my\//],
  ];
  for (const [folder, env, message] of cases) {
    const { status, stderr } = await shared.kith(["index", folder], { env });
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
    expect(stderr).not.toMatch(/-secret|ACCESSKEY/);
  }
  expect(catalogOf(shared.catalog, ROOT)).toEqual(before);
  expect((await photos.status()).folders).toMatchObject([{ path: ROOT, state: "online" }]);
  expect(readFileSync(`${shared.catalog}/catalog.sqlite`, "latin1")).not.toMatch(/-secret|ACCESSKEY/);
});

test("a folder of more than one page is listed whole, with sidecars from other pages", async () => {
  const names = Array.from({ length: 505 }, (_, i) => `s3://archive/large/${i}`);
  const keys = [...names.flatMap((name) => [`${name}.jpg`, `${name}.xmp`]), "s3://archive/large/0.a"];
  await pLimit(8).map(keys, (key) => storage.put(key, ""));
  const found = [];
  for await (const { pictures } of walk("s3://archive/large")) found.push(...pictures);
  expect(found.map(({ path, sidecars }) => [path, sidecars[0]?.path]).sort()).toEqual(
    names.map((name) => [`${name}.jpg`, `${name}.xmp`]).sort(),
  );
});

test.each(RAW_FORMATS)("a %s file that is fetched in pieces reads as it does on disk", async (format) => {
  const noise = { width: 1100, height: 900, channels: 3, noise: { type: "gaussian", mean: 128, sigma: 60 } } as const;
  const preview = await sharp({ create: { ...noise, background: "grey" } })
    .jpeg({ quality: 95 })
    .toBuffer();
  const bytes = await rawFile(format, preview, 6, 2_000_000);
  await storage.put(`s3://archive/raws/1.${format}`, bytes);
  const [there, here] = [
    await openPicture(`s3://archive/raws/1.${format}`),
    await openPicture(shared.write(`1.${format}`, bytes)),
  ];
  expect([there.hash, there.width, there.warnings]).toEqual([here.hash, 900, []]);
  expect(Buffer.compare(await there.pixels(), await here.pixels())).toBe(0);
});
