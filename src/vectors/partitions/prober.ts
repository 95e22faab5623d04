import { Heap } from "../heap.ts";
import { UNIT } from "../multiplier.ts";
import { addScaled, dot, normalised } from "../vector.ts";
import { VectorSet } from "../vector-set.ts";
import { AXES, type Codebook } from "./codebook.ts";
import { MOST_FOUND, type Partitions, Scanner } from "./scanner.ts";

/** A partition is read while its centroid lies within this many of its standard deviations of the worst result. */
const REACH = 4.6;
/** And the search goes on to this many times the rows at which it last found something, whatever the centroids say. */
const PATIENCE = 2;
const FEWEST_ROWS = 8_000;
/** Rows are kept down to this many of the estimates' standard errors below the worst result. */
const MARGIN = 4.2;

export interface Probe {
  limit: number;
  threshold: number;
  /** As in `VectorSet.centredCosines`; without it, scores are plain products. */
  centre?: Float32Array;
  /** How many of each partition's rows, from the first, take part. */
  counts: Uint32Array;
  /** Of some ids, those that may be returned. */
  admit(ids: number[]): (id: number) => boolean;
  /** Stops after a fixed number of rows, once it has `limit` of them. */
  rough?: boolean;
}

export interface Shortlist {
  /** Ids by their estimated scores. The next probe overwrites it. */
  candidates: Heap;
  /** The standard error that is expected of an estimate. */
  error: number;
  /** How far a score may lie above its estimate, at the threshold, for the axes that the codes leave out. */
  allowance: number;
}

function rowsOf(values: Int16Array, width: number): VectorSet {
  const set = new VectorSet(width);
  for (let start = 0; start < values.length; start += width) set.add(values.subarray(start, start + width), UNIT);
  return set;
}

/** Finds the rows that may be a query's best, by reading the likeliest partitions until the rest can hardly hold one. */
export class Prober {
  readonly #codebook: Codebook;
  readonly #source: Partitions & { reaches: Float32Array; squares: Float32Array };
  readonly #scanner: Scanner;
  readonly #axes: VectorSet;
  readonly #remainders: VectorSet;
  readonly #centroids: VectorSet;
  /** The variance of the vectors, and the share of it that the axes leave out. */
  readonly #variance: number;
  readonly #leftOut: number;
  readonly #numbers: Int32Array;
  readonly #hopes: Float32Array;
  readonly #heaps = { partitions: new Heap(), found: new Heap(), worst: new Heap(), candidates: new Heap() };
  #centred?: { centre: Float32Array; shifts: Float32Array; nearness: Float32Array };

  constructor(codebook: Codebook, source: Partitions & { reaches: Float32Array; squares: Float32Array }) {
    const width = codebook.mean.length;
    this.#codebook = codebook;
    this.#source = source;
    this.#scanner = new Scanner(source);
    this.#axes = rowsOf(codebook.axes, width);
    this.#remainders = rowsOf(codebook.remainders, width);
    this.#centroids = rowsOf(codebook.centroids, AXES);
    this.#variance = Math.max(1e-4, 1 - dot(codebook.mean, codebook.mean));
    const leftOut = (dot(codebook.remainders, codebook.remainders) * width) / (codebook.remainders.length || 1);
    this.#leftOut = leftOut / UNIT ** 2 / this.#variance;
    this.#numbers = Int32Array.from(source.sizes.keys());
    this.#hopes = new Float32Array(source.sizes.length);
  }

  /** For each partition, what to add to a row's square distance from the mean for that from `centre`; and 1 / a typical one. */
  #about(centre: Float32Array) {
    if (this.#centred?.centre !== centre) {
      const offset = addScaled(centre.slice(), this.#codebook.mean, -1);
      const square = dot(offset, offset);
      const shifts = this.#centroids.dots(this.#axes.dots(offset)).map((product) => square - 2 * product);
      const nearness = shifts.map((shift, at) => 1 / Math.sqrt(Math.max(1e-4, this.#source.squares[at] + shift)));
      this.#centred = { centre, shifts, nearness };
    }
    return this.#centred;
  }

  /** Aims the scanner, and orders the partitions by the best score that each can be hoped to hold. */
  #start(given: Float32Array, { centre, counts, threshold }: Probe) {
    const { mean, spreads } = this.#codebook;
    const query = centre ? normalised(given) : given;
    const about = centre && this.#about(centre);
    const place = this.#axes.dots(query);
    const outside = this.#remainders.dots(query);
    const unseen = dot(outside, outside) / (outside.length || 1);
    const bases = this.#centroids.dots(place);
    for (let axis = 0; axis < AXES; axis++) place[axis] *= spreads[axis];
    const missed = this.#scanner.aim(place) + unseen;
    const usual = dot(query, mean) - (centre ? dot(query, centre) : 0);
    const reach = REACH * Math.sqrt(dot(place, place) + unseen);

    const allowance = 1.5 * this.#leftOut * Math.max(0, threshold - usual);
    const [hopes, { reaches }] = [this.#hopes, this.#source];
    for (let at = 0; at < hopes.length; at++) {
      bases[at] += usual;
      hopes[at] = counts[at] > 0 ? (bases[at] + reach * reaches[at]) * (about ? about.nearness[at] : 1) : -Infinity;
    }
    this.#heaps.partitions.fill(hopes, this.#numbers);
    return { bases, shifts: about?.shifts, error: Math.sqrt(missed / (centre ? this.#variance : 1)), allowance };
  }

  probe(query: Float32Array, probe: Probe): Shortlist {
    const { limit, counts, rough } = probe;
    const { bases, shifts, error, allowance } = this.#start(query, probe);
    const { partitions, found, worst, candidates } = this.#heaps;
    const scanner = this.#scanner;
    const margin = rough && probe.threshold === -Infinity ? 0 : MARGIN * error;
    // The estimate to beat. `worst` holds the best `limit` so far, negated.
    let bar = probe.threshold - allowance;
    let rows = 0;
    let enough = FEWEST_ROWS;
    worst.size = candidates.size = 0;
    const goesOn = () =>
      partitions.top > -Infinity && (rows < enough || (rough ? bar === -Infinity : partitions.top >= bar));

    while (goesOn()) {
      const start = rows;
      scanner.found = 0;
      do {
        const partition = partitions.pop();
        scanner.scan(partition, counts[partition], bases[partition], shifts?.[partition], bar - margin);
        rows += counts[partition];
      } while (rows < 1.5 * start && scanner.found <= MOST_FOUND && goesOn());

      found.fill(scanner.estimates.subarray(0, scanner.found), scanner.ids.subarray(0, scanner.found));
      let gains = 0;
      for (let page = Math.min(limit, 256) + 16; found.top > bar - margin; page *= 2) {
        const [estimates, ids]: number[][] = [[], []];
        while (ids.length < page && found.top > bar - margin) {
          estimates.push(found.top);
          ids.push(found.pop());
        }
        const admits = probe.admit(ids);
        for (let at = 0; at < ids.length; at++) {
          if (!admits(ids[at])) continue;
          candidates.push(estimates[at], ids[at]);
          if (estimates[at] <= bar) continue;
          gains++;
          worst.push(-estimates[at], ids[at]);
          if (worst.size > limit) worst.pop();
          if (worst.size === limit) bar = -worst.top;
        }
      }
      if (!rough && gains > worst.size / 50) enough = Math.max(enough, PATIENCE * start);
    }
    return { candidates, error, allowance };
  }
}
