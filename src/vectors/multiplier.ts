import { startKernel } from "./kernel.ts";
import { type Matrix, rowOf, zeros } from "./matrix.ts";
import { roundInto } from "./vector.ts";

interface ProductKernel {
  products(lefts: number, rows: number, rights: number, columns: number, width: number, out: number): void;
  lengthOf(row: number, width: number): number;
}

/** Vectors that are multiplied at a time. */
export const BATCH = 64;
/** Vectors of length 2 or less are held as int16, in this many steps to 1. */
export const UNIT = 16_000;

export const padded = (size: number, multiple: number) => Math.ceil(size / multiple) * multiple;

/** Multiplies batches of vectors with fixed ones in int16, which is over three times as fast as float32. */
export class Multiplier {
  /** The length of a row of the products. */
  readonly columns: number;
  readonly #stride: number;
  readonly #kernel: ProductKernel;
  readonly #arrays: { lefts: Int16Array; rights: Int16Array; out: Float32Array };

  /** `fixed` is [rows, width]. */
  constructor(fixed: Int16Array, width: number) {
    this.columns = padded(fixed.length / width, 4);
    this.#stride = padded(width, 8);
    const { exports, arrays } = startKernel("partitions", {
      lefts: [Int16Array, BATCH * this.#stride],
      rights: [Int16Array, this.columns * this.#stride],
      out: [Float32Array, BATCH * this.columns],
    });
    for (let row = 0; row < fixed.length / width; row++) {
      arrays.rights.set(fixed.subarray(row * width, (row + 1) * width), row * this.#stride);
    }
    this.#kernel = exports as ProductKernel;
    this.#arrays = arrays;
  }

  /** A place in the batch, to write a vector to. */
  row(row: number): Int16Array {
    return this.#arrays.lefts.subarray(row * this.#stride, (row + 1) * this.#stride);
  }

  lengthOf(row: number): number {
    return this.#kernel.lengthOf(this.#arrays.lefts.byteOffset + 2 * row * this.#stride, this.#stride);
  }

  /** The products of the batch's first rows, [count, columns], in an array that the next run overwrites. */
  run(count: number): Float32Array {
    const { lefts, rights, out } = this.#arrays;
    this.#kernel.products(
      lefts.byteOffset,
      padded(count, 4),
      rights.byteOffset,
      this.columns,
      this.#stride,
      out.byteOffset,
    );
    return out;
  }
}

export function inUnits(values: Float32Array): Int16Array {
  const units = new Int16Array(values.length);
  roundInto(units, values, UNIT);
  return units;
}

const multipliers = new WeakMap<Matrix, Multiplier>();

/** As `rowProducts` to about 0.0001, for rows of length 2 or less, and a `fixed` that is used again and never changes. */
export function unitProducts(some: Matrix, fixed: Matrix): Matrix {
  const multiplier = multipliers.get(fixed) ?? new Multiplier(inUnits(fixed.values), fixed.columns);
  multipliers.set(fixed, multiplier);
  const scale = 1 / UNIT ** 2;
  const products = zeros(some.rows, fixed.rows);
  for (let first = 0; first < some.rows; first += BATCH) {
    const count = Math.min(BATCH, some.rows - first);
    for (let row = 0; row < count; row++) roundInto(multiplier.row(row), rowOf(some, first + row), UNIT);
    const out = multiplier.run(count);
    for (let row = 0, to = first * fixed.rows; row < count; row++) {
      for (let at = 0; at < fixed.rows; at++) products.values[to++] = out[row * multiplier.columns + at] * scale;
    }
  }
  return products;
}
