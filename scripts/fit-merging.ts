// Learns to tell how much a picture's vector depends on a token, and writes the asset that says how tokens are merged.
// Run with KITH_BENCH_DATA set: npx tsx scripts/fit-merging.ts assets/merges.json 4:150 6:120
import { writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { locateModel } from "../src/model/location.ts";
import type { Value } from "../src/model/network/graph.ts";
import { Layers } from "../src/model/network/layers.ts";
import { type Merge, standardised } from "../src/model/network/merging.ts";
import { publishedParameters } from "../src/model/network/parameters.ts";
import { towerGraph } from "../src/model/network/towers.ts";
import { prepareTower } from "../src/model/prepare.ts";
import { publishedTensors } from "../src/model/published.ts";
import { startSession, Tensor } from "../src/model/runtime.ts";
import { WIDTH } from "../src/model/shape.ts";
import { gradients } from "../src/model/training/reverse.ts";
import { cholesky, solve } from "../src/vectors/cholesky.ts";
import { normal, seededRandom } from "../src/vectors/random.ts";
import { addScaled } from "../src/vectors/vector.ts";
import { samplePictures } from "./sample-pictures.ts";

const COREL_PICTURES = 240;
const RIDGE = 300;
const [out, ...steps] = process.argv.slice(2);
const schedule = steps.map((step) => step.split(":").map(Number));
const random = seededRandom(1);

/** Remembers what each layer norm is given. */
class WatchedLayers extends Layers {
  readonly inputs = new Map<string, Value>();

  override norm(x: Value, name: string): Value {
    this.inputs.set(name, x);
    return super.norm(x, name);
  }
}

/**
 * A token's importance is the squared length of the gradient, along a random "direction" of the vector, at its
 * standardised channels. The graph gives one picture's terms of the normal equations for the logarithm of that.
 */
function regressionGraph() {
  const layers = new WatchedLayers(publishedParameters(publishedTensors(locateModel(), "picture"), "picture"));
  const graph = towerGraph(layers, "picture");
  const [result] = graph.nodes.at(-1)?.inputs ?? [];
  const watched = schedule.map(([block]) => layers.inputs.get(`${block}.norm2`) as Value);
  const seed = graph.input("direction", "Float32Array", [1, WIDTH]);
  const centred = (x: Value, axis: number) => graph.op("Sub", [x, graph.op("ReduceMean", [x, graph.integers(axis)])]);
  const squares = (x: Value) => graph.op("ReduceSumSquare", [x, graph.integers(2)]);
  gradients(graph, { result, seed }, watched).forEach((gradient, i) => {
    const importance = graph.op("Mul", [squares(gradient), squares(centred(watched[i], 2))]);
    // Only the tokens of one picture are compared, so what they have in common is left out.
    const [channels, target] = [standardised(graph, watched[i]), graph.op("Log", [importance])].map((x) =>
      centred(x, 1),
    );
    graph.output(`gram ${i}`, graph.op("com.microsoft.FusedMatMul", [channels, channels], { transA: 1 }));
    graph.output(`moments ${i}`, graph.op("com.microsoft.FusedMatMul", [channels, target], { transA: 1 }));
  });
  return graph;
}

await prepareTower(locateModel(), "picture");
const session = await startSession(regressionGraph().serialise(), availableParallelism());
const sums: Record<string, Float32Array> = {};
for (const input of await samplePictures(COREL_PICTURES, random)) {
  const direction = new Tensor(
    Float32Array.from({ length: WIDTH }, () => normal(random)),
    [1, WIDTH],
  );
  for (const [name, { data }] of Object.entries(await session.run({ input, direction }))) {
    sums[name] = addScaled(sums[name] ?? new Float32Array(data.length), data as Float32Array, 1);
  }
}
const merges = schedule.map(([block, tokens], i): Merge => {
  const importance = solve(cholesky(sums[`gram ${i}`], WIDTH, RIDGE), WIDTH, sums[`moments ${i}`]);
  return { block, tokens, importance: Array.from(importance, (value) => Number(value.toFixed(4))) };
});
writeFileSync(out, JSON.stringify(merges));
