import fc from "fast-check";
import { expect, test } from "vitest";
import { normal, seededRandom } from "../../vectors/random.ts";
import { topPositions } from "../../vectors/top.ts";
import { addScaled, dot, normalised } from "../../vectors/vector.ts";
import { startSession, Tensor } from "../runtime.ts";
import { WIDTH } from "../shape.ts";
import { Graph } from "./graph.ts";
import { merged } from "./merging.ts";

const sum = (values) => values.reduce((a, b) => a + b, 0);
const lengthOf = (token) => Math.sqrt(dot(token, token));

/** The same merge in plain loops. */
function reference(tokens, patches, importance, kept) {
  const ones = new Float32Array(WIDTH).fill(1);
  const units = tokens.map((token) => normalised(addScaled(token.slice(), ones, -sum(token) / WIDTH)));
  const weights = units.map((unit, i) => patches[i] * Math.exp(Math.sqrt(WIDTH) * dot(unit, importance)));
  const distance = (i, j) => 1 - dot(units[i], units[j]);
  const costs = weights.map((w, i) => w * Math.min(...weights.map((v, j) => (v > w ? distance(i, j) : Infinity))));
  const chosen = topPositions(costs, kept);
  const ward = (i) => chosen.map((j) => (-distance(i, j) * weights[j]) / (weights[i] + weights[j]));
  return chosen.map((_, group) => {
    const members = [...tokens.keys()].filter((i) => topPositions(ward(i), 1)[0] === group);
    const direction = members.reduce((all, i) => addScaled(all, tokens[i], weights[i]), new Float32Array(WIDTH));
    const length = sum(members.map((i) => weights[i] * lengthOf(tokens[i]))) / sum(members.map((i) => weights[i]));
    return { direction: normalised(direction), length, patches: sum(members.map((i) => patches[i])) };
  });
}

async function run(tokens, patches, importance, kept) {
  const graph = new Graph();
  const x = graph.input("x", "Float32Array", [1, tokens.length, WIDTH]);
  const before = { tokens: tokens.length, patches: graph.constant(Float32Array.from(patches), [1, tokens.length, 1]) };
  const [result, sizes] = merged(graph, x, before, { block: 0, tokens: kept, importance });
  graph.output("tokens", result);
  graph.output("patches", sizes.patches);
  const input = new Tensor(Float32Array.from(tokens.flatMap((token) => [...token])), [1, tokens.length, WIDTH]);
  const found = await (await startSession(graph.serialise(), 1)).run({ x: input });
  return Array.from(found.patches.data, (patches, i) => ({
    patches,
    token: found.tokens.data.subarray(i * WIDTH, (i + 1) * WIDTH),
  }));
}

const noise = (random, spread) => Float32Array.from({ length: WIDTH }, () => spread * normal(random));

test("merges as the plain reference does", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 4, maxLength: 9 });
  await fc.assert(
    fc.asyncProperty(fc.nat(), sizes, fc.integer({ min: 1, max: 4 }), async (seed, patches, kept) => {
      const random = seededRandom(seed);
      const kinds = [1, 2, 3].map((spread) => noise(random, spread));
      const tokens = patches.map((_, i) => addScaled(noise(random, 0.5), kinds[i % 3], 1));
      const importance = [...noise(random, 0.03)];
      const found = await run(tokens, patches, importance, kept);
      for (const [i, expected] of reference(tokens, patches, importance, kept).entries()) {
        expect(found[i].patches).toBe(expected.patches);
        expect(dot(normalised(found[i].token), expected.direction)).toBeCloseTo(1, 4);
        expect(lengthOf(found[i].token)).toBeCloseTo(expected.length, 2);
      }
    }),
    { seed: 1, numRuns: 12 },
  );
});

test("tokens that are all the same merge into that token", async () => {
  const token = noise(seededRandom(1), 1);
  for (const found of await run(Array(6).fill(token), Array(6).fill(1), [...noise(seededRandom(2), 0.03)], 2)) {
    expect(dot(normalised(found.token), normalised(token))).toBeCloseTo(1, 5);
  }
});
