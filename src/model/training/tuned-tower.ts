import { largestMagnitude, quantised } from "../../vectors/vector.ts";
import type { Graph, Value } from "../network/graph.ts";
import { Layers, transposed } from "../network/layers.ts";
import { type Parameters, weightRow } from "../network/parameters.ts";
import { PICTURE_TOKENS } from "../shape.ts";
import type { Cut } from "./cut.ts";
import { Rounding } from "./rounding.ts";
import { blockOf, type Trainable } from "./trainable-layers.ts";

/** The trained tensors, as the layers after the cut read them. */
export function tunedParameters(trainables: readonly Trainable[]): Parameters {
  const named = new Map(trainables.map((trainable) => [trainable.name, trainable]));
  const read = (name: string) => {
    const { values, shape } = named.get(name) as Trainable;
    return name.endsWith(".weight") && shape.length === 2 ? transposed(values, shape[0]) : values.slice();
  };
  return {
    positions: () => read("positions"),
    layer: (name) => ({ weight: read(`${name}.weight`), bias: read(`${name}.bias`) }),
  };
}

/**
 * Rounds as training's forward pass did, with a scale a token. The fixed scales of the original network would clip,
 * since tuning moves the ranges that they were measured on.
 */
class TunedLayers extends Layers {
  readonly #rounding = new Rounding(this.graph);

  override dense(x: Value, name: string): Value {
    if (Number.isNaN(blockOf(name))) return super.dense(x, name);
    const [graph, layer] = [this.graph, this.layer(name)];
    const [inputs, outputs] = [layer.weight.length / layer.bias.length, layer.bias.length];
    const rows = Array.from(layer.bias, (_, output) => weightRow(layer, output));
    const bytes = new Int8Array(Buffer.concat(rows.map((row) => new Uint8Array(quantised(row).buffer))));
    const product = this.#rounding.product(this.#rounding.tokens(x, inputs), {
      bytes: graph.constant(transposed(bytes, outputs), [inputs, outputs]),
      steps: graph.constant(Float32Array.from(rows, (row) => largestMagnitude(row) / 127)),
    });
    return graph.reshape(graph.op("Add", [product, graph.constant(layer.bias)]), -1, PICTURE_TOKENS, outputs);
  }
}

/** From cached features to the tuned "vector". */
export function tunedTail(cut: Cut, tuned: Parameters): Graph {
  const layers = new TunedLayers(tuned);
  layers.graph.output("vector", cut.tuned(layers, cut.featureInput(layers.graph)));
  return layers.graph;
}

/** From pixels, through the frozen blocks, to the output "tuned". */
export function tunedTower(cut: Cut, published: Parameters, tuned: Parameters): Graph {
  const { layers, features } = cut.frozen(published);
  layers.graph.output("tuned", cut.tuned(new TunedLayers(tuned, layers.graph), features));
  return layers.graph;
}
