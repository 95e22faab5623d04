import { cholesky, solve } from "../vectors/cholesky.ts";
import { dot } from "../vectors/vector.ts";
import { neighbourVector, type Picture } from "./archive.ts";
import { type Centre, load, padded } from "./cosines.ts";
import type { Neighbours } from "./neighbours.ts";
import { splitShoots } from "./shoots.ts";

const SHARPNESS = 2;
const RIDGE = 0.2;
/** How much alike two pictures' keywords are for being from one shoot, whatever they look like. */
const SAME_SHOOT = 0.2;
/** The same for sharing one of the keywords that the picture already has; spread thinner where it has many. */
const SAME_KEYWORD = 0.2;

/** All by neighbour: the complete ones, then the partial ones. */
export interface Weighting {
  /** Centred cosines with the picture. */
  similarities: Float32Array;
  /** Among the complete neighbours alone; 0 for the others. */
  weights: Float64Array;
  /** The weights that some of the partial neighbours would have, were they alone beside the complete ones. */
  weightsOf(partial: readonly number[]): Float64Array;
  shoots: Int32Array;
}

/**
 * Weighs neighbours by kernel ridge regression, w = (K + λI)⁻¹ k, with the kernel
 * exp(γ (cos − 1)) + σ [same shoot] + β (keywords shared with each other and with the picture).
 * Neighbours that resemble each other split one weight, so many frames of one shoot are not many witnesses.
 */
export function weighNeighbours(picture: Picture, { complete, partial }: Neighbours, centre: Centre): Weighting {
  const all = [...complete, ...partial, picture];
  const count = all.length - 1;
  const shoots = splitShoots(all);
  const { kernel, stride, wide, lengths, factors, out: matrix } = load([...all.map(neighbourVector), centre.direction]);
  // Row `count` is the picture's, and the next has the products with the centre.
  const span = padded(count + 2, 4);
  kernel.gram(wide.byteOffset, span, wide.byteOffset, span, stride, matrix.byteOffset);
  for (let i = 0; i <= count; i++) {
    // (a − m)·(b − m) = a·b − (a·m − m·m / 2) − (b·m − m·m / 2)
    const toCentre = matrix[(count + 1) * span + i] / (lengths[i] * lengths[count + 1] || 1);
    const offset = toCentre * centre.length - centre.length ** 2 / 2;
    factors[i] = 1 / (lengths[i] || 1);
    factors[span + i] = offset;
    factors[2 * span + i] = 1 / Math.sqrt(Math.max(1 - 2 * offset, 1e-4));
    factors[3 * span + i] = shoots[i];
  }
  kernel.likeness(matrix.byteOffset, count + 1, span, factors.byteOffset, SHARPNESS, SAME_SHOOT, lengths.byteOffset);
  const similarities = lengths.slice(0, count);
  const perKeyword = SAME_KEYWORD * Math.min(1, 3 / picture.keywords.length);
  for (const keyword of picture.keywords) {
    const carriers = [...all.keys()].filter((at) => all[at].keywords.includes(keyword));
    for (const i of carriers) for (const j of carriers) if (j <= i) matrix[i * span + j] += perKeyword;
  }

  // With L the factor of the neighbours' block, the picture's row becomes L⁻¹ k.
  kernel.factor(matrix.byteOffset, count + 1, span, RIDGE, factors.byteOffset);
  // The leading block of L is the factor of the complete neighbours alone.
  const weights = new Float64Array(count);
  weights.set(matrix.subarray(count * span, count * span + complete.length));
  for (let i = complete.length - 1; i >= 0; i--) {
    weights[i] /= matrix[i * span + i];
    for (let j = 0; j < i; j++) weights[j] -= matrix[i * span + j] * weights[i];
  }
  // Its trailing block, times its own transpose, is what they leave unexplained of the partial ones: the Schur complement.
  const trailing = [...partial, picture].map((_, at) => {
    const start = (complete.length + at) * span + complete.length;
    return matrix.slice(start, start + partial.length).fill(0, at + 1);
  });
  const product = (i: number, j: number) => dot(trailing[i - complete.length], trailing[j - complete.length]);
  const weightsOf = (some: readonly number[]) => {
    const unexplained = some.flatMap((i) => some.map((j) => product(i, j)));
    const shared = some.map((i) => product(i, count));
    return solve(cholesky(unexplained, some.length), some.length, shared);
  };
  return { similarities, weights, weightsOf, shoots };
}
