import { BLOCKS, HEADS, PATCH_SIDE, PICTURE_SIDE, PICTURE_TOKENS, TEXT_TOKENS, type Tower, WIDTH } from "../shape.ts";
import type { Graph, Value } from "./graph.ts";
import type { Layers } from "./layers.ts";
import { attentionBonus, type Merge, merged, UNMERGED } from "./merging.ts";

// The network, written once. `Layers` decides how its weights enter the graph: float32, int8 or trainable.
// Between blocks a value is [batch, tokens, WIDTH].

function feedForward(layers: Layers, x: Value, name: string): Value {
  const { graph } = layers;
  const wide = layers.dense(layers.norm(x, `${name}.norm2`), `${name}.up`);
  return graph.op("Add", [x, layers.dense(graph.op("com.microsoft.FastGelu", [wide]), `${name}.down`)]);
}

/**
 * `keep` picks the tokens whose results are wanted; all tokens are attended to.
 * `bonus` is added to every head's scores, as [batch, 1, tokens, tokens].
 */
function attention(layers: Layers, x: Value, index: number, { keep = (tokens: Value) => tokens, bonus = "" }): Value {
  const { graph } = layers;
  const normed = layers.norm(x, `${index}.norm1`);
  const query = keep(layers.dense(normed, `${index}.query`));
  const [key, value] = [layers.dense(normed, `${index}.key`), layers.dense(normed, `${index}.value`)];
  const inputs = [query, key, value, ...(bonus ? ["", "", bonus] : [])];
  const attended = graph.op("com.microsoft.MultiHeadAttention", inputs, { num_heads: HEADS });
  return graph.op("Add", [keep(x), layers.dense(attended, `${index}.out`)]);
}

export function block(layers: Layers, x: Value, index: number, keep?: (tokens: Value) => Value): Value {
  return feedForward(layers, attention(layers, x, index, { keep }), `${index}`);
}

/** From bytes [batch, side, side, 3] to the first block's input. */
export function pictureTokens(layers: Layers, pixels: Value): Value {
  const { graph } = layers;
  const across = PICTURE_SIDE / PATCH_SIDE;
  const grid = graph.reshape(graph.toFloat(pixels), -1, PATCH_SIDE, across, PATCH_SIDE * 3);
  const patches = graph.reshape(graph.op("Transpose", [grid], { perm: [0, 2, 1, 3] }), -1, PICTURE_TOKENS, WIDTH);
  return graph.op("Add", [layers.dense(patches, "patches"), layers.positions()]);
}

/** From the last block's output to [batch, WIDTH], not normalised. `bonus` is added to the scores. */
export function pooled(layers: Layers, x: Value, bonus?: Value): Value {
  const { graph } = layers;
  const normed = layers.norm(x, "pool.norm1");
  const plain = graph.op("Transpose", [layers.dense(normed, "pool.scores")], { perm: [0, 2, 1] });
  const scores = bonus ? graph.op("Add", [plain, bonus]) : plain;
  // Attention is linear in the values, so each head averages the tokens first: 12 rows to project, not 196.
  const averages = graph.op("MatMul", [graph.op("Softmax", [scores], { axis: -1 }), normed]);
  const ownChannels = Float32Array.from({ length: HEADS * WIDTH }, (_, i) =>
    Number(Math.floor(i / WIDTH) === Math.floor(((i % WIDTH) * HEADS) / WIDTH)),
  );
  const masked = graph.op("Mul", [layers.dense(averages, "pool.value"), graph.constant(ownChannels, [HEADS, WIDTH])]);
  const attended = graph.op("ReduceSum", [masked, graph.integers(1)]);
  return graph.reshape(feedForward(layers, layers.dense(attended, "pool.out"), "pool"), -1, WIDTH);
}

function pictureTower(layers: Layers, merges: readonly Merge[]): Value {
  const { graph } = layers;
  let x = pictureTokens(layers, graph.input("input", "Uint8Array", [-1, PICTURE_SIDE, PICTURE_SIDE, 3]));
  let sizes = UNMERGED;
  let bonus: Value | undefined;
  for (let index = 0; index < BLOCKS; index++) {
    x = attention(layers, x, index, { bonus });
    const merge = merges.find(({ block }) => block === index);
    if (merge) {
      [x, sizes] = merged(graph, x, sizes, merge);
      const row = graph.reshape(attentionBonus(graph, sizes.patches as Value), -1, 1, 1, sizes.tokens);
      bonus = graph.op("Expand", [row, graph.integers(sizes.tokens, sizes.tokens)]);
    }
    x = feedForward(layers, x, `${index}`);
  }
  return pooled(layers, x, sizes.patches && attentionBonus(graph, sizes.patches));
}

/** Takes the tokens' rows of the embedding table, which stays outside the graph: it is half the model. */
function textTower(layers: Layers): Value {
  const { graph } = layers;
  let x = graph.op("Add", [graph.input("input", "Float32Array", [-1, TEXT_TOKENS, WIDTH]), layers.positions()]);
  for (let index = 0; index < BLOCKS - 1; index++) x = block(layers, x, index);
  x = block(layers, x, BLOCKS - 1, (tokens) => graph.op("Gather", [tokens, graph.integers(-1)], { axis: 1 }));
  return graph.reshape(layers.dense(layers.norm(x, "final.norm"), "final.projection"), -1, WIDTH);
}

/** A whole tower, from the input "input" to the output "vector". */
export function towerGraph(layers: Layers, tower: Tower, merges: readonly Merge[] = []): Graph {
  layers.graph.output("vector", tower === "picture" ? pictureTower(layers, merges) : textTower(layers));
  return layers.graph;
}
