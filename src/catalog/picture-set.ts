import { topPositions } from "../vectors/top.ts";
import { VectorSet } from "../vectors/vector-set.ts";
import type { Catalog } from "./catalog.ts";
import type { Neighbour, NeighbourOptions } from "./vector-index.ts";
import { finestVector, type Space, vectorBytes } from "./vectors.ts";

/** Pictures read from the catalog at a time. */
const PAGE = 1_000;

/** Some pictures' vectors, held in memory and scored exactly. */
export class PictureSet {
  /** By row. */
  readonly pictures: number[] = [];
  readonly #vectors: VectorSet;

  constructor(width: number) {
    this.#vectors = new VectorSet(width);
  }

  /** Stores a vector's bytes in a new row or a given one, and returns the row. */
  put(picture: number, data: Uint8Array, row = this.pictures.length): number {
    if (row === this.pictures.length) this.#vectors.add(finestVector(data));
    else this.#vectors.set(row, finestVector(data));
    this.pictures[row] = picture;
    return row;
  }

  /** Replaces all that it holds by those of `pictures` that have a vector. */
  load(catalog: Catalog, space: Space, pictures: number[]): void {
    this.pictures.length = 0;
    this.#vectors.clear();
    for (let first = 0; first < pictures.length; first += PAGE) {
      vectorBytes(catalog, pictures.slice(first, first + PAGE), space).forEach((data, at) => {
        if (data) this.put(pictures[first + at], data);
      });
    }
  }

  scores(query: Float32Array, centre?: Float32Array): Float32Array {
    return centre ? this.#vectors.centredCosines(query, centre) : this.#vectors.dots(query);
  }

  nearest(
    query: Float32Array,
    { limit, threshold, centre }: NeighbourOptions,
    excludedRows: number[] = [],
  ): Neighbour[] {
    if (excludedRows.length === this.pictures.length) return [];
    const scores = this.scores(query, centre);
    for (const row of excludedRows) scores[row] = -Infinity;
    return topPositions(scores, limit, threshold).map((row) => ({ picture: this.pictures[row], score: scores[row] }));
  }
}
