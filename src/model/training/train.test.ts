import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { classifying, cosine, drawing, objective, pictureParameters } from "../../../test/training.ts";
import { encode, pictureInput } from "../encoders.ts";
import { loadTower, sumsSaturate } from "../load.ts";
import { locateModel } from "../location.ts";
import { startSession } from "../runtime.ts";
import { Cut } from "./cut.ts";
import { FeatureCache } from "./feature-cache.ts";
import { Diverged, train } from "./train.ts";
import { RoundedLayers, TrainableLayers } from "./trainable-layers.ts";
import { tunedParameters, tunedTail, tunedTower } from "./tuned-tower.ts";

const folder = mkdtempSync(join(tmpdir(), "kith-train-"));
const cut = new Cut(1);
let pixels, vectors, training, trained;
const notes = [];

beforeAll(async () => {
  // A dog, a car, a cat and a bus, in classes that go against their looks. The fifth picture can't be read.
  pixels = await Promise.all(["1F415", "1F697", "1F408", "1F68C"].map(drawing));
  vectors = await encode(await loadTower(locateModel(), "picture", 1), pictureInput(Buffer.concat(pixels)));
  const machine = { threads: 1, sumsSaturate: await sumsSaturate(locateModel()) };
  const [published, cache] = [await pictureParameters(), new FeatureCache(join(folder, "features"), cut)];
  await cache.fill([...pixels, undefined], published, machine);
  const examples = [0, 0, 1, 1, 1].map((label, i) => ({ label, vector: vectors[i % 4] }));
  const checkpoint = join(folder, "unused");
  training = { published, cache, machine, examples, checkpoint, batchSize: 3, epochs: 2, rate: 1e-4 };
  trained = await train({ ...training, onProgress: (progress) => notes.push(progress) });
});
afterAll(() => rmSync(folder, { recursive: true }));

test("reports each step with its loss, and leaves out unreadable pictures", () => {
  expect(notes.map(({ done, total }) => `${done}/${total}`)).toEqual(["3/8", "4/8", "7/8", "8/8"]);
  expect(notes.at(-1).note).toMatch(/^epoch 2 of 2, loss \d+\.\d\d$/);
});

test("a run that is stopped carries on to the same weights", async () => {
  const resumable = { ...training, checkpoint: join(folder, "checkpoint") };
  const stop = () => {
    throw new Error("stopped");
  };
  await expect(train({ ...resumable, checkpointSeconds: 0, onProgress: stop })).rejects.toThrow("stopped");
  const steps = [];
  const { trainables, loss } = await train({ ...resumable, onProgress: ({ done }) => steps.push(done) });
  expect([steps, loss]).toEqual([[4, 7, 8], trained.loss]);
  const changed = trainables.filter(({ values }, t) => values.some((v, i) => v !== trained.trainables[t].values[i]));
  expect(changed.map(({ name }) => name)).toEqual([]);
});

test.each([{ rate: 1e30 }, { rate: 1, batchSize: 4, epochs: 1 }])("%o is stopped as diverging", async (schedule) => {
  await expect(train({ ...training, ...schedule })).rejects.toThrow(Diverged);
});

test("the tuned tower draws each class together, and gives the same from pixels", async () => {
  const tuned = tunedParameters(trained.trainables);
  const start = (graph) => startSession(graph.serialise(), 1, training.machine.sumsSaturate);
  const cached = await encode(await start(tunedTail(cut, tuned)), training.cache.read([0, 1, 2, 3]));
  const margin = (v) => cosine(v[0], v[1]) + cosine(v[2], v[3]) - cosine(v[0], v[2]) - cosine(v[1], v[3]);
  expect(margin(cached)).toBeGreaterThan(margin(vectors) + 0.02);

  const tower = await start(tunedTower(cut, training.published, tuned));
  const [fromPixels] = await encode(tower, pictureInput(pixels[2]), "tuned");
  expect(cosine(fromPixels, cached[2])).toBeCloseTo(1, 6);
});

test("8-bit products keep the direction of every gradient, in the signed and the unsigned form", async () => {
  const [parameters, input] = [await classifying(), training.cache.read([0, 1])];
  const exact = await (await objective(new TrainableLayers(parameters), cut, input, [0, 1])).run();
  for (const unsigned of new Set([true, training.machine.sumsSaturate])) {
    const layers = new RoundedLayers(parameters, unsigned);
    const rounded = await (await objective(layers, cut, input, [0, 1])).run();
    for (const { name } of layers.trainables.filter(({ name }) => !/(key|pool.scores).bias/.test(name))) {
      expect(cosine(exact.gradient(name), rounded.gradient(name)), name).toBeGreaterThan(0.98);
    }
  }
});

test("a cache that ends in a torn or unwritten record keeps the whole ones", () => {
  appendFileSync(join(folder, "features"), new Uint8Array(cut.featureBytes * 1.5));
  const cache = new FeatureCache(join(folder, "features"), cut);
  expect([cache.length, cache.has(3), cache.has(4)]).toEqual([5, true, false]);
  expect(Buffer.from(cache.read([3]).data.buffer).equals(Buffer.from(training.cache.read([3]).data.buffer))).toBe(true);
  cache.close();
});
