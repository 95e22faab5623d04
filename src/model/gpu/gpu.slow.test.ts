import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { afterEach, beforeAll, describe, expect, it, onTestFinished, vi } from "vitest";
import { drawing, workspace } from "../../../test/workspace.ts";
import { openPicture } from "../../files/picture.ts";
import { packageFile } from "../../package-file.ts";
import { dot, normalised } from "../../vectors/vector.ts";
import { graphFile, locateModel, modelFingerprint } from "../location.ts";
import { Graph } from "../network/graph.ts";
import { PictureEncoder } from "../picture-encoder.ts";
import { TowerBuilder } from "../prepare.ts";
import { PICTURE_SIDE } from "../shape.ts";
import { Gpu } from "./gpu.ts";
import { gpuIfBetter } from "./trial.ts";
import { readVerdict, verdictFile } from "./verdict.ts";

vi.mock("./verdict.ts", async (original) => ({ ...(await original()), gpuSigns: () => ["a GPU"] }));

// Debian's Chromium brings SwiftShader, a Vulkan driver that runs on the processor, and a loader for it.
const DRIVER = { VK_ICD_FILENAMES: "/usr/lib/chromium/vk_swiftshader_icd.json", LD_LIBRARY_PATH: "/usr/lib/chromium" };
Object.assign(process.env, DRIVER);

const [shared, recipe] = [locateModel({ device: "cpu" }), modelFingerprint()];
const build = { tower: "picture", forGpu: true };
const black = new Uint8Array(PICTURE_SIDE ** 2 * 3);
let cat;
let onProcessor;

beforeAll(async () => {
  cat = await (await openPicture(packageFile("test/fixtures/photos/cat.jpg"))).pixels();
  const [ofCat, ofBlack] = await (await PictureEncoder.start(shared, recipe, 1)).embed([cat, black]);
  onProcessor = { cat: ofCat, black: ofBlack };
});
afterEach(() => vi.restoreAllMocks());

function gpuProcesses() {
  const { stdout } = spawnSync("pgrep", ["-P", `${process.pid}`, "-f", "gpu-process"], { encoding: "utf8" });
  return stdout.split("\n").filter(Boolean).map(Number);
}
afterEach(() => {
  for (const pid of gpuProcesses()) process.kill(pid, "SIGKILL");
});

/**
 * The real tower takes the software driver a minute a picture. This cache has a quick one in its place, which gives
 * `vector` for every picture but a black one, NaN for that, and an error for a batch larger than `batch`.
 */
function cacheWithStandIn(vector, device, batch = -1) {
  const space = workspace();
  const location = locateModel({ models: space.path("models"), device });
  mkdirSync(location.cache, { recursive: true });
  for (const name of readdirSync(shared.cache).filter((name) => !/-gpu|-device|\.lock$/.test(name)))
    symlinkSync(join(shared.cache, name), join(location.cache, name));
  const graph = new Graph();
  const pixels = graph.toFloat(graph.input("input", "Uint8Array", [batch, PICTURE_SIDE, PICTURE_SIDE, 3]));
  const brightest = graph.op("ReduceMax", [graph.reshape(pixels, -1, black.length), graph.integers(1)]);
  const factor = graph.op("Sqrt", [graph.op("Sub", [brightest, graph.scalar(1)])]);
  graph.output("vector", graph.op("Mul", [factor, graph.constant(vector)]));
  writeFileSync(graphFile(location, build), graph.serialise());
  return { ...space, location };
}

/** Close enough to pass for the cat's vector, and far enough to show that it came from the stand-in. */
const marked = () => onProcessor.cat.map((value, i) => value + 0.1 * onProcessor.black[i]);
const cameFromGpu = ([vector]) => dot(vector, onProcessor.cat) < 0.9999;

describe("the real tower", () => {
  beforeAll(() => new TowerBuilder(shared).prepare(build));

  it("has no operator that WebGPU leaves to the processor", () => {
    const script = `require("onnxruntime-node").InferenceSession.create(process.argv[1], {
      executionProviders: ["webgpu"], extra: { session: { disable_cpu_ep_fallback: "1" } } })`;
    const env = { ...process.env, ORT_DISABLE_TELEMETRY: "1" };
    const { stderr, status } = spawnSync(process.execPath, ["--eval", script, graphFile(shared, build)], { env });
    expect(status, `${stderr}`).toBe(0);
  });

  it("gives the processor's vector through WebGPU", async () => {
    const gpu = await Gpu.open(true);
    await gpu.load(shared, recipe);
    expect(dot((await gpu.embed([cat])).vectors[0], onProcessor.cat)).toBeGreaterThan(0.98);
  });
});

