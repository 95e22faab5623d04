import { startKernel } from "../vectors/kernel.ts";
import { largestMagnitude } from "../vectors/vector.ts";
import { padded } from "./cosines.ts";

interface WordsKernel {
  widen(bytes: number, count: number, width: number, rows: number, lengths: number): void;
  scan(rows: number, scales: number, count: number, width: number, queries: number, steps: number, out: number): void;
  logSum(values: number, count: number, scale: number): number;
}

/** From the cosine of a picture and a text to a logit: about the model's own factor. */
export const TEXT_SCALE = 100;
/** Queries in one pass over the texts, which is twice as quick for each as a pass of its own. */
const TOGETHER = 4;

function startScanning(count: number, stride: number) {
  return startKernel("gram", {
    rows: [Int8Array, count * stride],
    scales: [Float32Array, count],
    queries: [Int16Array, TOGETHER * stride],
    steps: [Float32Array, TOGETHER],
    out: [Float32Array, TOGETHER * count],
  });
}

/** The embeddings of a vocabulary's texts, to hold pictures against. */
export class Texts {
  readonly #count: number;
  readonly #stride: number;
  readonly #kernel: WordsKernel;
  readonly #arrays: ReturnType<typeof startScanning>["arrays"];

  constructor(vectors: readonly Int8Array[]) {
    const stride = padded(vectors[0]?.length ?? 0, 8);
    const { exports, arrays } = startScanning(padded(vectors.length, 4), stride);
    [this.#count, this.#stride, this.#kernel, this.#arrays] = [vectors.length, stride, exports as WordsKernel, arrays];
    const { rows, scales, queries } = arrays;
    vectors.forEach((vector, row) => {
      rows.set(vector, row * stride);
      this.#kernel.widen(rows.byteOffset + row * stride, 1, stride, queries.byteOffset, scales.byteOffset + 4 * row);
      scales[row] = scales[row] && 1 / scales[row];
    });
  }

  /** For each unit vector in turn, its cosine with every text. */
  *scores(units: readonly Float32Array[]): Generator<Float32Array, undefined> {
    const { rows, scales, queries, steps, out } = this.#arrays;
    const [span, stride] = [scales.length, this.#stride];
    // A query goes to int16, as finely as a row's 32-bit sum allows.
    const range = Math.min(32_767, Math.floor(2 ** 31 / 128 / stride));
    for (let first = 0; first < units.length; first += TOGETHER) {
      const some = units.slice(first, first + TOGETHER);
      some.forEach((unit, at) => {
        steps[at] = (largestMagnitude(unit) || 1) / range;
        const scale = 1 / steps[at];
        for (let i = 0; i < Math.min(unit.length, stride); i++)
          queries[at * stride + i] = Math.floor(unit[i] * scale + 0.5);
      });
      this.#kernel.scan(
        rows.byteOffset,
        scales.byteOffset,
        span,
        stride,
        queries.byteOffset,
        steps.byteOffset,
        out.byteOffset,
      );
      yield* some.map((_, at) => out.slice(at * span, at * span + this.#count));
    }
  }

  /** The log of the softmax's denominator over all texts: a word's share is exp(TEXT_SCALE × score − this). */
  logSumOfOdds(scores: Float32Array): number {
    const { scales, out } = this.#arrays;
    out.fill(-Infinity, scores.length, scales.length).set(scores);
    return this.#kernel.logSum(out.byteOffset, scales.length, TEXT_SCALE);
  }
}
