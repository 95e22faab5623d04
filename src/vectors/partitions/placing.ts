// Where vectors lie among the axes and the centroids, worked out a batch at a time in int16.
import { startKernel } from "../kernel.ts";
import { BATCH, inUnits, Multiplier, padded, UNIT } from "../multiplier.ts";
import { dot } from "../vector.ts";
import { AXES, type Codebook } from "./codebook.ts";

interface MatchKernel {
  highest(...parameters: number[]): void;
}

/** The axes on which a vector is matched with a centroid. */
export const LEADING_AXES = 128;

/** Takes vectors to z = axes × (x − mean), where x is the vector at length 1. */
export class Projector {
  /** [BATCH, AXES], after `run`. */
  readonly places = new Float32Array(BATCH * AXES);
  /** |x − mean|², likewise. */
  readonly squares = new Float32Array(BATCH);
  readonly #multiplier: Multiplier;
  readonly #origin: Float32Array;
  readonly #meanSquare: number;

  constructor({ mean, axes }: Pick<Codebook, "mean" | "axes">) {
    // The mean follows the axes, since its product gives a vector's distance from it.
    const directions = new Int16Array(axes.length + mean.length);
    directions.set(axes);
    directions.set(inUnits(mean), axes.length);
    this.#multiplier = new Multiplier(directions, mean.length);
    this.#origin = new Float32Array(AXES).map((_, axis) => dot(mean, axes.subarray(axis * mean.length)) / UNIT);
    this.#meanSquare = dot(mean, mean);
  }

  /** Copies a vector into the batch. */
  set(row: number, vector: Int8Array | Int16Array): void {
    this.#multiplier.row(row).set(vector);
  }

  run(count: number): void {
    const [out, origin, { places }] = [this.#multiplier.run(count), this.#origin, this];
    for (let row = 0; row < count; row++) {
      const scale = 1 / (UNIT * (this.#multiplier.lengthOf(row) || 1));
      const from = row * this.#multiplier.columns;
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
    (this.#started.exports as MatchKernel).highest(
      ...[lefts.byteOffset, padded(count, 4), rights.byteOffset, this.#columns, LEADING_AXES],
      ...[biases, out, scores, best].map(({ byteOffset }) => byteOffset),
    );
    return best.subarray(0, count);
  }
}
