import { principalComponents } from "../components.ts";
import { centred, matrixOf, product, rowProducts } from "../matrix.ts";
import { BATCH, inUnits, UNIT } from "../multiplier.ts";
import { type Random, sample, seededRandom, shuffle } from "../random.ts";
import { addScaled, normalised, roundInto } from "../vector.ts";
import { AXES, type Codebook } from "./codebook.ts";
import { LEADING_AXES, Matcher, Projector } from "./placing.ts";

const MOST_PARTITIONS = 8_192;
const SAMPLE_A_PARTITION = 24;
const SAMPLE_FOR_AXES = 4_000;
const REMAINDERS = 96;
const ROUNDS = 6;

/** More partitions fit a collection's scenes more closely, and each costs a product for every vector and query. */
const partitionsFor = (vectors: number) => Math.min(MOST_PARTITIONS, Math.ceil(4 * Math.sqrt(vectors)));

/** How many of a collection's vectors to train on. */
export const sampleSizeFor = (vectors: number): number => SAMPLE_A_PARTITION * partitionsFor(vectors);

export interface Sample {
  /** Drawn evenly, each by a number of the caller's. */
  ids: number[];
  /** The vectors of those that still have one. Each may be overwritten by the next. */
  read(ids: number[]): Iterable<Int8Array | Int16Array>;
}

/** Awaited between steps, with the share that is done. */
type Pause = (done: number) => Promise<void>;

function learnAxes({ ids, read }: Sample, width: number, random: Random) {
  const units = Array.from(read(sample(ids, SAMPLE_FOR_AXES, random)), normalised);
  if (units.length === 0) units.push(new Float32Array(width));
  // Vectors that had a say in the axes would flatter them.
  const spare = shuffle(units, random).splice(0, Math.min(REMAINDERS, units.length >> 2));
  const components = principalComponents(matrixOf(units), AXES, random);
  const { mean, spreads } = components;
  const axes = new Int16Array(AXES * width);
  roundInto(axes, components.axes.values, UNIT);
  // Half way to white, since scenes differ on the lesser axes as much as shots of one scene do on the first.
  const least = Math.max(spreads[LEADING_AXES - 1] ?? 0, (spreads[0] ?? 1) / 16);
  const weights = new Float32Array(LEADING_AXES).map((_, axis) => Math.min(1, Math.sqrt(least / (spreads[axis] ?? 0))));
  const others = centred(matrixOf(spare, width), mean);
  addScaled(others.values, product(rowProducts(others, components.axes), components.axes).values, -1);
  return { mean, axes, weights, remainders: inUnits(others.values) };
}

async function placesOf({ ids, read }: Sample, projector: Projector, pause: Pause): Promise<Float32Array> {
  const places = new Float32Array(ids.length * AXES);
  let end = 0;
  for (let first = 0; first < ids.length; first += BATCH) {
    let count = 0;
    for (const vector of read(ids.slice(first, first + BATCH))) projector.set(count++, vector);
    projector.run(count);
    places.set(projector.places.subarray(0, count * AXES), end);
    end += count * AXES;
    await pause(first / ids.length);
  }
  return places.subarray(0, end);
}

/** Learns how to code a collection of `size` vectors: their principal components, and k-means among those. */
export async function trainCodebook(drawn: Sample, size: number, width: number, pause: Pause): Promise<Codebook> {
  const random = seededRandom(1);
  const learned = learnAxes(drawn, width, random);
  const places = await placesOf(drawn, new Projector(learned), (done) => pause(done / (ROUNDS + 1)));
  const rows = places.length / AXES;
  const placeOf = (row: number) => places.subarray(row * AXES, (row + 1) * AXES);
  const partitions = partitionsFor(size);
  const centroids = new Int16Array(partitions * AXES);
  const centroidOf = (partition: number) => centroids.subarray(partition * AXES, (partition + 1) * AXES);
  sample([...Array(rows).keys()], partitions, random).forEach((row, at) => {
    roundInto(centroidOf(at), placeOf(row), UNIT);
  });

  const labels = new Int32Array(rows);
  for (let round = 1; round <= ROUNDS; round++) {
    const matcher = new Matcher({ weights: learned.weights, centroids });
    for (let first = 0; first < rows; first += BATCH) {
      labels.set(matcher.match(places.subarray(first * AXES, (first + BATCH) * AXES)), first);
      await pause((round + first / rows) / (ROUNDS + 1));
    }
    const members = Array.from({ length: partitions }, (): number[] => []);
    for (let row = 0; row < rows; row++) members[labels[row]].push(row);
    members.forEach((own, partition) => {
      // One with next to no members starts again from a vector drawn at random, and so mostly in a crowded place.
      const restarts = own.length < 3 && round < ROUNDS - 1 && rows > 8 * partitions;
      const taken = restarts ? [Math.floor(random() * rows)] : own;
      const sum = taken.reduce((total, row) => addScaled(total, placeOf(row), 1), new Float32Array(AXES));
      if (taken.length > 0) roundInto(centroidOf(partition), sum, UNIT / taken.length);
    });
  }

  const squares = new Float64Array(AXES);
  for (let row = 0; row < rows; row++) {
    for (let axis = 0; axis < AXES; axis++) {
      squares[axis] += (places[row * AXES + axis] - centroids[labels[row] * AXES + axis] / UNIT) ** 2;
    }
  }
  const spreads = Float32Array.from(squares, (sum) => Math.max(1e-4, Math.sqrt(sum / (rows || 1))));
  return { ...learned, centroids, spreads };
}
