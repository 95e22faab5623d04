import { argumentError } from "../errors.ts";
import { startKernel } from "./kernel.ts";
import { addScaled, dot, largestMagnitude, normalised, roundInto } from "./vector.ts";

interface ScanKernel {
  dots(rows: number, scales: number, count: number, width: number, query: number, step: number, out: number): void;
  lengthOf(row: number, width: number): number;
}

/** Rows live in segments, each a WebAssembly memory of its own, since one memory ends at 4 GiB. */
const SEGMENT_ROWS = 65_536;
/** The length that a row of floats is scaled to. */
const LENGTH = 8_000;

function startSegment(stride: number) {
  const { exports, arrays } = startKernel("scan", {
    query: [Int16Array, stride],
    scales: [Float32Array, SEGMENT_ROWS],
    out: [Float32Array, SEGMENT_ROWS],
    rows: [Int16Array, SEGMENT_ROWS * stride],
  });
  return { kernel: exports as ScanKernel, ...arrays };
}

/** A growing matrix of unit vectors, held as int16 and scanned exactly with SIMD. */
export class VectorSet {
  readonly width: number;
  readonly #stride: number;
  readonly #segments: ReturnType<typeof startSegment>[] = [];
  #size = 0;
  #longest = 1;
  /** For the last centre used: one over each row's distance from it. */
  #centred?: { centre: Float32Array; inverseDistances: Float32Array };

  constructor(width: number) {
    this.width = width;
    this.#stride = Math.ceil(width / 32) * 32;
  }

  static of(width: number, vectors: Iterable<ArrayLike<number>>): VectorSet {
    const set = new VectorSet(width);
    for (const vector of vectors) set.add(vector);
    return set;
  }

  get size(): number {
    return this.#size;
  }

  /**
   * Appends a vector of any length, and returns its row. An `Int8Array` or `Int16Array` is taken as it is; and
   * given the `unit` that counts as 1 in it, keeps its length.
   */
  add(vector: ArrayLike<number>, unit?: number): number {
    if (this.#size === this.#segments.length * SEGMENT_ROWS) this.#segments.push(startSegment(this.#stride));
    this.set(this.#size, vector, unit);
    return this.#size++;
  }

  set(row: number, vector: ArrayLike<number>, unit?: number): void {
    this.#checkWidth(vector);
    const { kernel, scales } = this.#segments[Math.floor(row / SEGMENT_ROWS)];
    const values = this.#values(row);
    if (vector instanceof Int8Array || vector instanceof Int16Array) values.set(vector);
    else roundInto(values, vector, LENGTH / (Math.sqrt(dot(vector, vector)) || 1));
    const length = kernel.lengthOf(values.byteOffset, this.#stride);
    scales[row % SEGMENT_ROWS] = length && 1 / (unit ?? length);
    this.#longest = Math.max(this.#longest, length);
    this.#centred = undefined;
  }

  /** Drops all rows, and keeps their memory for the next. */
  clear(): void {
    this.#size = 0;
    this.#longest = 1;
    this.#centred = undefined;
  }

  #values(row: number): Int16Array {
    const start = (row % SEGMENT_ROWS) * this.#stride;
    return this.#segments[Math.floor(row / SEGMENT_ROWS)].rows.subarray(start, start + this.width);
  }

  /** A row as a unit vector. */
  vector(row: number): Float32Array {
    return normalised(this.#values(row));
  }

  /** The product of `query`, of any length, with every row. */
  dots(query: ArrayLike<number>): Float32Array {
    this.#checkWidth(query);
    // The query goes to int16, as finely as a row's 32-bit sum allows.
    const largestSum = Math.sqrt(dot(query, query)) * this.#longest;
    const step = Math.max(largestMagnitude(query) / 32_767, largestSum / 2e9) || 1;
    const products = new Float32Array(this.#size);
    for (let first = 0; first < this.#size; first += SEGMENT_ROWS) {
      const { kernel, rows, scales, out, query: steps } = this.#segments[first / SEGMENT_ROWS];
      roundInto(steps, query, 1 / step);
      const count = Math.min(SEGMENT_ROWS, this.#size - first);
      kernel.dots(rows.byteOffset, scales.byteOffset, count, this.#stride, steps.byteOffset, step, out.byteOffset);
      products.set(out.subarray(0, count), first);
    }
    return products;
  }

  /**
   * The cosine between `direction` and every row less `centre`. The direction is used as given, so a caller
   * takes the right mean off it first. Passing the same `centre` array again saves a scan.
   */
  centredCosines(direction: ArrayLike<number>, centre: Float32Array): Float32Array {
    if (this.#centred?.centre !== centre) {
      const products = this.dots(centre);
      const square = 1 + dot(centre, centre);
      for (let row = 0; row < products.length; row++) {
        products[row] = 1 / Math.sqrt(Math.max(square - 2 * products[row], 1e-4));
      }
      this.#centred = { centre, inverseDistances: products };
    }
    const unit = normalised(direction);
    const offset = dot(unit, centre);
    const cosines = this.dots(unit);
    const { inverseDistances } = this.#centred;
    for (let row = 0; row < cosines.length; row++) cosines[row] = (cosines[row] - offset) * inverseDistances[row];
    return cosines;
  }

  /** The mean of the rows; zeros when there are none. */
  mean(): Float32Array {
    const mean = new Float64Array(this.width);
    for (let row = 0; row < this.#size; row++) {
      const scale = this.#segments[Math.floor(row / SEGMENT_ROWS)].scales[row % SEGMENT_ROWS];
      addScaled(mean, this.#values(row), scale / this.#size);
    }
    return Float32Array.from(mean);
  }

  #checkWidth(vector: ArrayLike<number>): void {
    if (vector.length !== this.width) throw argumentError("a vector", `${this.width} numbers`, vector.length);
  }
}
