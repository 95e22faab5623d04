import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import pLimit from "p-limit";
import type { Catalog } from "../../catalog/catalog.ts";
import { changesAfter, countChangesAfter, type Position } from "../../catalog/change-log.ts";
import type { Space } from "../../catalog/vectors.ts";
import { withLock } from "../../system/lock.ts";
import { documentReader, pictureFields } from "./documents.ts";
import { isFault } from "./faults.ts";
import type { Link } from "./link.ts";
import { isOwnClaim, nextClaim, ownId, takeNewId } from "./ownership.ts";
import { type IndexState, type Mark, ShardedIndex, UNMARKED } from "./sharded-index.ts";

/** Pictures in one request, about 3 MB; requests in one round; and how many of those are under way at once. */
const PAGE = 1_000;
const PAGES_A_ROUND = 16;
const AT_ONCE = 4;
const FEWEST_SHARDS = 3;
const PICTURES_A_SHARD = 10_000_000;

const earliest = (marks: Mark[]): Position =>
  marks.toSorted((a, b) => a.revision - b.revision || a.picture - b.picture)[0];

/** A catalog with no id has no indexes, but asking for them still shows a fault in the address or the credentials. */
export const indexPrefix = (link: Link, id = "none") => `${link.settings.prefix}-${id}-`;

/** Keeps one space's index in step with the catalog. Any number of processes may do so: they take turns by rounds. */
export class Mirror {
  readonly catalog: Catalog;
  readonly link: Link;
  readonly space: Space;
  readonly width: number;
  /** As the last round found them. */
  shards = FEWEST_SHARDS;

  constructor(catalog: Catalog, link: Link, space: Space, width: number) {
    this.catalog = catalog;
    this.link = link;
    this.space = space;
    this.width = width;
  }

  /** The index by its name, whether it exists or not. */
  get index(): ShardedIndex {
    return new ShardedIndex(this.link, indexPrefix(this.link, ownId(this.catalog)) + this.space.id);
  }

  /** Makes the index if there is none, which shows whether the cluster can hold it. */
  async prepare(): Promise<void> {
    await this.link.patiently(() => this.#inTurn(() => this.#open()));
  }

  /** How many pictures have changed since they were sent, counting up to `most`. It changes nothing. */
  async backlog(most?: number): Promise<number> {
    const state = await this.link.patiently(() => this.index.read());
    return countChangesAfter(this.catalog, earliest(state && this.#isOwn(state) ? state.marks : [UNMARKED]), most);
  }

  /**
   * Sends changes until searches see all that the catalog had at the call, and returns the revision that they see.
   * `onRound` gets the number of pictures dealt with, and may throw to stop.
   */
  async catchUp(onRound?: (pictures: number) => void): Promise<number> {
    const wanted = this.catalog.revision;
    for (let losses = 0; ; ) {
      try {
        const { whole, pictures } = await this.link.patiently(() => this.#inTurn(() => this.#round(wanted)));
        onRound?.(pictures);
        if (whole >= wanted) return whole;
      } catch (error) {
        if (!isFault(error, "missing") || ++losses > 1) throw error;
      }
    }
  }

  /** Deletes the index, unless it turns out to be another catalog's. */
  remove(): Promise<void> {
    return this.#inTurn(async () => {
      const { index } = this;
      // An index that has lost shards can't be read, and is what a rebuild is for.
      const state = await index
        .read()
        .catch((error) => (isFault(error, "passing") ? undefined : Promise.reject(error)));
      if (state && !this.#isOwn(state)) takeNewId(this.catalog);
      else await this.link.patiently(() => index.delete());
    });
  }

  async #round(wanted: number): Promise<{ whole: number; pictures: number }> {
    const { catalog, space } = this;
    let state = await this.#open();
    const { index } = this;
    this.shards = state.marks.length;
    const whole = Math.min(...state.marks.map((mark) => mark.whole));
    if (whole >= wanted) return { whole, pictures: 0 };

    // All is read before the claim is made, so that nothing is sent which a power cut could take from the catalog.
    const { pages, position, pictures, revision } = await this.#readChanges(earliest(state.marks), state.born);
    const claim = nextClaim(catalog, space.id, Math.max(...state.marks.map((mark) => mark.claim)));
    state = await index.mark(
      state,
      state.marks.map((mark) => ({ ...mark, claim })),
    );
    const limit = pLimit(AT_ONCE);
    await limit.map(pages, (page) => index.send(page)).finally(limit.clearQueue);
    const mark = { ...position, whole: revision ?? whole, claim };
    await index.mark(
      state,
      state.marks.map(() => mark),
      revision !== undefined,
    );
    return { whole: mark.whole, pictures };
  }

  /** `revision` is the catalog's, if the changes reach to the end of its log. */
  async #readChanges(from: Position, born: number) {
    const { catalog, space } = this;
    const documentOf = documentReader(catalog);
    const pages: Parameters<ShardedIndex["send"]>[0][] = [];
    let [position, pictures] = [{ revision: from.revision, picture: from.picture }, 0];
    let revision: number | undefined;
    while (revision === undefined && pages.length < PAGES_A_ROUND) {
      catalog.read(() => {
        const changes = changesAfter(catalog, space, position, PAGE);
        // A picture that has had no vector since the index was made has no document to delete.
        const needed = changes.filter((change) => change.data || change.revision > born);
        pages.push(needed.map((change) => ({ ...change, document: documentOf(change) })));
        const last = changes.at(-1) ?? position;
        position = { revision: last.revision, picture: last.picture };
        pictures += changes.length;
        if (changes.length < PAGE) revision = catalog.revision;
      });
      await breathe();
      this.link.stopIfClosed();
    }
    return { pages, position, pictures, revision };
  }

  async #open(): Promise<IndexState> {
    const { catalog, link } = this;
    const state = await this.index.read();
    if (state && this.#isOwn(state)) return state;
    if (state || !ownId(catalog)) takeNewId(catalog);
    const pictures = catalog.value<number>("SELECT max(id) FROM pictures") ?? 0;
    const shards = link.settings.shards ?? Math.max(FEWEST_SHARDS, Math.ceil(pictures / PICTURES_A_SHARD));
    return this.index.create(pictureFields(this.width), shards, catalog.revision);
  }

  #isOwn({ marks }: IndexState): boolean {
    return marks.every(({ claim }) => isOwnClaim(this.catalog, this.space.id, claim));
  }

  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    return withLock(join(this.catalog.folder, "search-cluster.lock"), work, () => this.link.stopIfClosed());
  }
}
