import { readFileSync } from "node:fs";
import { RANGES_FILE } from "../location.ts";
import type { DataName, Graph, Value } from "../network/graph.ts";
import { Int8Layers } from "../network/int8-layers.ts";
import type { Layers } from "../network/layers.ts";
import type { Parameters } from "../network/parameters.ts";
import { block, pictureTokens, pooled } from "../network/towers.ts";
import { Tensor } from "../runtime.ts";
import { BLOCKS, PICTURE_SIDE, PICTURE_TOKENS, WIDTH } from "../shape.ts";

const PIXELS = [PICTURE_SIDE, PICTURE_SIDE, 3];
const TOKENS = [PICTURE_TOKENS, WIDTH];

/**
 * The picture tower, cut before its last `blocks` blocks. What crosses the cut is a picture's features: its tokens
 * in float16, or its pixels where the whole network is tuned.
 */
export class Cut {
  readonly blocks: number;
  readonly whole: boolean;
  readonly featureType: DataName;
  /** For one picture. */
  readonly featureBytes: number;

  constructor(blocks: number) {
    this.blocks = blocks;
    this.whole = blocks === BLOCKS;
    this.featureType = this.whole ? "Uint8Array" : "Uint16Array";
    this.featureBytes = (this.whole ? PIXELS : [...TOKENS, 2]).reduce((a, b) => a * b);
  }

  /** Starts a graph on the input "input" with the frozen blocks, in int8 and with no tokens merged. */
  frozen(published: Parameters): { layers: Layers; features: Value } {
    const layers = new Int8Layers(published, JSON.parse(readFileSync(RANGES_FILE, "utf8")).picture);
    const pixels = layers.graph.input("input", "Uint8Array", [-1, ...PIXELS]);
    let x = pictureTokens(layers, pixels);
    for (let index = 0; index < BLOCKS - this.blocks; index++) x = block(layers, x, index);
    return { layers, features: this.whole ? pixels : layers.graph.toHalf(x) };
  }

  /** From features to the pooled vector. */
  tuned(layers: Layers, features: Value): Value {
    let x = this.whole ? pictureTokens(layers, features) : layers.graph.toFloat(features);
    for (let index = BLOCKS - this.blocks; index < BLOCKS; index++) x = block(layers, x, index);
    return pooled(layers, x);
  }

  /** Declares the input "input" to take `featureTensor`. */
  featureInput(graph: Graph): Value {
    return graph.input("input", this.featureType, [-1, ...(this.whole ? PIXELS : TOKENS)]);
  }

  /** One or more pictures' features. */
  featureTensor(bytes: Uint8Array) {
    const count = bytes.length / this.featureBytes;
    if (this.whole) return new Tensor("uint8", bytes, [count, ...PIXELS]);
    return new Tensor("float16", new Uint16Array(bytes.buffer, bytes.byteOffset, bytes.length / 2), [count, ...TOKENS]);
  }
}
