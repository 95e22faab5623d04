import { Heap } from "../../vectors/heap.ts";
import type { Shortlist } from "../../vectors/partitions/prober.ts";
import type { Neighbour } from "../vector-index.ts";

/** A candidate is read while it lies within this many standard errors of the worst result. */
const DOUBT = 3.3;
/** Errors seen before their own mean and spread are trusted. */
const FEWEST_SEEN = 8;
const LARGEST_PAGE = 512;
/** Among thousands of near copies, which of them come first matters less than the wait. */
const mostRead = (limit: number) => 1_000 + 10 * limit;

/**
 * Scores a shortlist exactly, from the best estimate down, until the rest can hardly be among the best `limit`.
 * `score` leaves out the pictures that have gone, and keeps the order. The result is in no order, and may be longer.
 */
export function rescore(
  { candidates, error, allowance }: Shortlist,
  limit: number,
  threshold: number,
  score: (pictures: number[]) => { pictures: number[]; scores: Float32Array },
): Neighbour[] {
  const found: Neighbour[] = [];
  const worst = new Heap();
  let [bar, seen, sum, squares] = [threshold, 0, 0, 0];
  while (seen < mostRead(limit)) {
    const bias = seen < FEWEST_SEEN ? error : sum / seen;
    const spread = seen < FEWEST_SEEN ? error : Math.max(error, Math.sqrt(Math.max(0, squares / seen - bias ** 2)));
    const floor = bar - DOUBT * spread - (bar === threshold ? Math.max(bias, allowance) : bias);
    const size = Math.min(LARGEST_PAGE, Math.max(FEWEST_SEEN + limit - seen, FEWEST_SEEN, seen / 2));
    const [page, estimates]: number[][] = [[], []];
    while (page.length < size && candidates.top > floor) {
      estimates.push(candidates.top);
      page.push(candidates.pop());
    }
    if (page.length === 0) break;
    const { pictures, scores } = score(page);
    for (let row = 0, at = 0; row < pictures.length; row++, seen++) {
      at = page.indexOf(pictures[row], at);
      sum += scores[row] - estimates[at];
      squares += (scores[row] - estimates[at]) ** 2;
      if (scores[row] <= bar) continue;
      found.push({ picture: pictures[row], score: scores[row] });
      worst.push(-scores[row], 0);
      if (worst.size > limit) worst.pop();
      if (worst.size === limit) bar = -worst.top;
    }
  }
  return found;
}
