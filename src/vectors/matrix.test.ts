import fc from "fast-check";
import { Matrix, SingularValueDecomposition } from "ml-matrix";
import { expect, test } from "vitest";
import { cholesky, inverse, solve } from "./cholesky.ts";
import { gaussianMatrix, principalComponents } from "./components.ts";
import { matrixOf, product, rowOf, rowProducts, rowsOf } from "./matrix.ts";
import { unitProducts } from "./multiplier.ts";
import { seededRandom } from "./random.ts";
import { dot, normalised } from "./vector.ts";

const reference = ({ rows, columns, values }) => Matrix.from1DArray(rows, columns, values);
const distance = (a, b) => Matrix.sub(a, b).abs().max();

test("products match a plain reference, at sizes on both sides of a tile", () => {
  const size = fc.constantFrom(1, 3, 8, 130);
  const property = fc.property(size, size, fc.constantFrom(1, 6, 64, 771), (rows, columns, depth) => {
    const random = seededRandom(rows + depth);
    const [a, b] = [gaussianMatrix(rows, depth, random), gaussianMatrix(depth, columns, random)];
    expect(distance(reference(product(a, b)), reference(a).mmul(reference(b)))).toBeLessThan(1e-3);
  });
  fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a Cholesky factor solves and inverts its ridged matrix", () => {
  const data = gaussianMatrix(7, 4, seededRandom(1));
  const gram = rowProducts(data, data);
  const ridged = reference(gram).add(Matrix.eye(7, 7, 0.3));
  const lower = cholesky(gram.values, 7, 0.3);
  expect(distance(ridged.mmul(Matrix.from1DArray(7, 4, solve(lower, 7, data.values))), reference(data))).toBeLessThan(
    1e-9,
  );
  expect(distance(ridged.mmul(Matrix.from1DArray(7, 7, inverse(lower, 7))), Matrix.eye(7))).toBeLessThan(1e-9);
});

test("principal components match an exact decomposition", () => {
  const data = gaussianMatrix(200, 60, seededRandom(2));
  data.values = data.values.map((value, at) => 3 + value / (1 + (at % 60)));
  const { axes, spreads } = principalComponents(data, 5, seededRandom(3));
  const exact = new SingularValueDecomposition(reference(data).center("column"));
  for (let axis = 0; axis < 5; axis++) {
    expect(Math.abs(dot(rowOf(axes, axis), exact.rightSingularVectors.getColumn(axis)))).toBeCloseTo(1, 3);
    expect(spreads[axis]).toBeCloseTo(exact.diagonal[axis] / Math.sqrt(200), 3);
  }
});

test("data that spans few directions has only that many components", () => {
  const count = (rows) => principalComponents(matrixOf(rows), 3, seededRandom(1)).axes.rows;
  expect(count([1, 2, 4, 8].map((step) => [step, 2 * step, 5]))).toBe(1);
  expect(count([1, 2, 4, 8].map(() => [1, 2, 3]))).toBe(0);
});

test("products in int16 are within 0.0002 of those in float32", () => {
  const random = seededRandom(1);
  const units = (rows, width) => matrixOf(rowsOf(gaussianMatrix(rows, width, random)).map(normalised), width);
  for (const [rows, columns, width] of [
    [0, 3, 8],
    [1, 1, 5],
    [70, 13, 768],
  ]) {
    const [some, fixed] = [units(rows, width), units(columns, width)];
    const [rough, exact] = [unitProducts(some, fixed), rowProducts(some, fixed)];
    expect(rough).toMatchObject({ rows, columns });
    expect(rough.values.filter((value, at) => Math.abs(value - exact.values[at]) > 2e-4)).toHaveLength(0);
  }
});
