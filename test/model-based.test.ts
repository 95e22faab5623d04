// Random sequences of what people and other apps do, held against a model that knows nothing of Kith's tables.
// For a longer run, give a multiple and a seed: KITH_FUZZ=20 KITH_FUZZ_SEED=2 npx vitest run test/model-based
import { existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, it, onTestFinished } from "vitest";
import { Context } from "../src/collection/context.ts";
import { indexFolders } from "../src/collection/indexing/folders.ts";
import { job as undoJob } from "../src/collection/writing/undo-job.ts";
import { job as writeJob } from "../src/collection/writing/write-job.ts";
import type { Collection } from "../src/index.ts";
import { locateModel } from "../src/model/location.ts";
import { jpegWith, subject, unique } from "./deciding.ts";
import { withXmp } from "./pictures.ts";
import { workspace } from "./workspace.ts";

const { KITH_FUZZ = 1, KITH_FUZZ_SEED = 1 } = process.env;
const WORDS = ["dusk", "heron", "reed"];

/** One keyword of one picture. */
class Slot {
  /** Whether the files have it, and whether they would have it without Kith. */
  inFiles: boolean;
  outside: boolean;
  /** The decisions that stand, oldest first. */
  decisions: { id: number; wanted: boolean }[] = [];

  constructor(has: boolean) {
    this.inFiles = this.outside = has;
  }

  get shown(): boolean {
    return this.decisions.at(-1)?.wanted ?? this.outside;
  }
}

interface Picture {
  id: number;
  /** Absent while it is deleted. */
  name?: string;
  slots: Record<string, Slot>;
}

interface Model {
  pictures: Picture[];
  /** The steps that stand, oldest first. A write has the keywords that it put in or took out. */
  steps: { id: number; changed?: [Picture, Slot, before: boolean][] }[];
}

/** The jobs run in this process, and the model stays loaded from one step to the next. */
class Real {
  readonly folder: string;
  readonly photos: Collection;
  readonly context: Context;
  readonly images = new Map<number, Buffer>();
  #names = 0;

  constructor(folder: string, photos: Collection, context: Context) {
    [this.folder, this.photos, this.context] = [folder, photos, context];
  }

  path = ({ name }: Picture) => join(this.folder, name);
  /** Hidden folders aren't indexed. */
  binned = ({ id }: Picture) => join(this.folder, `.bin/${id}.jpg`);
  newName = (subfolder: number) => `${subfolder}/${this.#names++}.jpg`;

  index() {
    const tally = { added: 0, changed: 0, moved: 0, unchanged: 0, missing: 0, skipped: [] };
    return indexFolders(this.context, [dirname(this.folder)], tally, () => {}).then(() => tally);
  }

  /** New image data. The capture time shows which picture it is a version of. */
  async paint(picture: Picture, words: string[]) {
    const taken = `2024:05:06 07:${String(picture.id).padStart(2, "0")}:00`;
    const jpeg = unique().withExif({ IFD2: { DateTimeOriginal: taken } });
    this.images.set(picture.id, await jpeg.jpeg().toBuffer());
    this.embed(picture, words);
  }

  embed(picture: Picture, words: string[]) {
    mkdirSync(dirname(this.path(picture)), { recursive: true });
    writeFileSync(this.path(picture), withXmp(this.images.get(picture.id), subject(...words)));
  }

  /** What another app reads: the sidecar's list, or else the picture's. */
  wordsIn(picture: Picture, sidecar = existsSync(`${this.path(picture)}.xmp`)): string[] {
    const text = readFileSync(this.path(picture) + (sidecar ? ".xmp" : ""), "latin1");
    const list = /<dc:subject>.*?<\/dc:subject>/s.exec(text)?.[0] ?? "";
    return WORDS.filter((word) => list.includes(`>${word}<`));
  }

