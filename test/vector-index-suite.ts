import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, sep } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { addAction, NewAction } from "../src/catalog/actions.ts";
import { Catalog } from "../src/catalog/catalog.ts";
import { storeCodes } from "../src/catalog/codes.ts";
import { edit } from "../src/catalog/edit.ts";
import { filesOf } from "../src/catalog/files.ts";
import type { PictureFilter } from "../src/catalog/filter.ts";
import { findKeyword } from "../src/catalog/keywords.ts";
import { applyMove } from "../src/catalog/renames.ts";
import type { NeighbourOptions, VectorIndex } from "../src/catalog/vector-index.ts";
import { type Space, spaceOf } from "../src/catalog/vectors.ts";
import { giveVerdict } from "../src/catalog/verdicts.ts";
import { builtInConcepts } from "../src/model/concepts.ts";
import { rowOf } from "../src/vectors/matrix.ts";
import { addScaled, dot, meanOf, normalised, quantised } from "../src/vectors/vector.ts";
import { pictureMaker } from "./archive.ts";
import { addPictures, DAY, inArchive, type KnownPicture } from "./indexed-pictures.ts";

interface SuiteOptions {
  /** How many pictures the catalog starts with. */
  count?: number;
  /** The share of the true neighbours that a top-k or threshold query must find. */
  recall?: number;
  /** Runs once the pictures are in the catalog, for an index that is built in a step of its own. */
  prepare?(catalog: Catalog, space: Space): Promise<unknown>;
}

/** Scores may differ from the plain sums by this much, since kernels round the query. */
const ROUNDING = 5e-4;

