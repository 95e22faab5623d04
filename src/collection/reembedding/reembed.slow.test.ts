import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { Readable } from "node:stream";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { pictureMaker } from "../../../test/archive.ts";
import { answersOf, unpackFixture } from "../../../test/catalog-fixture.ts";
import { writeNpy } from "../../../test/npy.ts";
import { cosine } from "../../../test/training.ts";
import { writeArchive } from "../../../test/tuning.ts";
import { DRAWINGS, drawing, workspace } from "../../../test/workspace.ts";
import { indexFolder } from "../../catalog/approximate/index-file.ts";
import { Catalog } from "../../catalog/catalog.ts";
import { fileAt } from "../../catalog/files.ts";
import { contentVector, spaceOf } from "../../catalog/vectors.ts";
import { locateModel, modelFingerprint } from "../../model/location.ts";
import { Context } from "../context.ts";
import { runJob } from "../job.ts";
import { readSubject } from "../reading/subjects.ts";
import { readTunings, storeTunings } from "../tuning/tunings.ts";
import { currentSpace } from "./generations.ts";

const RELEASED = "438c3e574459";
const READING = "Reading pictures with the new model";

async function draw({ write }, folder, size) {
  for (const thing of Object.keys(DRAWINGS))
    write(`${folder}/${thing}.png`, await drawing(thing, size).png().toBuffer());
}

/** A catalog on the released recipe, with what the released Kith would have indexed. */
async function releasedCatalog({ catalog }, request) {
  const database = new Catalog(catalog);
  onTestFinished(() => database.close());
  spaceOf(database, "original", RELEASED);
  const context = new Context({ catalog, model: locateModel() });
  await runJob(context, "indexing/index-job", { folders: [], ...request }, {});
  await context.close();
  return database;
}

