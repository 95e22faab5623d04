import fc from "fast-check";
import { expect, test } from "vitest";
import { isPacked, narrowed, pack, unpacked } from "./packed.ts";
import { normal, seededRandom } from "./random.ts";
import { addScaled, dot, normalised, quantised } from "./vector.ts";

const random = seededRandom(1);
const gaussian = (width) => normalised(Array.from({ length: width }, () => normal(random)));
const errorOf = (vector, stored) => addScaled(normalised(stored), normalised(vector), -1);
const lengthOf = (vector) => Math.sqrt(dot(vector, vector));

test("any direction comes back, whatever its outliers", () => {
  const outliers = fc.array(fc.tuple(fc.nat(63), fc.integer({ min: -1000, max: 1000 })), { maxLength: 30 });
  fc.assert(
    fc.property(fc.constantFrom(64, 768, 1024), outliers, (width, changes) => {
      const vector = gaussian(width);
      for (const [at, value] of changes) vector[(at * width) / 64] = value;
      const data = pack(vector, gaussian(width));
      expect(isPacked(data)).toBe(true);
      expect(lengthOf(errorOf(vector, unpacked(data)))).toBeLessThan(0.01);
      const bytes = quantised(unpacked(data));
      expect(narrowed(data).every((value, at) => Math.abs(value - bytes[at]) <= 1)).toBe(true);
      expect(Math.max(...narrowed(data).map(Math.abs))).toBe(127);
    }),
    { seed: 1, numRuns: 60 },
  );
});

test("an embedding is kept twenty times as finely as in int8, and more so along the viewpoint", () => {
  const viewpoint = new Float32Array(768).fill(0.5, 100, 104);
  for (let round = 0; round < 20; round++) {
    const vector = gaussian(768);
    [vector[242], vector[215]] = [0.7, -0.5];
    const error = errorOf(vector, unpacked(pack(vector, viewpoint)));
    expect(lengthOf(error)).toBeLessThan(lengthOf(errorOf(vector, quantised(vector))) / 20);
    expect(Math.abs(dot(error, viewpoint))).toBeLessThan(lengthOf(error) / Math.sqrt(768) / 2);
  }
});

test("zeros stay zeros, and int8 is not taken for packed", () => {
  expect(unpacked(pack(new Float32Array(64), gaussian(64))).some(Boolean)).toBe(false);
  expect(isPacked(new Uint8Array(768))).toBe(false);
});
