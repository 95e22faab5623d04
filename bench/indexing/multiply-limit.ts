import { availableParallelism } from "node:os";
import { Graph } from "../../src/model/network/graph.ts";
import type { Merge } from "../../src/model/network/merging.ts";
import { startSession, Tensor } from "../../src/model/runtime.ts";
import { BLOCKS, PICTURE_TOKENS, WIDTH } from "../../src/model/shape.ts";
import { timed } from "../harness/report.ts";

/** The 8-bit multiplications for one picture: 4 WIDTH² a token in attention, and 8 WIDTH² in the wide layer. */
export function multiplications(merges: Merge[]): number {
  let [tokens, sum] = [PICTURE_TOKENS, 0];
  for (let index = 0; index < BLOCKS; index++) {
    sum += 4 * tokens;
    tokens = merges.find(({ block }) => block === index)?.tokens ?? tokens;
    sum += 8 * tokens;
  }
  return sum * WIDTH ** 2;
}

/** The most 8-bit multiplications a second: the cores, times one core's best on weights that stay in its cache. */
export async function multiplyLimit(): Promise<number> {
  const [graph, rows] = [new Graph(), 4 * PICTURE_TOKENS];
  const weights = graph.constant(new Int8Array(WIDTH ** 2).fill(1), [WIDTH, WIDTH]);
  const operands = [graph.input("input", "Uint8Array", [rows, WIDTH]), weights, graph.scalar(1), graph.scalar(1)];
  const product = graph.op("com.microsoft.MatMulIntegerToFloat", operands);
  graph.output("first", graph.op("Gather", [product, graph.integers(0)]));
  const session = await startSession(graph.serialise(), 1);
  const input = new Tensor("uint8", new Uint8Array(rows * WIDTH).fill(1), [rows, WIDTH]);
  let best = Infinity;
  for (let run = 0; run < 500; run++) best = Math.min(best, (await timed(() => session.run({ input })))[1]);
  return (availableParallelism() * rows * WIDTH ** 2) / best;
}