/** What every `VectorIndex` does. `open` gives one for a space of model-width vectors. The tests run in order. */
export function vectorIndexSuite(
  name: string,
  open: (catalog: Catalog, space: Space) => VectorIndex,
  { count = 700, recall = 1, prepare }: SuiteOptions = {},
) {
  describe(name, () => {
    const { names, vectors } = builtInConcepts();
    const texts = ["dog", "boat", "castle", "snow"].map((word) => rowOf(vectors, names.indexOf(word)));
    const maker = pictureMaker(7);
    const opened: VectorIndex[] = [];
    let [folder, catalog, space, index, pictures, centre] = [] as unknown as [
      string,
      Catalog,
      Space,
      VectorIndex,
      KnownPicture[],
      Float32Array,
    ];
    const indexOf = (one: Space) => opened[opened.push(open(catalog, one)) - 1];

    beforeAll(async () => {
      folder = mkdtempSync(join(tmpdir(), "kith-index-"));
      catalog = new Catalog(folder);
      space = spaceOf(catalog, "original", "test");
      pictures = addPictures(catalog, space, count);
      centre = meanOf(pictures.map(({ vector }) => normalised(vector)));
      await prepare?.(catalog, space);
      index = indexOf(space);
    });
    afterAll(() => {
      for (const one of opened) one.close?.();
      catalog.close();
      rmSync(folder, { recursive: true });
    });

    const centred = (vector: ArrayLike<number>) => addScaled(normalised(vector), centre, -1);
    const examples = () => [3, 100, 333].map((n) => centred(maker.frameOf(pictures[n].vector)));
    const id = (path: string) => findKeyword(catalog, path.split("|")) as number;
    const has = (picture: KnownPicture, branch: string, origins = ["file", "accepted", "automatic"]) =>
      [...picture.keywords].some(([path, origin]) => origins.includes(origin) && `${path}|`.startsWith(branch));
    const isIn = (picture: KnownPicture, ...parts: string[]) =>
      picture.files.some((file) => file.normalize().startsWith(inArchive(...parts) + sep));

    /** Holds the index's answers against plain sums over the pictures that pass. */
    async function check(queries: Float32Array[], options: NeighbourOptions, passes = (_: KnownPicture) => true) {
      const { limit, threshold = -Infinity } = options;
      const answers = await index.search(queries, options);
      expect(answers).toHaveLength(queries.length);
      const units = pictures
        .filter(passes)
        .map(({ id, vector }) => [id, normalised(options.centre ? centred(vector) : vector)] as const);
      let [wanted, missed] = [0, 0];
      answers.forEach((found, at) => {
        const query = options.centre ? normalised(queries[at]) : queries[at];
        const scores = new Map(units.map(([id, unit]) => [id, dot(query, unit)]));
        const best = [...scores.values()].filter((score) => score > threshold).sort((a, b) => b - a);
        const ids = new Set(found.map(({ picture }) => picture));
        expect(ids.size).toBe(found.length);
        const isRight = found.map(({ picture, score }, rank) => {
          const isInOrder = score > threshold && (rank === 0 || score <= found[rank - 1].score);
          return isInOrder && Math.abs(score - (scores.get(picture) ?? Number.NaN)) < ROUNDING;
        });
        expect(found.filter((_, rank) => !isRight[rank])).toEqual([]);
        // However approximate an index is, it never gives a short list.
        if (threshold === -Infinity) expect(found).toHaveLength(Math.min(limit, best.length));
        else expect(found.length).toBeLessThanOrEqual(limit);
        const floor = Math.max(threshold, best[limit] ?? -Infinity) + 2 * ROUNDING;
        const clear = [...scores].filter(([, score]) => score > floor);
        wanted += clear.length;
        missed += clear.filter(([picture]) => !ids.has(picture)).length;
      });
      expect(missed).toBeLessThanOrEqual(Math.ceil(wanted * (1 - recall)));
      return answers;
    }

    async function checkFilter(filter: PictureFilter, passes: (picture: KnownPicture) => boolean, isEmpty = false) {
      const [all] = await check([texts[0]], { limit: Infinity, filter }, passes);
      expect(all.length === 0).toBe(isEmpty);
      await check(texts.slice(1, 3), { limit: 10, filter }, passes);
      await check(examples().slice(0, 1), { limit: 10, centre, filter }, passes);
    }

    test("ranks by the plain product, for a query of any length", async () => {
      await check(texts, { limit: 10 });
      await check([texts[0].map((value) => 1.7 * value)], { limit: 1 });
      await check([normalised(pictures[5].vector)], { limit: 200 });
    });

    test("ranks by the cosine about a centre", async () => {
      const [first] = await check(examples(), { limit: 30, centre });
      expect(first[0].picture).toBe(pictures[3].id);
      await check([addScaled(texts[0].slice(), builtInConcepts().mean, -1)], { limit: 30, centre });
    });

    test("returns all above a threshold, or the best of them, or none", async () => {
      const [all] = await check(examples(), { limit: Infinity, threshold: 0.1, centre });
      expect(all.length).toBeGreaterThan(count / 10);
      await check(examples(), { limit: 5, threshold: 0.1, centre });
      const [best] = await index.search([texts[0]], { limit: 40 });
      await check([texts[0]], { limit: Infinity, threshold: best[39].score });
      expect(await index.search([texts[0]], { limit: Infinity, threshold: 0.9 })).toEqual([[]]);
    });

    test("takes any batch and any limit", async () => {
      expect(await index.search([], { limit: 1 })).toEqual([]);
      expect(await index.search([texts[0]], { limit: 0 })).toEqual([[]]);
      await check([texts[0]], { limit: 2 ** 31 });
      const batch = pictures.slice(0, 150).map(({ vector }) => centred(vector));
      const answers = await index.search(batch, { limit: 1, centre });
      expect(answers.map(([{ picture }]) => picture)).toEqual(pictures.slice(0, 150).map(({ id }) => id));
      // Feedback can cancel out.
      await check([new Float32Array(centre.length)], { limit: 5, centre });
      await check([new Float32Array(centre.length)], { limit: 5 });
    });

    test("filters by keywords, their branches and their origins", async () => {
      const [animals, dog, boat, snow] = ["Animals", "Animals|dog", "boat", "snow"].map(id);
      await checkFilter({ keywords: [[dog]] }, (one) => has(one, "Animals|dog|"));
      await checkFilter(
        { keywords: [[animals], [boat, snow]] },
        (one) => has(one, "Animals|") && (has(one, "boat|") || has(one, "snow|")),
      );
      await checkFilter({ without: [animals, boat] }, (one) => !has(one, "Animals|") && !has(one, "boat|"));
      await checkFilter({ origins: ["automatic"] }, (one) => has(one, "", ["automatic"]));
      await checkFilter(
        { keywords: [[animals]], origins: ["file", "accepted"], without: [dog] },
        (one) => has(one, "Animals|", ["file", "accepted"]) && !has(one, "Animals|dog|"),
      );
      await checkFilter({ teaches: true }, (one) => has(one, "", ["file", "accepted", "rejected"]));
      await checkFilter({ keywords: [], without: [], teaches: false }, () => true);
      await checkFilter({ keywords: [[]] }, () => false, true);
    });

    test("filters by folder and date", async () => {
      await checkFilter({ under: [inArchive("trips")] }, (one) => isIn(one, "trips"));
      await checkFilter({ under: [inArchive("trips", "2024")] }, (one) => isIn(one, "trips", "2024"));
      await checkFilter(
        { under: [inArchive("copies") + sep, inArchive("café")] },
        (one) => isIn(one, "copies") || isIn(one, "café"),
      );
      await checkFilter({ under: [sep] }, () => true);
      await checkFilter({ under: [inArchive("trip")] }, () => false, true);
      await checkFilter({ under: [] }, () => false, true);
      await checkFilter({ after: 0 }, ({ date }) => date !== null && date >= 0);
      await checkFilter({ before: 0 }, ({ date }) => date !== null && date < 0);
      await checkFilter(
        { after: 30 * DAY + 1, before: 300 * DAY, under: [inArchive("café")], teaches: true },
        (one) =>
          (one.date ?? 0) > 30 * DAY &&
          (one.date ?? 0) < 300 * DAY &&
          isIn(one, "café") &&
          has(one, "", ["file", "accepted", "rejected"]),
      );
    });

    test("filters by theme and by list", async () => {
      const codeOf = ({ id }: KnownPicture) => ({ picture: id, bytes: Uint8Array.of(id % 256, 0, 0, 0, id % 2) });
      storeCodes(
        catalog,
        1,
        pictures.map((one) => ({ ...codeOf(one), cluster: one.id % 40 })),
      );
      await checkFilter({ theme: { fit: 1, kind: "feature", number: 2 } }, ({ id }) => (id & 4) > 0);
      await checkFilter({ theme: { fit: 1, kind: "feature", number: 32 } }, ({ id }) => id % 2 === 1);
      await checkFilter({ theme: { fit: 1, kind: "cluster", number: 0 } }, ({ id }) => id % 40 === 0);
      await checkFilter({ theme: { fit: 2, kind: "cluster", number: 0 } }, () => false, true);
      const few = [2, 30, 31, 500].map((n) => pictures[n].id);
      await checkFilter({ only: [...few, 10 ** 9] }, ({ id }) => few.includes(id));
      await checkFilter({ only: [] }, () => false, true);
      const many = Array.from({ length: 70_000 }, (_, n) => 3 * n);
      await checkFilter({ only: many, after: 0 }, ({ id, date }) => id % 3 === 0 && date !== null && date >= 0);
    });

    test("follows new pictures, new vectors and files that go or come back", async () => {
      pictures.push(...addPictures(catalog, space, 30, 2));
      await Promise.all([check(texts, { limit: 10 }), checkFilter({}, () => true)]);
      const [changed, gone, copied] = [pictures[9], pictures[10], pictures[50]];
      const [goneFile] = filesOf(catalog, gone.id);
      changed.vector = quantised(maker.vectorOf(["castle"], "elsewhere"));
      edit(catalog, (changes) => {
        changes.putVector(filesOf(catalog, changed.id)[0].content, space.id, changed.vector);
        changes.setState(goneFile, "missing");
        changes.removeFile(filesOf(catalog, copied.id)[0]);
      });
      copied.files.pop();
      const [[first]] = await check(
        [centred(changed.vector), centred(gone.vector)],
        { limit: 5, centre },
        (one) => one !== gone,
      );
      expect(first.picture).toBe(changed.id);
      await checkFilter({}, (one) => one !== gone);
      await checkFilter({ under: [inArchive("copies")] }, (one) => isIn(one, "copies"));
      edit(catalog, (changes) => changes.setState(goneFile, "online"));
      await checkFilter({}, () => true);
    });

    test("follows decisions, and keywords that move or merge", async () => {
      const bare = pictures.find(({ keywords }) => keywords.size === 0) as KnownPicture;
      edit(catalog, (changes) =>
        giveVerdict(changes, new NewAction(catalog, "accept"), bare.id, id("snow"), "accepted"),
      );
      bare.keywords.set("snow", "accepted");
      await checkFilter({ keywords: [[id("snow")]], origins: ["accepted"] }, (one) => has(one, "snow|", ["accepted"]));

      const move = (kind: string, from: string, to: string) => {
        const details = { from: [from.split("|")], to: to.split("|") };
        edit(catalog, (changes) => applyMove(changes, addAction(catalog, kind, details), details));
        for (const { keywords } of pictures) {
          const origin = keywords.get(from);
          if (origin && keywords.delete(from)) keywords.set(to, origin);
        }
      };
      move("rename", "Animals|tiger", "Wild|tiger");
      move("merge", "boat", "Animals|dog");
      await checkFilter({ keywords: [[id("Wild")]] }, (one) => has(one, "Wild|"));
      await checkFilter({ keywords: [[id("Animals")]] }, (one) => has(one, "Animals|"));
      await checkFilter({ without: [id("Animals|dog")] }, (one) => !has(one, "Animals|dog|"));
    });

    test("keeps spaces apart, and gives the same when opened again", async () => {
      const other = spaceOf(catalog, "tuned", "test");
      const otherIndex = indexOf(other);
      expect(await otherIndex.search([texts[0]], { limit: 5 })).toEqual([[]]);
      const [file] = filesOf(catalog, pictures[1].id);
      edit(catalog, (changes) => changes.putVector(file.content, other.id, quantised(texts[0])));
      expect(await otherIndex.search([texts[0]], { limit: 5 })).toEqual([
        [{ picture: pictures[1].id, score: expect.closeTo(1, 2) }],
      ]);
      index = indexOf(space);
      await checkFilter({}, () => true);
    });
  });
}