describe("a GPU that fails in mid-run", () => {
  const signal = (name) => process.kill(gpuProcesses()[0], name);
  const faults = {
    "it gave wrong numbers": (encoder) => encoder.embed([black]),
    "invalid dimensions": (encoder) => encoder.embed([black, cat]),
    "its driver crashed"(encoder) {
      signal("SIGKILL");
      return encoder.embed([black]);
    },
    "it stopped answering"(encoder) {
      signal("SIGSTOP");
      vi.useFakeTimers({ toFake: ["setTimeout"] });
      const vectors = encoder.embed([black]);
      vi.runAllTimers().useRealTimers();
      return vectors;
    },
  };

  it.each(Object.keys(faults))("hands that batch and the rest to the processor: %s", async (fault) => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    const encoder = await PictureEncoder.start(cacheWithStandIn(marked(), "gpu", 1).location, recipe, 1);
    expect(cameFromGpu(await encoder.embed([cat]))).toBe(true);
    expect(dot((await faults[fault](encoder))[0], onProcessor.black)).toBeCloseTo(1, 4);
    expect(cameFromGpu(await encoder.embed([cat]))).toBe(false);
    expect(warn.mock.calls).toEqual([[expect.stringContaining(fault)]]);
    expect(gpuProcesses()).toEqual([]);
  });

  it("costs kith index no picture, and leaves no wrong vector", async () => {
    const { write, path, kith } = cacheWithStandIn(onProcessor.cat);
    for (const thing of ["dog", "car", "apple"]) write(`a/${thing}.png`, await drawing(thing).png().toBuffer());
    const index = async (device) => {
      const args = ["index", "a", "--device", device, "--catalog", device, "--json"];
      const { stderr, lines } = await kith(args, { env: { KITH_MODELS: path("models") } });
      const database = new Database(path(device, "catalog.sqlite"));
      onTestFinished(() => database.close());
      const sql = "SELECT data FROM vectors JOIN files USING (content) ORDER BY name";
      return { stderr, report: lines()[0], vectors: database.prepare(sql).pluck().all() };
    };
    const [gpu, cpu] = [await index("gpu"), await index("cpu")];
    expect(gpu.stderr).toContain("the processor takes over");
    expect(gpu.report).toMatchObject({ added: 3, skipped: [] });
    for (const [i, bytes] of cpu.vectors.entries()) {
      const [a, b] = [bytes, gpu.vectors[i]].map((data) => normalised(new Int8Array(data)));
      expect(dot(a, b)).toBeCloseTo(1, 3);
    }
  });
});

describe("auto", () => {
  const sample = () => ({ pictures: [cat], vectors: [onProcessor.cat] });
  const passProbe = () => vi.spyOn(Gpu.prototype, "timeProduct").mockResolvedValue(1);

  it("turns a software driver down without loading the tower, and doesn't ask again", async () => {
    const { location } = cacheWithStandIn(marked(), "auto");
    const [open, load] = [vi.spyOn(Gpu, "open"), vi.spyOn(Gpu.prototype, "load")];
    for (const _ of [1, 2]) expect(await gpuIfBetter(location, recipe, sample(), Infinity)).toBeUndefined();
    expect([open.mock.calls.length, load.mock.calls.length]).toEqual([1, 0]);
  });

  it.each([
    ["slower", marked, 0],
    ["wrong", () => onProcessor.black, Infinity],
  ])("turns down a GPU that is %s", async (_, vector, pace) => {
    const { location } = cacheWithStandIn(vector(), "auto");
    passProbe();
    expect(await gpuIfBetter(location, recipe, sample(), pace)).toBeUndefined();
    expect(readVerdict(verdictFile(location))).toBe("cpu");
    expect(gpuProcesses()).toEqual([]);
  });

  it("takes one that is right and faster, but only once there is enough to do", async () => {
    const { location } = cacheWithStandIn(marked(), "auto");
    const probe = passProbe();
    expect(await gpuIfBetter(location, recipe, sample(), Infinity)).toBeDefined();
    probe.mockClear();
    const open = vi.spyOn(Gpu, "open");
    const encoder = await PictureEncoder.start(location, recipe, 1);
    await encoder.embed(Array(47).fill(cat));
    expect(open).not.toHaveBeenCalled();
    await vi.waitUntil(async () => cameFromGpu(await encoder.embed([cat])), { timeout: 120_000, interval: 500 });
    expect(probe).not.toHaveBeenCalled();
  });
});
