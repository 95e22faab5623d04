import { setImmediate as breathe, setTimeout } from "node:timers/promises";
import type { Catalog } from "../../catalog/catalog.ts";
import type { PictureFilter } from "../../catalog/filter.ts";
import { PictureSet } from "../../catalog/picture-set.ts";
import { sieveOf } from "../../catalog/sieve.ts";
import { bestFirst, type Neighbour, type NeighbourOptions, type VectorIndex } from "../../catalog/vector-index.ts";
import { addScaled, dot, normalised, quantised } from "../../vectors/vector.ts";
import { Candidates } from "./candidates.ts";
import { MOST_TERMS } from "./documents.ts";
import { ClusterFault, isFault } from "./faults.ts";
import type { Mirror } from "./mirror.ts";

/** A search waits while up to this many changed pictures are sent, and beyond that says how far behind the cluster is. */
const LONGEST_BACKLOG = 100_000;
/** Milliseconds before each further try at an index that is out of step. */
const PAUSES = [0, 200, 1_000];
/** For n results, 2n candidates and this many more are scored. */
const SPARE = 32;
/** Candidates scored between two turns of the event loop. */
const PAGE = 2_000;
/** Where a threshold may end the list early, or a filter is applied here, lists grow from this length by fours. */
const FIRST_LENGTH = 128;
/** The centred cosine near which the cluster's order is truest; see `directionOf`. */
const USUAL_COSINE = 0.2;

/**
 * The cluster ranks by plain products. For a unit v, the centred cosine q·(v − c) / |v − c| is above t where
 * q·(v − c) − t |v − c| > 0, and as |v − c|² = 1 + |c|² − 2 v·c, that is nearly linear: (q + t c / ρ)·v is above a
 * constant, with ρ = √(1 − |c|²) the usual distance from the centre. So one index serves every centre.
 */
function directionOf(query: Float32Array, { centre, threshold = 0 }: NeighbourOptions): Int8Array {
  if (!centre) return quantised(query);
  const distance = Math.sqrt(Math.max(1 - dot(centre, centre), 1e-4));
  return quantised(addScaled(normalised(query), centre, Math.max(threshold, USUAL_COSINE) / distance));
}

/** Themes and lists go to the cluster as ids where they are short. Otherwise its candidates are sifted here. */
function splitFilter(catalog: Catalog, { theme, only, ...rest }: PictureFilter) {
  if (!theme && !only) return { sent: rest };
  const sieve = sieveOf(catalog, { theme, only });
  if (sieve.estimate <= MOST_TERMS) return { sent: { ...rest, only: sieve.list() } };
  const sift = (found: number[]) => {
    sieve.test(found);
    return found.filter((picture) => sieve.passes(picture));
  };
  return { sent: rest, sift };
}

/** Takes candidates from OpenSearch, and scores them by the catalog's vectors, as the embedded index would. */
export class RemoteIndex implements VectorIndex {
  readonly #mirror: Mirror;
  readonly #scored: PictureSet;
  /** The revision that the cluster was last seen to have. */
  #whole = -1;
  #catchingUp?: Promise<void>;

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
    this.#scored = new PictureSet(mirror.width);
  }

  async search(queries: readonly Float32Array[], options: NeighbourOptions): Promise<Neighbour[][]> {
    const { revision } = this.#mirror.catalog;
    for (let failures = 0; ; failures++) {
      try {
        await this.#reach(revision);
        return await this.#rank(queries, options, revision);
      } catch (error) {
        // Catching up mends an index that was deleted or has lost changes, and a replica that lags gets a moment.
        if (!isFault(error, "missing", "stale") || failures === PAUSES.length) throw error;
        this.#whole = -1;
        await setTimeout(PAUSES[failures]);
      }
    }
  }

  async #reach(revision: number): Promise<void> {
    const mirror = this.#mirror;
    while (this.#whole < revision) {
      const backlog = await mirror.backlog(LONGEST_BACKLOG + 1);
      this.#catchingUp ??= mirror
        .catchUp()
        .then((whole) => {
          this.#whole = whole;
        })
        .finally(() => {
          this.#catchingUp = undefined;
        });
      if (backlog <= LONGEST_BACKLOG) await this.#catchingUp;
      else {
        // A process that stays, such as a server, goes on sending.
        this.#catchingUp.catch(() => {});
        const problem = `lacks more than ${LONGEST_BACKLOG.toLocaleString("en")} of the catalog's pictures`;
        throw new ClusterFault("refused", mirror.link.settings, problem, "run kith sync, or let the indexing finish");
      }
    }
  }

  async #rank(queries: readonly Float32Array[], options: NeighbourOptions, revision: number): Promise<Neighbour[][]> {
    const { limit, threshold, filter = {} } = options;
    const { sent, sift } = splitFilter(this.#mirror.catalog, filter);
    const candidates = new Candidates(this.#mirror, revision, sent, options.rough);
    const answers = queries.map((): Neighbour[] => []);
    let open = limit >= 1 ? [...queries.keys()] : [];
    for (let length = threshold === undefined ? limit : Math.min(limit, FIRST_LENGTH); open.length > 0; length *= 4) {
      const count = 2 * length + SPARE;
      const lists = await candidates.find(
        open.map((at) => directionOf(queries[at], options)),
        count,
      );
      const unfinished: number[] = [];
      for (const [row, at] of open.entries()) {
        const passing = sift?.(lists[row]) ?? lists[row];
        answers[at] = await this.#best(queries[at], passing, options);
        // The list is settled once the candidates that it has no use for are as many as those that it has.
        const isSettled = passing.length >= 2 * answers[at].length + SPARE / 2;
        if (lists[row].length === count && !isSettled) unfinished.push(at);
      }
      open = unfinished;
    }
    return answers;
  }

  /** A picture that has gone since it was found is left out. */
  async #best(query: Float32Array, pictures: number[], options: NeighbourOptions): Promise<Neighbour[]> {
    const { catalog, space, link } = this.#mirror;
    const sorted = pictures.toSorted((a, b) => a - b);
    const pages: Neighbour[][] = [];
    for (let first = 0; first < sorted.length; first += PAGE) {
      await breathe();
      link.stopIfClosed();
      this.#scored.load(catalog, space, sorted.slice(first, first + PAGE));
      pages.push(this.#scored.nearest(query, options));
    }
    return pages.flat().sort(bestFirst).slice(0, options.limit);
  }
}