  move(from: string, to: string) {
    mkdirSync(dirname(to), { recursive: true });
    for (const end of ["", ".xmp"]) if (existsSync(from + end)) renameSync(from + end, to + end);
  }
}

const present = ({ pictures }: Model) => pictures.filter(({ name }) => name);
const wordsWhere = ({ slots }: Picture, key: "shown" | "inFiles") => WORDS.filter((word) => slots[word][key]);
const pick = <Item>(items: Item[], choice: number) => items[choice % items.length];

async function add(model: Model, real: Real, embedded: string[], inSidecar: string[] | null) {
  const slots = Object.fromEntries(WORDS.map((word) => [word, new Slot((inSidecar ?? embedded).includes(word))]));
  const picture = { id: model.pictures.length, name: real.newName(0), slots };
  model.pictures.push(picture);
  await real.paint(picture, embedded);
  if (inSidecar) writeFileSync(`${real.path(picture)}.xmp`, subject(...inSidecar));
  expect(await real.index()).toMatchObject({ added: 1, missing: 0, skipped: [] });
}

/** Each takes the model and the real thing one step on. Numbers choose among the pictures, or among the steps. */
const STEPS = {
  add,

  async retouch(model: Model, real: Real, choice: number) {
    const picture = pick(present(model), choice);
    await real.paint(picture, real.wordsIn(picture, false));
    expect(await real.index()).toMatchObject({ added: 0, changed: 1, missing: 0 });
  },

  /** Another app adds or removes a keyword. That is the last word on it. */
  async edit(model: Model, real: Real, choice: number, word: string) {
    const picture = pick(present(model), choice);
    const slot = picture.slots[word];
    if (slot.inFiles === slot.shown) slot.decisions = [];
    slot.inFiles = slot.outside = !slot.inFiles;
    const [sidecar, words] = [`${real.path(picture)}.xmp`, wordsWhere(picture, "inFiles")];
    if (existsSync(sidecar)) writeFileSync(sidecar, subject(...words));
    else real.embed(picture, words);
    expect(await real.index()).toMatchObject({ added: 0, changed: 1, missing: 0 });
  },

  async move(model: Model, real: Real, choice: number, subfolder: number) {
    const picture = pick(present(model), choice);
    const from = real.path(picture);
    picture.name = real.newName(subfolder);
    real.move(from, real.path(picture));
    expect(await real.index()).toMatchObject({ added: 0, moved: 1, missing: 0 });
  },

  /** Deletes a picture, or brings a deleted one back. The first stays, so that there is always one to choose. */
  async bin(model: Model, real: Real, choice: number) {
    const picture = pick(model.pictures.slice(1), choice);
    const from = picture.name ? real.path(picture) : real.binned(picture);
    picture.name = picture.name ? undefined : real.newName(0);
    real.move(from, picture.name ? real.path(picture) : real.binned(picture));
    expect(await real.index()).toMatchObject({ missing: picture.name ? 0 : 1 });
  },

  async decide(model: Model, real: Real, choices: number[], word: string, wanted: boolean) {
    const pictures = [...new Set(choices.map((choice) => pick(present(model), choice)))];
    const slots = pictures.map(({ slots }) => slots[word]).filter((slot) => slot.decisions.at(-1)?.wanted !== wanted);
    const options = { paths: pictures.map(real.path), keyword: [word] };
    const { id, decisions } = await real.photos[wanted ? "accept" : "reject"](options);
    expect(decisions).toBe(slots.length);
    for (const slot of slots) slot.decisions.push({ id, wanted });
    if (id) model.steps.push({ id });
  },

  async write(model: Model, real: Real, embed: boolean) {
    const { id, ...report } = await writeJob(real.context, { embed }, () => {});
    expect(report).toMatchObject({ skipped: [], unwritten: 0 });
    const changed = [];
    for (const picture of present(model)) {
      for (const slot of Object.values(picture.slots).filter(({ inFiles, shown }) => inFiles !== shown)) {
        changed.push([picture, slot, slot.inFiles]);
        slot.inFiles = slot.shown;
      }
    }
    if (id) model.steps.push({ id, changed });
  },

  /** The last step, or one of the decisions before it. */
  async undo(model: Model, real: Real, choice: number) {
    const step = pick(model.steps.filter((one) => !one.changed || one === model.steps.at(-1)).reverse(), choice);
    if (!step) return;
    model.steps.splice(model.steps.indexOf(step), 1);
    const skipped = step.changed
      ? await undoJob(real.context, step.id, () => {})
      : (await real.photos.undo({ id: step.id })).skipped;
    expect(skipped).toEqual([]);
    for (const slot of model.pictures.flatMap(({ slots }) => Object.values(slots))) {
      slot.decisions = slot.decisions.filter(({ id }) => id !== step.id);
    }
    for (const [picture, slot, before] of step.changed ?? []) if (picture.name) slot.inFiles = before;
  },
};

