import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { scenes } from "../../../test/scenes.ts";
import { Heap } from "../heap.ts";
import { UNIT } from "../multiplier.ts";
import { addScaled, dot, normalised } from "../vector.ts";
import { AXES, COARSE, extentOf, FINE, FINE_AXES, partitionsOf, ROW_BYTES } from "./codebook.ts";
import { Coder } from "./coder.ts";
import { LEADING_AXES } from "./placing.ts";
import { Scanner } from "./scanner.ts";
import { trainCodebook } from "./training.ts";

const WIDTH = 80;
const maker = scenes(WIDTH, 40);
const vectors = Array.from({ length: 1_500 }, () => maker.picture());
const train = (some) =>
  trainCodebook(
    { ids: [...some.keys()], read: (ids) => ids.map((id) => some[id]) },
    some.length,
    WIDTH,
    async () => {},
  );

function coded(codebook, some) {
  const coder = new Coder(codebook, some.length);
  for (const [id, vector] of some.entries()) coder.add(id, vector);
  coder.finish();
  return coder;
}

let codebook;
let coder;
beforeAll(async () => {
  codebook = await train(vectors);
  coder = coded(codebook, vectors);
});

const along = (vector) =>
  Float32Array.from({ length: AXES }, (_, axis) => dot(vector, codebook.axes.subarray(axis * WIDTH)) / UNIT);
const placeOf = (vector) => along(addScaled(normalised(vector), codebook.mean, -1));
const centroidOf = (partition) =>
  Float32Array.from(codebook.centroids.subarray(partition * AXES, (partition + 1) * AXES), (value) => value / UNIT);

/** What a row adds to its centroid, in spreads, read plainly. */
function decoded(row) {
  const bytes = coder.rows.subarray(row * ROW_BYTES);
  const half = (at) => Buffer.of(0, 0, bytes[at], bytes[at + 1]).readFloatLE();
  const values = Float32Array.from({ length: AXES }, (_, axis) => {
    const bit = axis < FINE_AXES ? 4 * axis : 2 * (FINE_AXES + axis);
    const { levels } = axis < FINE_AXES ? FINE : COARSE;
    return half(4) * levels[(bytes[8 + (bit >> 3)] >> (bit & 7)) % levels.length];
  });
  return { values, square: half(6) };
}

test("a vector goes to its nearest centroid, and its code says most of the rest", () => {
  const centroids = Array.from({ length: partitionsOf(codebook) }, (_, partition) => centroidOf(partition));
  for (let row = 0; row < vectors.length; row += 29) {
    const place = placeOf(vectors[row]);
    const distances = centroids.map((centroid) =>
      Math.hypot(...place.slice(0, LEADING_AXES).map((value, at) => (value - centroid[at]) * codebook.weights[at])),
    );
    expect(distances[coder.partitions[row]]).toBeLessThan(Math.min(...distances) + 1e-3);
    const left = addScaled(place.slice(), centroids[coder.partitions[row]], -1);
    const { values, square } = decoded(row);
    const missed = left.map((value, axis) => value - values[axis] * codebook.spreads[axis]);
    expect(dot(missed, missed)).toBeLessThan(0.1 * dot(left, left) + 1e-6);
    expect(square / dot(place, place)).toBeCloseTo(1, 1);
  }
});

test("the scan gives what a plain sum over the codes does, for any number of rows", () => {
  const sizes = Uint32Array.of(100);
  const scanner = new Scanner({ sizes, read: (_, rows) => rows.set(coder.rows.subarray(0, rows.length)) });
  const shifts = fc.option(fc.double({ min: 0, max: 1, noNaN: true }), { nil: undefined });
  fc.assert(
    fc.property(fc.nat(100), shifts, fc.constantFrom(-Infinity, 0.2), (count, shift, floor) => {
      const weights = along(maker.text()).map((value, axis) => value * codebook.spreads[axis]);
      const rounding = 0.3 * Math.hypot(...weights);
      scanner.aim(weights);
      scanner.found = 0;
      scanner.scan(0, count, 0.2, shift, floor);
      const found = new Map(Array.from({ length: scanner.found }, (_, at) => [scanner.ids[at], scanner.estimates[at]]));
      expect([...found].filter(([id, estimate]) => id >= count || estimate <= floor)).toEqual([]);
      for (let row = 0; row < count; row++) {
        const { values, square } = decoded(row);
        const distance = shift === undefined ? 1 : Math.sqrt(square + shift);
        const expected = (0.2 + dot(weights, values)) / distance;
        const slack = (2 * rounding) / distance;
        if (found.has(row)) expect(Math.abs(found.get(row) - expected)).toBeLessThan(slack);
        else expect(expected).toBeLessThan(floor + slack);
      }
    }),
    { seed: 1, numRuns: 20 },
  );
});

test.each([
  ["none", []],
  ["copies of one", Array(50).fill(vectors[0])],
  ["zeros", Array(50).fill(new Int8Array(WIDTH))],
])("a codebook from %s still codes any vector", async (_, some) => {
  const { rows } = coded(await train(some), [...some, ...vectors.slice(0, 9)]);
  expect(Object.values(extentOf(rows)).every(Number.isFinite)).toBe(true);
});

test("a heap gives its ids from the highest score down", () => {
  const scores = fc.array(fc.integer({ min: -9, max: 9 }), { maxLength: 400, size: "max" });
  fc.assert(
    fc.property(scores, scores, (first, later) => {
      const [heap, all] = [new Heap(), [...first, ...later]];
      heap.fill(Float32Array.from(first), Int32Array.from(first.keys()));
      for (const [at, score] of later.entries()) heap.push(score, first.length + at);
      const order = all.map(() => heap.pop());
      expect(order.map((id) => all[id])).toEqual(all.toSorted((a, b) => b - a));
      expect([new Set(order).size, heap.top]).toEqual([all.length, -Infinity]);
    }),
    { seed: 1, numRuns: 30 },
  );
});
