// Where vectors lie among the axes and the centroids, worked out a batch at a time in int16.
import { startKernel } from "../kernel.ts";
import { dot } from "../vector.ts";
import { AXES, type Codebook, UNIT } from "./codebook.ts";

interface PlacingKernel {
  products(lefts: number, rows: number, rights: number, columns: number, width: number, out: number): void;
  lengthOf(row: number, width: number): number;
  highest(...parameters: number[]): void;
}

export const BATCH = 64;
/** The axes on which a vector is matched with a centroid. */
export const LEADING_AXES = 128;

const padded = (size: number, multiple: number) => Math.ceil(size / multiple) * multiple;

/** Takes vectors to z = axes × (x − mean), where x is the vector at length 1. */
export class Projector {
  /** [BATCH, AXES], after `run`. */
  readonly places = new Float32Array(BATCH * AXES);
  /** |x − mean|², likewise. */
  readonly squares = new Float32Array(BATCH);
  readonly #stride: number;
  readonly #started;
  readonly #origin = new Float32Array(AXES);
  readonly #meanSquare: number;

  constructor({ mean, axes }: Pick<Codebook, "mean" | "axes">) {
    const width = mean.length;
    this.#stride = padded(width, 8);
    this.#started = startKernel("partitions", {
      vectors: [Int16Array, BATCH * this.#stride],
      // The mean follows the axes, since its product gives a vector's distance from it.
      directions: [Int16Array, (AXES + 4) * this.#stride],
      out: [Float32Array, BATCH * (AXES + 4)],
    });
    const { directions } = this.#started.arrays;
    for (let axis = 0; axis < AXES; axis++) {
      const direction = axes.subarray(axis * width, (axis + 1) * width);
      directions.set(direction, axis * this.#stride);
      this.#origin[axis] = dot(direction, mean) / UNIT;
    }
    directions.set(
      mean.map((value) => Math.round(value * UNIT)),
      AXES * this.#stride,
    );
    this.#meanSquare = dot(mean, mean);
  }

  /** Copies a vector into the batch. */
  set(row: number, vector: Int8Array | Int16Array): void {
    this.#started.arrays.vectors.set(vector, row * this.#stride);
  }

  run(count: number): void {
    const { vectors, directions, out } = this.#started.arrays;
    const kernel = this.#started.exports as PlacingKernel;
    const { places } = this;
    const origin = this.#origin;
    kernel.products(
      vectors.byteOffset,
      padded(count, 4),
      directions.byteOffset,
      AXES + 4,
      this.#stride,
      out.byteOffset,
    );
    for (let row = 0; row < count; row++) {
      const scale = 1 / (UNIT * (kernel.lengthOf(vectors.byteOffset + 2 * row * this.#stride, this.#stride) || 1));
      const from = row * (AXES + 4);
      for (let axis = 0; axis < AXES; axis++) places[row * AXES + axis] = out[from + axis] * scale - origin[axis];
      this.squares[row] = Math.max(0, 1 + this.#meanSquare - 2 * scale * out[from + AXES]);
    }
  }
}

/** Finds the nearest centroid, on the leading axes times their weights, which are 1 at most. */
export class Matcher {
  readonly #weights: Float32Array;
  readonly #columns: number;
  readonly #started;

  constructor({ weights, centroids }: Pick<Codebook, "weights" | "centroids">) {
    const partitions = centroids.length / AXES;
    this.#weights = weights.map((weight) => weight * UNIT);
    this.#columns = padded(partitions, 4);
    this.#started = startKernel("partitions", {
      lefts: [Int16Array, BATCH * LEADING_AXES],
      rights: [Int16Array, this.#columns * LEADING_AXES],
      biases: [Float32Array, this.#columns],
      out: [Float32Array, BATCH * 512],
      scores: [Float32Array, BATCH],
      best: [Int32Array, BATCH],
    });
    const { rights, biases } = this.#started.arrays;
    biases.fill(-Infinity);
    for (let partition = 0; partition < partitions; partition++) {
      const row = rights.subarray(partition * LEADING_AXES, (partition + 1) * LEADING_AXES);
      for (let axis = 0; axis < LEADING_AXES; axis++) row[axis] = centroids[partition * AXES + axis] * weights[axis];
      biases[partition] = -dot(row, row) / 2;
    }
  }

  /** The partition of each of up to `BATCH` places, [count, AXES], in an array that the next call overwrites. */
  match(places: Float32Array): Int32Array {
    const { lefts, rights, biases, out, scores, best } = this.#started.arrays;
    const [count, weights] = [places.length / AXES, this.#weights];
    for (let row = 0; row < count; row++) {
      for (let axis = 0; axis < LEADING_AXES; axis++) {
        lefts[row * LEADING_AXES + axis] = places[row * AXES + axis] * weights[axis];
      }
    }
    (this.#started.exports as PlacingKernel).highest(
      ...[lefts.byteOffset, padded(count, 4), rights.byteOffset, this.#columns, LEADING_AXES],
      ...[biases, out, scores, best].map(({ byteOffset }) => byteOffset),
    );
    return best.subarray(0, count);
  }
}
