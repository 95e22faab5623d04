import { open, stat } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { isInBucket } from "../../files/address.ts";
import type { FoundPicture } from "../../files/walk.ts";
import { stampOf } from "../reading/read-file.ts";

/** A file must stay the same for this long, in milliseconds. Two looks tell, since a drive's clock may be wrong. */
const QUIET = 2_000;
/** No drive's clock is further off than this, so a file that changed earlier isn't being copied. */
const DAY = 86_400_000;

/** Whether a file is empty, or starts as a JPEG or PNG and lacks the end of one. */
async function isCutOff({ path, size }: FoundPicture): Promise<boolean> {
  if (size < 16) return true;
  const file = await open(path);
  try {
    const bytesAt = async (position: number) => (await file.read(Buffer.alloc(8), 0, 8, position)).buffer;
    const [head, tail] = [await bytesAt(0), await bytesAt(size - 8)];
    if (head.readUInt16BE() === 0xffd8) return !tail.includes("ffd9", 0, "hex");
    return head.includes("PNG") && !tail.includes("IEND");
  } finally {
    await file.close();
  }
}

/** Keeps one pass from reading files that are still being written. */
export class Arrivals {
  /** The files left for a later pass, each as its stamp and path. */
  readonly waiting: string[] = [];
  readonly #overdue: Set<string>;
  readonly #seenAt = new WeakMap<FoundPicture, number>();

  /** `overdue` are entries of earlier passes' `waiting` that are taken as they are, cut off or not. */
  constructor(overdue: string[]) {
    this.#overdue = new Set(overdue);
  }

  /** Notes that a listing has just found these. */
  see(pictures: FoundPicture[]): void {
    for (const found of pictures) this.#seenAt.set(found, performance.now());
  }

  /** Looks again, once the file has had time to change. */
  async isFinished(found: FoundPicture): Promise<boolean> {
    // An object appears whole, or not at all.
    if (isInBucket(found.path)) return true;
    const recent = [found, ...found.sidecars].filter(({ changed }) => changed > Date.now() - DAY);
    const entry = `${stampOf(found)} ${found.path}`;
    if (recent.length === 0) return true;
    const rest = (this.#seenAt.get(found) as number) + QUIET - performance.now();
    if (rest > 0) await setTimeout(rest);
    let finished = true;
    try {
      for (const file of recent) {
        const { size, mtimeMs: modified, ctimeMs: changed } = await stat(file.path);
        finished &&= stampOf({ size, modified, changed }) === stampOf(file);
      }
      // A copy can stall for longer than QUIET.
      if (finished && recent[0] === found && !this.#overdue.has(entry)) finished = !(await isCutOff(found));
    } catch (error) {
      // One that has gone was a step in some program's saving. Any other fault is for the reader to report.
      finished = (error as NodeJS.ErrnoException).code !== "ENOENT";
    }
    if (!finished) this.waiting.push(entry);
    return finished;
  }
}
