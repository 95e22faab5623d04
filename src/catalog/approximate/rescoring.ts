import { Heap } from "../../vectors/heap.ts";
import type { Shortlist } from "../../vectors/partitions/prober.ts";
import type { Neighbour, NeighbourOptions } from "../vector-index.ts";

/** A candidate is read while it lies within this many standard errors of the worst result. */
const DOUBT = 3.5;
/** Errors seen before their own mean and spread are trusted. */
const FEWEST_SEEN = 8;
/** At least this many are read for each result. */
const SPARE = 1.25;
const LARGEST_PAGE = 512;
/** Among thousands of near copies, which of them come first matters less than the wait. */
const mostRead = (limit: number) => 1_000 + 10 * limit;

/**
 * Scores a shortlist exactly, from the best estimate down, until the rest can hardly be among the `sure` best.
 * `score` leaves out the pictures that have gone, and keeps the order. The result is in no order, and may be longer.
 */
export function rescore(
  { candidates, error, allowance }: Shortlist,
  { limit, threshold = -Infinity, sure = limit }: NeighbourOptions,
  score: (pictures: number[]) => { pictures: number[]; scores: Float32Array },
): Neighbour[] {
  const found: Neighbour[] = [];
  const wanted = threshold === -Infinity ? Math.min(sure, limit) : limit;
  const worst = new Heap();
  let [bar, seen, sum, squares] = [threshold, 0, 0, 0];
  const fewest = threshold === -Infinity ? SPARE * limit : 0;
  while (seen < mostRead(limit)) {
    const bias = seen < FEWEST_SEEN ? error : sum / seen;
    const spread = seen < FEWEST_SEEN ? error : Math.max(error, Math.sqrt(Math.max(0, squares / seen - bias ** 2)));
    const floor = bar - DOUBT * spread - (bar === threshold ? Math.max(bias, allowance) : bias);
    const size = Math.min(LARGEST_PAGE, Math.max(FEWEST_SEEN + limit - seen, FEWEST_SEEN, seen / 2));
    const [page, estimates]: number[][] = [[], []];
    while (page.length < size && candidates.top > (seen + page.length < fewest ? -Infinity : floor)) {
      estimates.push(candidates.top);
      page.push(candidates.pop());
    }
    if (page.length === 0) break;
    const { pictures, scores } = score(page);
    for (let row = 0, at = 0; row < pictures.length; row++, seen++) {
      at = page.indexOf(pictures[row], at);
      sum += scores[row] - estimates[at];
      squares += (scores[row] - estimates[at]) ** 2;
      if (scores[row] > threshold) found.push({ picture: pictures[row], score: scores[row] });
      if (scores[row] <= bar) continue;
      worst.push(-scores[row], 0);
      if (worst.size > wanted) worst.pop();
      if (worst.size === wanted) bar = -worst.top;
    }
  }
  return found;
}
