import { setTimeout } from "node:timers/promises";
import type { Catalog } from "../../catalog/catalog.ts";
import type { VectorIndex } from "../../catalog/vector-index.ts";
import type { Space } from "../../catalog/vectors.ts";
import type { OnProgress } from "../../progress.ts";
import { isFault } from "./faults.ts";
import { Link } from "./link.ts";
import { indexPrefix, Mirror } from "./mirror.ts";
import { ownId } from "./ownership.ts";
import { RemoteIndex } from "./remote-index.ts";
import type { SearchClusterSettings } from "./settings.ts";
import { ShardedIndex } from "./sharded-index.ts";

const STAGE = "Updating the search cluster";
/** Milliseconds between two looks at the catalog's changes while a job runs. */
const FOLLOWING_GAP = 5_000;

/** A catalog's indexes in an OpenSearch cluster, one for each space. */
export class SearchCluster {
  readonly #catalog: Catalog;
  readonly #link: Link;
  readonly #width: number;
  readonly #indexes = new Map<number, VectorIndex>();

  constructor(catalog: Catalog, settings: SearchClusterSettings, width: number) {
    this.#catalog = catalog;
    this.#link = new Link(settings);
    this.#width = width;
  }

  index(space: Space): VectorIndex {
    const index = this.#indexes.get(space.id) ?? new RemoteIndex(this.#mirror(space));
    this.#indexes.set(space.id, index);
    return index;
  }

  /** How many changes the spaces' indexes lack. It changes nothing. */
  async backlog(spaces: Space[]): Promise<number> {
    const counts = await Promise.all(spaces.map((space) => this.#mirror(space).backlog()));
    return counts.reduce((sum, count) => sum + count, 0);
  }

  /** Brings the spaces' indexes up to date, and returns how many changes that took. `onProgress` may throw to stop. */
  async update(spaces: Space[], onProgress: OnProgress): Promise<number> {
    const total = await this.backlog(spaces);
    let done = 0;
    const advance = (pictures: number) => {
      done += pictures;
      if (total > 0) onProgress({ stage: STAGE, done, total: Math.max(done, total), unit: "pictures" });
    };
    advance(0);
    for (const space of spaces) await this.#mirror(space).catchUp(advance);
    return done;
  }

  /** Deletes this catalog's indexes, except those of the spaces in `kept`, and returns the names of the rest. */
  async keepOnly(kept: Space[]): Promise<string[]> {
    const start = indexPrefix(this.#link, ownId(this.#catalog));
    const names: string[] = [];
    for (const { name } of await this.#link.patiently(() => ShardedIndex.list(this.#link, start))) {
      const id = Number(name.slice(start.length));
      if (kept.some((space) => space.id === id)) names.push(name);
      // The catalog may have dropped the space's row, and only its id names the index.
      else await this.#mirror({ id, name: "", generation: "" }).remove();
    }
    return names.sort();
  }

  /**
   * Sends changes while `work` makes them. A fault that someone has to put right is thrown before the work begins.
   * An outage doesn't hold the work up, unless no cluster has ever been reached, and the address is likely wrong.
   */
  async follow<Result>(spaces: Space[], work: () => Promise<Result>, onProgress: OnProgress): Promise<Result> {
    try {
      for (const space of spaces) await this.#mirror(space).prepare();
    } catch (error) {
      if (!isFault(error, "away", "broken", "passing", "busy") || !ownId(this.#catalog)) throw error;
      onProgress({ stage: "Going on without the search cluster", done: 0, note: error.problem });
    }
    const stop = new AbortController();
    const following = async () => {
      for (;;) {
        await setTimeout(FOLLOWING_GAP, null, { signal: stop.signal });
        // Whatever fails here fails again in the update that follows the work, and is reported there.
        for (const space of spaces)
          await this.#mirror(space)
            .catchUp(() => stop.signal.throwIfAborted())
            .catch(() => {});
      }
    };
    following().catch(() => {});
    return work().finally(() => stop.abort());
  }

  close(): void {
    this.#link.close();
  }

  #mirror(space: Space): Mirror {
    return new Mirror(this.#catalog, this.#link, space, this.#width);
  }
}
