import { type Attributes, Graph, type Value } from "../network/graph.ts";
import { HEADS, WIDTH } from "../shape.ts";

const HEAD_WIDTH = WIDTH / HEADS;

/**
 * A graph that spells attention out in matrix products. WebGPU's fused attention gives wrong numbers on at least one
 * driver, SwiftShader, and with so few tokens it has little memory to save.
 */
export class GpuGraph extends Graph {
  override op(op: string, inputs: Value[], attributes?: Attributes): Value {
    return op === "com.microsoft.MultiHeadAttention" ? this.#attention(inputs) : super.op(op, inputs, attributes);
  }

  /** The fused operator's inputs: three of [batch, tokens, WIDTH], two that Kith leaves out, and a bonus on the scores. */
  #attention([query, key, value, , , bonus]: Value[]): Value {
    // A size of 0 keeps the input's.
    const byHead = (x: Value, perm: number[]) =>
      this.op("Transpose", [this.reshape(x, 0, 0, HEADS, HEAD_WIDTH)], { perm });
    const scaled = this.op("Mul", [query, this.scalar(HEAD_WIDTH ** -0.5)]);
    const scores = this.op("MatMul", [byHead(scaled, [0, 2, 1, 3]), byHead(key, [0, 2, 3, 1])]);
    const shares = this.op("Softmax", [bonus ? this.op("Add", [scores, bonus]) : scores], { axis: -1 });
    const attended = this.op("MatMul", [shares, byHead(value, [0, 2, 1, 3])]);
    return this.reshape(this.op("Transpose", [attended], { perm: [0, 2, 1, 3] }), 0, 0, WIDTH);
  }
}
