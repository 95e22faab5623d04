import { createHash } from "node:crypto";
import { statSync } from "node:fs";
import { isInBucket } from "../../files/address.ts";
import { walk } from "../../files/walk.ts";

/** A look is followed by a rest this many times as long, so each kind takes 1% of the time. */
const REST = 100;
/** The same for a full look that a changed folder calls for. */
const SHORT_REST = 5;
/** Each request to a bucket has a price, so the rest after a look at one goes by their number. In milliseconds. */
const BUCKET_REST = { least: 10_000, aRequest: 500 };
/** The most keys that one request lists. */
const PAGE = 1_000;

/** What shows that a file was edited, or that a folder gained or lost a name. */
export function stateOf(path: string): string {
  try {
    const { dev, ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${dev} ${ino} ${size} ${mtimeMs} ${ctimeMs}`;
  } catch {
    return "away";
  }
}

/**
 * Follows one root by looking, since network drives send no events, and a subscription keeps a drive from being
 * ejected. A quick look at the folders alone finds most changes; only a full one finds a file edited in place.
 */
export class Survey {
  readonly #root: string;
  #folders = new Map<string, string>();
  #pictures = 0;
  #digest = "";
  #stirred = false;
  #quickDue = 0;
  #full = { ended: 0, took: 0 };

  constructor(root: string) {
    this.#root = root;
  }

  /** Text that changes when the root's pictures or sidecars do, as of the last look that was due. */
  async digest(exclude: string[]): Promise<string> {
    const start = performance.now();
    if (isInBucket(this.#root)) return this.#bucketDigest(start, exclude);
    if (!this.#stirred && start >= this.#quickDue) {
      this.#stirred = [...this.#folders].some(([folder, state]) => stateOf(folder) !== state);
      this.#quickDue = start + REST * (performance.now() - start);
    }
    const { ended, took } = this.#full;
    if (start >= ended + took * (this.#stirred ? SHORT_REST : REST)) await this.#lookAtFiles(exclude);
    return this.#digest;
  }

  /** A bucket has no quick look. One that can't be listed counts as changed, so that a pass reports why. */
  async #bucketDigest(now: number, exclude: string[]): Promise<string> {
    const rest = Math.max(BUCKET_REST.least, BUCKET_REST.aRequest * (this.#folders.size + this.#pictures / PAGE));
    if (this.#digest && now < this.#full.ended + rest) return this.#digest;
    await this.#lookAtFiles(exclude).catch(() => {
      [this.#digest, this.#full] = ["away", { ended: performance.now(), took: 0 }];
    });
    return this.#digest;
  }

  async #lookAtFiles(exclude: string[]): Promise<void> {
    const start = performance.now();
    const folders = new Map<string, string>();
    // A sum, since the order of the walk changes with any file in a folder.
    let sum = 0n;
    this.#pictures = 0;
    for await (const listing of walk(this.#root, { exclude })) {
      folders.set(listing.folder, stateOf(listing.folder));
      this.#pictures += listing.pictures.length;
      if (listing.pictures.length + listing.problems.length === 0) continue;
      sum += createHash("sha1").update(JSON.stringify(listing)).digest().readBigUInt64LE();
    }
    // A change between a folder's listing and its state would be missed, so a change is always looked at twice.
    this.#stirred = this.#digest !== "" && this.#digest !== String(sum);
    [this.#folders, this.#digest] = [folders, String(sum)];
    this.#full = { ended: performance.now(), took: performance.now() - start };
  }
}
