import { type Attributes, Graph, type Value } from "../network/graph.ts";
import { HEADS, WIDTH } from "../shape.ts";

const HEAD_WIDTH = WIDTH / HEADS;

const FUSED_ATTENTION = "com.microsoft.MultiHeadAttention";
const FUSED_PRODUCT = "com.microsoft.FusedMatMul";

/** A graph that replaces the operators that WebGPU lacks or gets wrong with ones that it has. */
export class GpuGraph extends Graph {
  override op(op: string, inputs: Value[], attributes: Attributes = {}): Value {
    if (op === FUSED_ATTENTION) return this.#attention(inputs);
    return op === FUSED_PRODUCT ? this.#product(inputs, attributes) : super.op(op, inputs, attributes);
  }

  /** Both operands are [batch, rows, columns]. */
  #product(operands: Value[], { transA, transB, alpha = { float: 1 } }: Attributes): Value {
    const turned = [transA, transB].map((turn, i) =>
      turn ? this.op("Transpose", [operands[i]], { perm: [0, 2, 1] }) : operands[i],
    );
    return this.op("Mul", [this.op("MatMul", turned), this.scalar((alpha as { float: number }).float)]);
  }

  /**
   * WebGPU's fused attention gives wrong numbers on at least one driver, SwiftShader. Its inputs are three of
   * [batch, tokens, WIDTH], two that Kith leaves out, and a bonus on the scores.
   */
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
