import { Prober } from "../../vectors/partitions/prober.ts";
import type { Catalog } from "../catalog.ts";
import type { ExactIndex } from "../exact-index.ts";
import { passesAll } from "../filter.ts";
import { PictureSet } from "../picture-set.ts";
import { type Sieve, sieveOf } from "../sieve.ts";
import { bestFirst, type Neighbour, type NeighbourOptions } from "../vector-index.ts";
import type { Space } from "../vectors.ts";
import type { IndexFile } from "./index-file.ts";
import { rescore } from "./rescoring.ts";

/** Reading one picture's vector costs about as much as scanning this many codes. */
const READ_COST = 1_000;
/** The most pictures of a narrow filter that are held in memory. */
const MOST_HELD = 10_000;

const total = (counts: Uint32Array) => counts.reduce((sum, count) => sum + count, 0);

/** Searches an index file, together with the pictures that have changed since it was written. */
export class FileSearch {
  readonly file: IndexFile;
  readonly size: number;
  readonly #catalog: Catalog;
  readonly #space: Space;
  readonly #recent: ExactIndex;
  readonly #prober: Prober;
  readonly #teaching: number;
  readonly #page: PictureSet;
  /** The pictures of the last narrow filter, once they are `held`, and how many queries it has had. */
  readonly #few: PictureSet;
  #narrow?: { sieve: Sieve; queries: number; held: boolean };

  constructor(catalog: Catalog, space: Space, file: IndexFile, recent: ExactIndex) {
    const { summary } = file;
    const width = summary.codebook.mean.length;
    this.file = file;
    this.size = total(summary.sizes);
    this.#catalog = catalog;
    this.#space = space;
    this.#recent = recent;
    this.#prober = new Prober(summary.codebook, { ...summary, read: (partition, rows) => file.read(partition, rows) });
    this.#teaching = total(summary.teaching);
    this.#page = new PictureSet(width);
    this.#few = new PictureSet(width);
  }

  nearest(queries: readonly Float32Array[], options: NeighbourOptions): Neighbour[][] {
    const { limit, threshold = -Infinity, centre, filter = {}, rough } = options;
    if (limit < 1 || queries.length === 0) return queries.map(() => []);
    // The file knows which pictures teach.
    const needsSieve = !passesAll({ ...filter, teaches: false });
    const sieve =
      needsSieve || (filter.teaches && this.#teaching <= MOST_HELD) ? sieveOf(this.#catalog, filter) : undefined;
    if (sieve && this.#holds(sieve, queries.length, limit))
      return queries.map((query) => this.#few.nearest(query, options));

    const counts = filter.teaches ? this.file.summary.teaching : this.file.summary.sizes;
    const admits = (picture: number) =>
      (!needsSieve || Boolean(sieve?.passes(picture))) && !this.#recent.knows(picture);
    const admit = (pictures: number[]) => {
      if (needsSieve) sieve?.test(pictures);
      return admits;
    };
    const recent = this.#recent.nearest(queries, options);
    return queries.map((query, at) => {
      const shortlist = this.#prober.probe(query, { limit, threshold, centre, counts, admit, rough });
      const { candidates } = shortlist;
      const found = recent[at];
      if (rough && threshold === -Infinity) {
        for (let rank = 0; rank < limit && candidates.size > 0; rank++) {
          found.push({ score: candidates.top, picture: candidates.pop() });
        }
      } else {
        const scored = rescore(shortlist, options, (pictures) => {
          this.#page.load(this.#catalog, this.#space, pictures);
          return { pictures: this.#page.pictures, scores: this.#page.scores(query, centre) };
        });
        for (const neighbour of scored) found.push(neighbour);
      }
      return found.sort(bestFirst).slice(0, limit);
    });
  }

  /** Loads the pictures of a narrow filter, once that costs less than scanning most of the file for each query. */
  #holds(sieve: Sieve, queries: number, limit: number): boolean {
    if (!sieve.isNarrow) return false;
    if (this.#narrow?.sieve !== sieve) this.#narrow = { sieve, queries: 0, held: false };
    const narrow = this.#narrow;
    narrow.queries += queries;
    const worth = Math.min(MOST_HELD, narrow.queries * (this.size / READ_COST + 2 * limit));
    if (!narrow.held && sieve.list().length <= worth) {
      this.#few.load(this.#catalog, this.#space, sieve.list());
      narrow.held = true;
    }
    return narrow.held;
  }
}
