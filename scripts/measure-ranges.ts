// Measures what each block's dense layers receive in float32, and writes assets/ranges.json, from which every machine
// builds the same int8 model. Run with KITH_BENCH_DATA set: npx tsx scripts/measure-ranges.ts
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { readItems } from "../bench/harness/data.ts";
import { fetchPiece } from "../src/model/download.ts";
import { textInput } from "../src/model/encoders.ts";
import { locateModel, RANGES_FILE } from "../src/model/location.ts";
import type { Value } from "../src/model/network/graph.ts";
import type { BlockRanges, ChannelRange, WideRange } from "../src/model/network/int8-layers.ts";
import { Layers } from "../src/model/network/layers.ts";
import { publishedParameters } from "../src/model/network/parameters.ts";
import { towerGraph } from "../src/model/network/towers.ts";
import { PIECES, publishedTensors } from "../src/model/published.ts";
import { startSession, type Tensor } from "../src/model/runtime.ts";
import { BLOCKS, type Tower } from "../src/model/shape.ts";
import { Tokenizer, writeTokenTable } from "../src/model/tokenizer.ts";
import { sample, seededRandom } from "../src/vectors/random.ts";
import { topPositions } from "../src/vectors/top.ts";
import { samplePictures } from "./sample-pictures.ts";

const OUTLIERS = 16;
const location = locateModel();
const random = seededRandom(1);
const rounded = (value: number) => Number(value.toPrecision(2));

class WatchedLayers extends Layers {
  override dense(x: Value, name: string): Value {
    if (/^\d+\.(query|out|up|down)$/.test(name)) this.graph.output(name, x);
    return super.dense(x, name);
  }
}

async function measure(tower: Tower, inputs: InstanceType<typeof Tensor>[]): Promise<BlockRanges[]> {
  const layers = new WatchedLayers(publishedParameters(publishedTensors(location, tower), tower));
  const session = await startSession(towerGraph(layers, tower).serialise(), availableParallelism());
  const seen: Record<string, Record<"low" | "high" | "mean", number[]>> = {};
  for (const input of inputs) {
    for (const [name, { data, dims }] of Object.entries(await session.run({ input }))) {
      const width = dims.at(-1) as number;
      const filled = (value: number) => Array(width).fill(value);
      seen[name] ??= { low: filled(Infinity), high: filled(-Infinity), mean: filled(0) };
      const { low, high, mean } = seen[name];
      const share = width / data.length / inputs.length;
      (data as Float32Array).forEach((value, i) => {
        const channel = i % width;
        if (value < low[channel]) low[channel] = value;
        if (value > high[channel]) high[channel] = value;
        mean[channel] += value * share;
      });
    }
  }
  const channels = (name: string): ChannelRange => {
    const { low, high } = seen[name];
    const mean = seen[name].mean.map((value) => Number(value.toFixed(2)));
    return { mean, reach: mean.map((centre, i) => rounded(Math.max(high[i] - centre, centre - low[i]))) };
  };
  const wide = (name: string): WideRange => {
    const largest = topPositions(seen[name].high, OUTLIERS + 1);
    return { outliers: largest.slice(0, OUTLIERS), peak: rounded(seen[name].high[largest[OUTLIERS]]) };
  };
  return Array.from({ length: BLOCKS }, (_, block) => ({
    query: channels(`${block}.query`),
    out: channels(`${block}.out`),
    up: channels(`${block}.up`),
    down: wide(`${block}.down`),
  }));
}

/** Titles, keyword lists and prompts from Tate's records, and queries in other scripts. */
function texts() {
  const table = join(tmpdir(), `kith-tokens-${process.pid}.sqlite`);
  writeTokenTable(JSON.parse(readFileSync(join(location.cache, PIECES.tokenizer.name), "utf8")), table);
  const tokenizer = new Tokenizer(table);
  const records = sample(readItems<{ title: string; tags: string[] }>("tate-subjects"), 30, random);
  return [
    ...records.flatMap(({ title, tags }) => [title, tags.join(", "), `a photo of ${tags[0]}.`]),
    records.map(({ title }) => title).join(". "),
    ...["", "dog", "two people are riding horses along a beach", "img_2041", "🌋"],
    ...[
      "雪の中の赤い橋",
      "夜晚的城市",
      "старый дом у реки",
      "قارب في البحر",
      "ein Kätzchen im Körbchen",
      "बारिश में बच्चे",
    ],
  ].map((text) => textInput(publishedTensors(location, "text"), [tokenizer.encode(text)]));
}

for (const piece of Object.values(PIECES)) await fetchPiece(location, piece);
const ranges = {
  picture: await measure("picture", await samplePictures(28, random)),
  text: await measure("text", texts()),
};
writeFileSync(RANGES_FILE, JSON.stringify(ranges));