async function compare(model: Model, real: Real) {
  const shown = await real.photos.show({ paths: [real.folder] });
  const byPath = (words: (picture: Picture) => unknown) =>
    Object.fromEntries(present(model).map((picture) => [real.path(picture), words(picture)]));
  const inKith = shown.map(({ file, keywords }) => [file, keywords.map(({ keyword }) => keyword).sort()]);
  expect(Object.fromEntries(inKith), "in Kith").toEqual(byPath((picture) => wordsWhere(picture, "shown")));
  expect(
    byPath((picture) => real.wordsIn(picture)),
    "in the files",
  ).toEqual(byPath((picture) => wordsWhere(picture, "inFiles")));
}

function command(name: keyof typeof STEPS, ...given: fc.Arbitrary<unknown>[]) {
  return fc.tuple(...given).map((values) => ({
    check: () => true,
    async run(model: Model, real: Real) {
      await STEPS[name](model, real, ...values);
      await compare(model, real);
    },
    toString: () => `${name}(${JSON.stringify(values).slice(1, -1)})`,
  }));
}

const [choice, word, words] = [fc.nat(5), fc.constantFrom(...WORDS), fc.subarray(WORDS)];
const decide = command("decide", fc.array(choice, { minLength: 1, maxLength: 2 }), word, fc.boolean());
const [write, undo] = [
  command("write", fc.constantFrom(false, false, false, true)),
  command("undo", fc.constantFrom(0, 0, 0, 1, 2)),
];
const COMMANDS = [
  ...[command("add", words, fc.option(words)), command("retouch", choice), command("edit", choice, word)],
  ...[command("move", choice, fc.nat(1)), command("bin", choice), decide, decide, decide, write, write, undo, undo],
];

it("ends as a simple model predicts, after any sequence of steps", { timeout: 3_600_000 }, async () => {
  const { path, catalog, open, write } = workspace();
  const photos = await open();
  const context = new Context({ catalog, model: locateModel() });
  onTestFinished(() => context.close());
  // An empty folder would count as offline.
  write("photos/anchor.jpg", await jpegWith());
  let runs = 0;
  const property = fc.asyncProperty(fc.commands(COMMANDS, { maxCommands: 40, size: "max" }), async (commands) => {
    const [model, real] = [{ pictures: [], steps: [] }, new Real(path(`photos/${runs++}`), photos, context)];
    try {
      await real.index();
      await add(model, real, ["heron"], null);
      await add(model, real, ["reed"], ["dusk"]);
      await fc.asyncModelRun(() => ({ model, real }), commands);
      await STEPS.write(model, real, false);
      expect(await real.index()).toMatchObject({ unchanged: present(model).length + 1 });
      await compare(model, real);
    } finally {
      rmSync(real.folder, { recursive: true });
      await real.index();
    }
  });
  await fc.assert(property, { seed: Number(KITH_FUZZ_SEED), numRuns: 4 * Number(KITH_FUZZ) });
});
