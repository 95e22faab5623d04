import type { PictureFilter } from "./filter.ts";

export interface Neighbour {
  picture: number;
  score: number;
}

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
}

/** Finds pictures in one space, and follows the catalog without being told. */
export interface VectorIndex {
  /** For each query, its neighbours, best first. */
  search(queries: readonly Float32Array[], options: NeighbourOptions): Promise<Neighbour[][]>;
  /** Lets go of any files that it holds open. */
  close?(): void;
}
