import { type PictureFilter, passesAll } from "../../catalog/filter.ts";
import type { Neighbour } from "../../catalog/vector-index.ts";
import type { Space } from "../../catalog/vectors.ts";
import { haveWords, picturesWithWords } from "../../catalog/word-search.ts";
import { type Cutoff, cutoffOf } from "../../retrieval/cutoff.ts";
import { dot } from "../../vectors/vector.ts";
import type { Context } from "../context.ts";
import { type CodedPictures, centreIn, type SearchModel } from "./model.ts";
import type { Query } from "./query.ts";

export interface Ranked extends Neighbour {
  match: boolean;
}

export interface Ranking {
  /** In any order. */
  ranked: Ranked[];
  /** A longer look might find more matches. */
  more: boolean;
}

/** A way to rank. It looks at about `size` pictures, so that its work doesn't grow with the collection. */
export type Method = (scope: Scope, query: Query, size: number) => Promise<Ranking>;

/** How many of the whole collection's best pictures a filtered search looks at to find where the matches end. */
const CUTOFF_DEPTH = 512;
/** All but this many of them are only counted and averaged. */
const CUTOFF_SURE = 20;
/** Pictures are read and scored this many at a time, so that a long answer takes little memory. */
const PAGE = 512;

export function* pagesOf(pictures: number[]): Generator<number[]> {
  for (let start = 0; start < pictures.length; start += PAGE) yield pictures.slice(start, start + PAGE);
}

/** The pictures that one search may return, and the ways to find candidates among them. */
export class Scope {
  readonly context: Context;
  readonly model: SearchModel;
  readonly filter: PictureFilter;
  /** The query's own examples. */
  readonly excluded: ReadonlySet<number | undefined>;
  /** Stands in for the stored codes. */
  coded?: CodedPictures;

  constructor(context: Context, model: SearchModel, filter: PictureFilter, { examples }: Query) {
    this.context = context;
    this.model = model;
    this.filter = filter;
    this.excluded = new Set(examples.map(({ picture }) => picture));
  }

  centre(space: Space): Float32Array {
    return centreIn(this.context, this.model, space);
  }

  /** By the plain product with `direction`; or given a space, by its cosine with the pictures there, less their mean. */
  async nearest(direction: Float32Array, size: number, space?: Space, sure = size): Promise<Neighbour[]> {
    const { filter, excluded } = this;
    const centre = space && this.centre(space);
    const options = { limit: size + excluded.size, sure: sure + excluded.size, filter, centre };
    const [found] = await this.context.index(space).search([direction], options);
    return found.filter(({ picture }) => !this.excluded.has(picture)).slice(0, size);
  }

  /** Where a text's matches end, given its `nearest`. That is a matter of the whole collection, whatever the filter. */
  async cutoff(text: Float32Array, nearest: Neighbour[], size: number): Promise<Cutoff> {
    const limit = Math.max(size, CUTOFF_DEPTH);
    const [best] = passesAll(this.filter)
      ? [nearest]
      : await this.context.index().search([text], { limit, sure: CUTOFF_SURE });
    const { pictures, topics } = this.model;
    return cutoffOf({ best: best.map(({ score }) => score), mean: dot(text, topics.mean), pictures });
  }

  /** Up to `size` pictures that have the query's words. */
  withWords({ words }: Query, size: number): number[] {
    const found = words ? picturesWithWords(this.context.catalog, words, this.filter, size + this.excluded.size) : [];
    return found.filter((picture) => !this.excluded.has(picture)).slice(0, size);
  }

  /** `named`, from `withWords`, and any of the `others` that it had no room for. */
  alsoWithWords({ words }: Query, named: number[], size: number, others: number[]): Set<number> {
    const known = new Set(named);
    const unknown = others.filter((picture) => !known.has(picture));
    if (words && named.length === size)
      for (const picture of haveWords(this.context.catalog, words, unknown)) known.add(picture);
    return known;
  }
}

/** Looks further and further, until all matches are in the ranking, or `enough` of the best. */
export async function rankMatches(
  method: Method,
  scope: Scope,
  query: Query,
  size: number,
  enough = Infinity,
): Promise<Ranked[]> {
  const { ranked, more } = await method(scope, query, size);
  const isEnough = size >= 2 * enough && ranked.filter(({ match }) => match).length >= enough;
  return more && !isEnough ? rankMatches(method, scope, query, 4 * size, enough) : ranked;
}
