import { KithError } from "../../errors.ts";
import type { Source } from "../source.ts";

/** A sound file is read a few times over at most, and in far larger steps than this on average. */
const PASSES = 4;
const STEP_BYTES = 64;
const SPARE = { bytes: 64 * 1024 * 1024, steps: 500_000 };

/**
 * Bounds the work on a file by its size. Offsets and counts come from the file, so a small one could otherwise name
 * the same bytes a million times over, or hold millions of empty parts.
 */
export function metered(source: Source): Source {
  let bytes = SPARE.bytes + PASSES * source.size;
  let steps = SPARE.steps + source.size / STEP_BYTES;
  return {
    size: source.size,
    read(start, length) {
      bytes -= Math.max(0, Math.min(length, source.size - start));
      if (bytes < 0 || --steps < 0) {
        throw new KithError("bad-input", "The file is damaged: it lists far more parts than it can hold");
      }
      return source.read(start, length);
    },
  };
}
