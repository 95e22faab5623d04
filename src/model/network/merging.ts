import { PICTURE_TOKENS, WIDTH } from "../shape.ts";
import type { Graph, Value } from "./graph.ts";

// Token merging, after Bolya et al. (2023), with each token weighed by how much the picture's vector depends on it.

/** One reduction of a picture's tokens, between a block's attention and its feed-forward layers. */
export interface Merge {
  block: number;
  /** How many tokens are left. */
  tokens: number;
  /** A token's importance is exp(this · its standardised channels). scripts/fit-merging.ts makes it. */
  importance: number[];
}

/** How many patches each token stands for, as [batch, tokens, 1]. Before the first merge there is no such value. */
export interface Sizes {
  patches?: Value;
  tokens: number;
}

export const UNMERGED: Sizes = { tokens: PICTURE_TOKENS };

/** Attention counts a token of n patches n^this times. At 1 a mean outweighs the unlike tokens that it replaces. */
const SIZE_EXPONENT = 0.7;
/** Above any distance between standardised tokens, which is 2 at most. */
const FAR = 1e4;

const flipped = (graph: Graph, x: Value) => graph.op("Transpose", [x], { perm: [0, 2, 1] });

/** Each token's channels, less their mean and divided by their spread. */
export function standardised(graph: Graph, x: Value): Value {
  const ones = graph.constant(new Float32Array(WIDTH).fill(1));
  return graph.op("LayerNormalization", [x, ones], { epsilon: { float: 1e-6 } });
}

/** What to add to the attention scores of each key, as [batch, 1, tokens]. */
export function attentionBonus(graph: Graph, patches: Value): Value {
  return graph.op("Mul", [graph.op("Log", [flipped(graph, patches)]), graph.scalar(SIZE_EXPONENT)]);
}

/**
 * Which of the `kept` tokens each of `count` tokens joins, as zeros and ones [batch, kept, count].
 * With weights w and distances d, the tokens kept are those with the largest w_i min{d_ij : w_j > w_i}, the cost of
 * giving way to a weightier one. The others join by Ward's criterion, the least d_ij w_j / (w_i + w_j).
 */
function membership(graph: Graph, standard: Value, weights: Value, count: number, kept: number): Value {
  const cosines = graph.op("com.microsoft.FusedMatMul", [standard, standard], {
    transB: 1,
    alpha: { float: 1 / WIDTH },
  });
  // A token is nearer than 0 to itself, so one that is kept joins no other, whatever the rounding.
  const ceiling = Float32Array.from({ length: count * count }, (_, i) => Number(i % (count + 1) > 0));
  const distances = graph.op("Sub", [graph.constant(ceiling, [count, count]), cosines]);
  const across = flipped(graph, weights);

  const lighter = graph.toFloat(graph.op("GreaterOrEqual", [weights, across]));
  const barred = graph.op("Add", [distances, graph.op("Mul", [lighter, graph.scalar(FAR)])]);
  const costs = graph.op("Mul", [graph.op("ReduceMin", [barred, graph.integers(2)]), weights]);
  const [, chosen] = graph.ops("TopK", [costs, graph.integers(kept)], 2, { axis: 1 });

  // WebGPU has few operators on whole numbers, so rows are picked by a product with zeros and ones.
  const numbers = Float32Array.from({ length: count }, (_, i) => i);
  const ownNumbers = graph.op("Add", [graph.op("Sub", [weights, weights]), graph.constant(numbers, [count, 1])]);
  const keptNumbers = graph.op("GatherElements", [ownNumbers, chosen], { axis: 1 });
  const picker = graph.toFloat(graph.op("Equal", [keptNumbers, graph.constant(numbers)]));

  const ward = graph.op("Div", [graph.op("Mul", [distances, weights]), graph.op("Add", [weights, across])]);
  const toKept = graph.op("MatMul", [picker, ward]);
  return graph.toFloat(graph.op("Equal", [toKept, graph.op("ReduceMin", [toKept, graph.integers(1)])]));
}

/** Replaces each group of tokens by its weighted mean, stretched to the mean of their lengths. */
export function merged(graph: Graph, x: Value, sizes: Sizes, merge: Merge): [Value, Sizes] {
  const standard = standardised(graph, x);
  const direction = graph.constant(Float32Array.from(merge.importance), [WIDTH, 1]);
  const importance = graph.op("Exp", [graph.op("MatMul", [standard, direction])]);
  const weights = sizes.patches ? graph.op("Mul", [importance, sizes.patches]) : importance;
  const members = membership(graph, standard, weights, sizes.tokens, merge.tokens);

  const summed = (values: Value) => graph.op("MatMul", [members, values]);
  const lengths = (tokens: Value) => graph.op("Sqrt", [graph.op("ReduceSumSquare", [tokens, graph.integers(2)])]);
  const sums = graph.op("MatMul", [graph.op("Mul", [members, flipped(graph, weights)]), x]);
  const meanLengths = graph.op("Div", [summed(graph.op("Mul", [lengths(x), weights])), summed(weights)]);
  const patches = sizes.patches ? summed(sizes.patches) : graph.op("ReduceSum", [members, graph.integers(2)]);
  return [graph.op("Mul", [sums, graph.op("Div", [meanLengths, lengths(sums)])]), { patches, tokens: merge.tokens }];
}