// Each test goes on from the one before.
describe("a catalog that the released Kith made", () => {
  const folder = workspace(afterAll);
  const { path, open, kith, write } = folder;
  let photos, database, imported;

  const vectorOf = (file) => contentVector(database, fileAt(database, path(file)).content, currentSpace(database));
  const vectorsByGeneration = () =>
    Object.fromEntries(
      database
        .statement("SELECT generation, count(*) FROM vectors JOIN spaces ON spaces.id = space GROUP BY space")
        .raw()
        .all(),
    );
  const importedVectors = () =>
    database.column(
      "SELECT data FROM files JOIN vectors USING (content) WHERE state = 'imported' AND space = ? ORDER BY files.id",
      currentSpace(database).id,
    );

  async function expectToWork() {
    const [[byText], [byExample], [value], themes] = await Promise.all([
      photos.search({ text: "a green triangle", under: path("photos") }),
      photos.search({ like: [path("outside.png")] }),
      Readable.from(photos.suggest({ paths: [path("photos/new/black.nef")], minConfidence: 0, limit: 5 })).toArray(),
      photos.themes(),
    ]);
    expect([byText.file, byExample.file]).toEqual([path("photos/triangles/green.jpg"), path("more/owl.png")]);
    expect(value.suggestions.map(({ keyword }) => keyword)).toContain("square");
    expect(themes).not.toEqual([]);
  }

  beforeAll(async () => {
    unpackFixture(1, path());
    write("outside.png", await drawing("owl", 150).png().toBuffer());
    photos = await open();
    database = new Catalog(folder.catalog);
    imported = importedVectors();
    return () => database.close();
  });

  test("stays on its recipe, which still gives the vectors that it has", async () => {
    const { model, outdated, reembedding } = await photos.status();
    expect({ model, outdated }).toEqual({ model: RELEASED, outdated: 0 });
    expect(reembedding).toMatchObject({ model: modelFingerprint(), done: 0, offline: 0 });
    expect((await kith(["status"])).stdout).toContain(`a newer one has read 0 of ${reembedding.total} files`);
    const context = new Context({ catalog: path("empty"), model: locateModel() });
    const [file, released] = ["photos/circles/red.jpg", spaceOf(context.catalog, "original", RELEASED)];
    const { vectors } = await readSubject(context, path(file), [released]).finally(() => context.close());
    expect(cosine(vectors[0], vectorOf(file))).toBeGreaterThan(0.999);
  });

  test("takes new pictures, and goes on after a kill from all that it had reported", async () => {
    await draw(folder, "more", 100);
    await draw(folder, "drive", 90);
    rmSync(path("drive/owl.png"));
    const stop = new AbortController();
    let reported = 0;
    const onProgress = ({ stage, done }) => {
      if (stage !== READING) return;
      reported = done;
      stop.abort();
    };
    const folders = ["photos", "more", "drive"].map((name) => path(name));
    await expect(photos.index({ folders, onProgress, signal: stop.signal })).rejects.toThrow("Stopped");
    const { model, reembedding } = await photos.status();
    expect(model).toBe(RELEASED);
    expect(reembedding.done).toBeGreaterThanOrEqual(reported);
    expect(reembedding.done).toBeLessThan(reembedding.total);
    await expectToWork();
  });

  test("waits for a drive that is away, and for nothing that was deleted", async () => {
    await photos.accept({ paths: [path("more/bus.png")], keyword: ["keeper"] });
    rmSync(path("more/bus.png"));
    renameSync(path("drive"), path("away"));
    await photos.index();
    const { model, reembedding } = await photos.status();
    expect(model).toBe(RELEASED);
    expect(reembedding.offline).toBeGreaterThan(0);
    expect(reembedding).toMatchObject({ done: reembedding.total - reembedding.offline });
    expect(reembedding.waitsFor).toContain(path("drive"));
    await expectToWork();
    renameSync(path("away"), path("drive"));
  });

  test("switches under a collection that is in use, with every decision kept", async () => {
    const texts = () => database.column("SELECT hash FROM text_vectors");
    const [before, textsBefore] = [await answersOf(photos, path()), texts()];
    const suggesting = photos.suggest({ paths: [path("imported"), path("more")], minConfidence: 0 });
    const suggestions = [(await suggesting.next()).value];

    let run;
    kith(["index"]).then((ended) => {
      run = ended;
    });
    while (!run) await expectToWork();
    expect(run.status).toBe(0);
    const { pictures, keywords, history } = before;
    expect(await answersOf(photos, path())).toMatchObject({ pictures, keywords, history });
    expect(await photos.status()).toMatchObject({ model: modelFingerprint(), outdated: 0, reembedding: undefined });
    expect(texts()).toEqual(expect.arrayContaining(textsBefore));
    expect(importedVectors()).toEqual(imported);

    // A verb that began before the switch ends on the former vectors.
    for await (const next of suggesting) suggestions.push(next);
    expect(suggestions.filter((one) => one.suggestions.length > 0)).toHaveLength(imported.length + 17);
  });

  test("then holds the vectors of a new catalog, and former ones only for missing files", async () => {
    expect(await photos.index()).toMatchObject({ added: 0, changed: 0 });
    const missing = database.value("SELECT count(*) FROM files WHERE state = 'missing'");
    expect(vectorsByGeneration()[RELEASED]).toBe(missing);
    const context = new Context({ catalog: path("new"), model: locateModel() });
    onTestFinished(() => context.close());
    for (const file of ["photos/circles/red.jpg", "photos/new/black.nef", "more/dog.png", "drive/pizza.png"]) {
      const { vectors } = await readSubject(context, path(file), [context.original]);
      expect(cosine(vectors[0], vectorOf(file))).toBeGreaterThan(0.9995);
    }
    await expectToWork();
  });

  test("doesn't give a missing picture's decisions to another that takes its name", async () => {
    write("more/bus.png", readFileSync(new URL("../../../test/fixtures/photos/cat.jpg", import.meta.url)));
    await photos.index();
    expect(await photos.show({ paths: [path("more/bus.png")] })).toMatchObject([{ keywords: [] }]);
  });
});

