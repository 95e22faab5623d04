import { explained, KithError } from "../errors.ts";
import type { OnProgress } from "../progress.ts";
import { FileSearch } from "./approximate/file-search.ts";
import { DamagedIndex } from "./approximate/index-file.ts";
import { currentEdition, type Edition, isOutgrown, openEdition, renewIndex } from "./approximate/upkeep.ts";
import type { Catalog } from "./catalog.ts";
import { ExactIndex } from "./exact-index.ts";
import type { Neighbour, NeighbourOptions, VectorIndex } from "./vector-index.ts";
import { countEmbedded, type Space } from "./vectors.ts";

/** From this many pictures on, a file is quicker than a scan. Nor are more than this scanned beside a file. */
const MOST_SCANNED = 20_000;
/** A job rewrites the file once this share of `MOST_SCANNED`, and this share of the file, has changed. */
const [TIDY_SHARE, FILE_SHARE] = [0.05, 0.001];
/** After failing to write a file, searches do without for this many milliseconds. */
const RETRY = 60_000;

/** Scans a small space exactly. For a large one it keeps an index file, and scans only what has changed since. */
class LocalIndex implements VectorIndex {
  readonly #catalog: Catalog;
  readonly #space: Space;
  readonly #width: number;
  readonly #mostScanned: number;
  #edition?: Edition;
  /** Absent without a sound file. */
  #search?: FileSearch;
  #recent: ExactIndex;
  #retryAt = 0;

  constructor(catalog: Catalog, space: Space, width: number, mostScanned: number) {
    this.#catalog = catalog;
    this.#space = space;
    this.#width = width;
    this.#mostScanned = mostScanned;
    this.#recent = new ExactIndex(catalog, space, width);
  }

  async search(queries: readonly Float32Array[], options: NeighbourOptions): Promise<Neighbour[][]> {
    for (;;) {
      await this.update({});
      const recent = this.#recent;
      await recent.follow();
      // Another search may have taken up a newer file meanwhile.
      if (recent !== this.#recent) continue;
      try {
        return this.#catalog.read(() => (this.#search ?? recent).nearest(queries, options));
      } catch (error) {
        this.#giveUpOn(error);
      }
    }
  }

  async update({ tidy, force }: { tidy?: boolean; force?: boolean }, onProgress?: OnProgress): Promise<void> {
    this.#takeUp(currentEdition(this.#catalog, this.#space));
    if (force) this.#check();
    while (this.#isDue(tidy, force) && (tidy || Date.now() >= this.#retryAt)) {
      const [catalog, space, seen] = [this.#catalog, this.#space, this.#edition?.name];
      try {
        await renewIndex({
          catalog,
          space,
          width: this.#width,
          fewest: this.#mostScanned,
          seen,
          isDamaged: !this.#search,
          isUrgent: !tidy,
          onProgress,
        });
      } catch (error) {
        // A full or read-only disk stops a job, and only slows a search.
        const cause = explained(error);
        if (tidy || !(cause instanceof KithError && (cause.code === "disk" || cause.code === "busy"))) throw error;
        this.#retryAt = Date.now() + RETRY;
      }
      this.#takeUp(currentEdition(catalog, space));
      // Under a running import there is always more to do.
      if (this.#search || this.#edition?.name === seen) return;
    }
  }

  close(): void {
    this.#takeUp(undefined);
  }

  #isDue(tidy = false, force = false): boolean {
    const most = this.#mostScanned;
    if (this.#search && this.#edition) {
      if (tidy && isOutgrown(this.#catalog, this.#edition, false)) return true;
      const untidy = Math.min(most, Math.max(TIDY_SHARE * most, FILE_SHARE * this.#search.size));
      return this.#recent.wouldReach(force ? 1 : Math.ceil(tidy ? untidy : most));
    }
    if (this.#edition) return true;
    return this.#recent.wouldReach(most) && countEmbedded(this.#catalog, this.#space, most) === most;
  }

  #takeUp(edition: Edition | undefined): void {
    if (edition?.name === this.#edition?.name) return;
    const file = openEdition(this.#catalog, edition);
    this.#search?.file.close();
    this.#edition = edition;
    this.#recent = new ExactIndex(this.#catalog, this.#space, this.#width, file && edition?.revision);
    this.#search = file && new FileSearch(this.#catalog, this.#space, file, this.#recent);
  }

  #check(): void {
    const file = this.#search?.file;
    try {
      for (const partition of file?.summary.sizes.keys() ?? []) file?.read(partition);
    } catch (error) {
      this.#giveUpOn(error);
    }
  }

  #giveUpOn(error: unknown): void {
    if (!(error instanceof DamagedIndex)) throw error;
    this.#search?.file.close();
    this.#search = undefined;
    this.#recent = new ExactIndex(this.#catalog, this.#space, this.#width);
  }
}

/** The index that this machine keeps of a space. */
export function localIndex(catalog: Catalog, space: Space, width: number, mostScanned = MOST_SCANNED): VectorIndex {
  return new LocalIndex(catalog, space, width, mostScanned);
}
