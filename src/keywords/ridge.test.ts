import fc from "fast-check";
import { Matrix, solve } from "ml-matrix";
import { expect, it } from "vitest";
import { normal, seededRandom } from "../vectors/random.ts";
import { addScaled, dot, meanOf, normalised, quantised } from "../vectors/vector.ts";
import { blend, centreAt, cosines } from "./cosines.ts";
import { weighNeighbours } from "./ridge.ts";
import { TEXT_SCALE, Texts } from "./texts.ts";

const randomRows = (count, width, random) =>
  Array.from({ length: count }, () => quantised(Array.from({ length: width }, () => normal(random) + 1)));
const closeTo = (values, digits) => Array.from(values, (value) => expect.closeTo(value, digits));
const plainCosine = (a, b) => dot(normalised(a), normalised(b));

it("the kernels agree with plain loops, at any size", () => {
  const size = fc.integer({ min: 1, max: 13 });
  fc.assert(
    fc.property(size, size, fc.integer({ min: 20, max: 90 }), fc.nat(), (height, count, width, seed) => {
      const random = seededRandom(seed);
      const [rows, columns] = [randomRows(height, width, random), randomRows(count, width, random)];
      const all = (lefts, rights) => lefts.flatMap((a) => rights.map((b) => plainCosine(a, b)));
      expect([...cosines(rows, columns)]).toEqual(closeTo(all(rows, columns), 4));
      expect([...cosines(rows)]).toEqual(closeTo(all(rows, rows), 4));
      const mean = meanOf([...columns, ...randomRows(20, width, random)].map(normalised));
      const centred = rows.map((row) => addScaled(normalised(row), mean, -1));
      const [picture, ...complete] = rows.map((vector) => ({ vector, keywords: [] }));
      const { similarities } = weighNeighbours(picture, { complete, partial: [] }, centreAt(mean));
      expect([...similarities]).toEqual(closeTo(all([centred[0]], centred.slice(1)), 1));
      const texts = new Texts(columns);
      const scores = [...texts.scores(rows.map(normalised))];
      expect(scores.flatMap((row) => [...row])).toEqual(closeTo(all(rows, columns), 3));
      const odds = scores[0].reduce((sum, score) => sum + Math.exp(TEXT_SCALE * score), 0);
      expect(texts.logSumOfOdds(scores[0])).toBeCloseTo(Math.log(odds), 2);
    }),
    { seed: 1, numRuns: 30 },
  );
});

it("blends more rows than the kernel takes at once, and gives zeros no weight", () => {
  const rows = [...randomRows(600, 24, seededRandom(1)), new Int8Array(24)];
  const expected = rows.reduce((sum, row, at) => addScaled(sum, normalised(row), at / 600 - 0.5), new Float64Array(24));
  expect([...blend(rows, (at) => at / 600 - 0.5)]).toEqual(closeTo(expected, 3));
  expect([...cosines(rows.slice(-1), rows.slice(0, 1))]).toEqual([0]);
});

it("weighs neighbours as a direct solution of the ridge system does", () => {
  const all = randomRows(13, 64, seededRandom(2)).map((vector, at) => ({ vector, folder: at % 3, keywords: [at % 2] }));
  const [complete, partial, picture] = [all.slice(0, 8), all.slice(8, 12), all[12]];
  const kernel = (a, b) =>
    Math.exp(2 * (plainCosine(a.vector, b.vector) - 1)) +
    0.2 * Number(a.folder === b.folder) +
    0.2 * Number(a.keywords[0] === 0 && b.keywords[0] === 0);
  const direct = (some) =>
    solve(
      new Matrix(some.map((a) => some.map((b) => kernel(a, b) + (a === b ? 0.2 : 0)))),
      Matrix.columnVector(some.map((a) => kernel(a, picture))),
    ).to1DArray();
  const { weights, weightsOf } = weighNeighbours(picture, { complete, partial }, centreAt(new Float32Array(64)));
  expect([...weights]).toEqual(closeTo([...direct(complete), 0, 0, 0, 0], 4));
  expect([...weightsOf([11, 9])]).toEqual(closeTo(direct([...complete, all[11], all[9]]).slice(8), 4));
});
