import type { OnProgress } from "../progress.ts";
import type { PictureFilter } from "./filter.ts";

export interface Neighbour {
  picture: number;
  score: number;
}

export const bestFirst = (a: Neighbour, b: Neighbour): number => b.score - a.score || a.picture - b.picture;

export interface NeighbourOptions {
  /** The most to return for each query; `Infinity` with a `threshold` returns all above it. */
  limit: number;
  /** Only scores above this. */
  threshold?: number;
  /**
   * Without it, a score is the product of the query and a picture's unit vector. With it, the cosine between the
   * query, from which the caller has taken the right mean, and the picture less `centre`. Reuse the same array.
   */
  centre?: Float32Array;
  filter?: PictureFilter;
  /** For candidates that will be ranked again: only this many of the best need an approximate index's full recall. */
  sure?: number;
  /**
   * For the neighbours of many pictures: an approximate index does the same small work for each query at any size, and
   * may miss a few more. Without a `threshold`, its scores are then estimates, good to about 0.02.
   */
  rough?: boolean;
}

/** Finds pictures in one space, and follows the catalog without being told. */
export interface VectorIndex {
  /** For each query, its neighbours, best first. */
  search(queries: readonly Float32Array[], options: NeighbourOptions): Promise<Neighbour[][]>;
  /**
   * Does now the upkeep that would otherwise hold up a search. A job adds `tidy` for what would only slow searches
   * down, and `force` to check everything.
   */
  update?(options: { tidy?: boolean; force?: boolean }, onProgress?: OnProgress): Promise<void>;
  /** Lets go of any files that it holds open. */
  close?(): void;
}
