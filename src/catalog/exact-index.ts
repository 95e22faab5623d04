import { setImmediate as breathe } from "node:timers/promises";
import type { Catalog } from "./catalog.ts";
import { changesAfter, countChangesAfter, endOf, type Position } from "./change-log.ts";
import { type PictureFilter, passesAll, picturesPassing } from "./filter.ts";
import { PictureSet } from "./picture-set.ts";
import type { Neighbour, NeighbourOptions, VectorIndex } from "./vector-index.ts";
import type { Space } from "./vectors.ts";

/** Pictures read from the catalog between two turns of the event loop. */
const PAGE = 5_000;

/** Holds a space's vectors in memory, and scans them all; with `since`, those of the pictures that changed after it. */
export class ExactIndex implements VectorIndex {
  readonly #catalog: Catalog;
  readonly #space: Space;
  readonly #isPart: boolean;
  /** Its picture is 0 in the row of one that has gone. */
  readonly #held: PictureSet;
  readonly #rows = new Map<number, number | undefined>();
  /** The last change that has been read. */
  #position: Position;
  #lastFilter?: { key: string; excluded: number[] };

  constructor(catalog: Catalog, space: Space, width: number, since?: number) {
    this.#catalog = catalog;
    this.#space = space;
    this.#position = endOf(since ?? -1);
    this.#isPart = since !== undefined;
    this.#held = new PictureSet(width);
  }

  async search(queries: readonly Float32Array[], options: NeighbourOptions): Promise<Neighbour[][]> {
    await this.follow();
    return this.nearest(queries, options);
  }

  /** Whether following the catalog may bring it to `size` pictures or more. */
  wouldReach(size: number): boolean {
    return this.#rows.size + countChangesAfter(this.#catalog, this.#position, size) >= size;
  }

  /** Whether it has read a change of this picture, even its removal. */
  knows(picture: number): boolean {
    return this.#rows.size > 0 && this.#rows.has(picture);
  }

  async follow(): Promise<void> {
    for (;;) {
      const changes = changesAfter(this.#catalog, this.#space, this.#position, PAGE);
      for (const { picture, revision, data } of changes) {
        this.#position = { revision, picture };
        const row = this.#rows.get(picture);
        if (data) this.#rows.set(picture, this.#held.put(picture, data, row));
        else if (row !== undefined) this.#held.pictures[row] = 0;
        else if (this.#isPart) this.#rows.set(picture, undefined);
      }
      if (changes.length < PAGE) return;
      await breathe();
    }
  }

  /** Searches what it holds now. */
  nearest(queries: readonly Float32Array[], options: NeighbourOptions): Neighbour[][] {
    const excluded = this.#excludedRows(options.filter ?? {});
    return queries.map((query) => this.#held.nearest(query, options, excluded));
  }

  #excludedRows(filter: PictureFilter): number[] {
    const { pictures } = this.#held;
    const key = JSON.stringify([this.#position, filter]);
    if (this.#lastFilter?.key !== key) {
      const only = this.#isPart ? (filter.only?.filter((picture) => this.knows(picture)) ?? pictures) : filter.only;
      const passing = passesAll(filter) ? undefined : new Set(picturesPassing(this.#catalog, { ...filter, only }));
      const excluded = [...pictures.keys()].filter((row) => !(passing ? passing.has(pictures[row]) : pictures[row]));
      this.#lastFilter = { key, excluded };
    }
    return this.#lastFilter.excluded;
  }
}