test("a watch takes new pictures while it re-embeds, and after the switch", async () => {
  const folder = workspace();
  await draw(folder, "a", 100);
  const database = await releasedCatalog(folder, { folders: [folder.path("a")] });
  const [photos, stop, errors] = [await folder.open(), new AbortController(), []];
  const owl = await drawing("owl", 110).png().toBuffer();
  const onProgress = ({ stage }) => {
    if (stage === READING) folder.write("a/110.png", owl);
  };
  const watching = photos.index({
    watch: true,
    signal: stop.signal,
    onProgress,
    onError: (error) => errors.push(error),
  });
  const until = (expected) =>
    vi.waitFor(async () => expect(await photos.status()).toMatchObject(expected), { timeout: 180_000, interval: 500 });
  await until({ model: modelFingerprint(), pictures: 19, outdated: 0 });
  folder.write("a/120.png", await drawing("owl", 120).png().toBuffer());
  await until({ pictures: 20, outdated: 0 });
  await vi.waitFor(() => expect(database.value("SELECT count(*) FROM vectors")).toBe(20), { timeout: 60_000 });
  expect(await photos.search({ like: [folder.path("a/owl.png")], limit: 2 })).toMatchObject(
    Array(2).fill({ file: expect.stringMatching(/1[12]0.png$/) }),
  );
  stop.abort();
  await watching;
  expect(errors).toEqual([]);
});

test("an adopted fine-tuned network stays, with its vectors", async () => {
  const folder = workspace();
  const table = (await writeArchive(folder))();
  const database = await releasedCatalog(folder, { folders: [folder.path("archive")], table });
  const photos = await folder.open();
  await photos.learn({ fineTune: true, blocks: 1, epochs: 1, batchSize: 8 });
  storeTunings(database, { latest: { ...readTunings(database).latest, won: true } });
  await photos.learn();
  const { space } = readTunings(database).adopted;
  const tuned = () => database.column("SELECT data FROM vectors WHERE space = ? ORDER BY content", space.id);
  const before = tuned();
  await photos.index();
  expect(await photos.status()).toMatchObject({ model: modelFingerprint(), outdated: 0 });
  expect([readTunings(database).adopted.space, tuned()]).toEqual([space, before]);
  const like = [folder.write("owl.png", await drawing("owl", 150).png().toBuffer())];
  expect((await photos.search({ like }))[0].file).toMatch(/\/(5|23).png$/);
});

function importOf({ write, path }, count) {
  const items = pictureMaker().shoots(count / 10, 10);
  const table = write("items.jsonl", items.map(({ file }) => JSON.stringify({ file, keywords: [] })).join("\n"));
  writeNpy(
    path("items.npy"),
    items.map(({ vector }) => vector),
  );
  const finds = async (photos) =>
    expect(await photos.search({ vector: items[3].vector, limit: 1 })).toMatchObject([{ file: path(items[3].file) }]);
  return { request: { table, vectors: path("items.npy") }, finds };
}

test("imported vectors alone change model without being copied", async () => {
  const folder = workspace();
  const { request, finds } = importOf(folder, 10);
  const database = await releasedCatalog(folder, request);
  const [photos, { id }] = [await folder.open(), currentSpace(database)];
  await photos.index();
  expect(currentSpace(database)).toMatchObject({ id, generation: modelFingerprint() });
  await finds(photos);
});

test("a large catalog has its new index file at the switch, and only that one at the end", async () => {
  const folder = workspace();
  const { request, finds } = importOf(folder, 20_000);
  folder.write("a/owl.png", await drawing("owl").png().toBuffer());
  const database = await releasedCatalog(folder, { ...request, folders: [folder.path("a")] });
  const [photos, released] = [await folder.open(), currentSpace(database)];
  const indexFiles = () => readdirSync(indexFolder(database));
  const [before, stop] = [indexFiles(), new AbortController()];
  const onProgress = () => currentSpace(database).id !== released.id && stop.abort();
  await expect(photos.index({ onProgress, signal: stop.signal })).rejects.toThrow("Stopped");
  const atSwitch = indexFiles();
  expect([before.length, atSwitch.length]).toEqual([1, 2]);
  await finds(photos);
  await photos.index();
  expect(indexFiles()).toEqual(atSwitch.filter((name) => name !== before[0]));
  expect(database.value("SELECT count(*) FROM vectors")).toBe(20_001);
  await finds(photos);
});
