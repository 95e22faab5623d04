import { addScaled, normalised } from "../vectors/vector.ts";
import { type Archive, type Example, type Hidden, neighbourVector, type Picture } from "./archive.ts";
import { haveSameKeywords, SAME_BURST } from "./bursts.ts";
import { cosines } from "./cosines.ts";

/**
 * How many fully keyworded neighbours are wanted, and how many of the others may join them. Then how far down the
 * ranking to look, and to look again while hidden pictures and bursts leave too few.
 */
const USUAL = { complete: 96, partial: 24, depths: [208, 1_024, 4_096] };
/** In a large collection every neighbour is a read from the disk. Half as many suggest as well, a little less surely. */
const FEWER = { complete: 48, partial: 12, depths: [112, 1_024, 4_096] };
const LARGE = 18_000;
/** Frames of one burst that may be neighbours. The weights would make one witness of any number of them. */
const FRAMES = 2;
const FEWEST_READ = 6;

export interface Question {
  picture: Picture;
  hidden?: Hidden;
  /** Hides examples too, and has them reported. */
  isTwin?(example: Example): boolean;
}

export interface Neighbours {
  /** Both nearest first. */
  complete: Example[];
  partial: Example[];
  twins: Example[];
}

/**
 * Each picture's nearest examples, by centred cosine. Bursts can't crowd the others out.
 * `examples` is how many were learned from, which tells a large collection.
 */
export async function findNeighbours(
  archive: Archive,
  questions: readonly Question[],
  centre: Float32Array,
  examples = 0,
): Promise<Neighbours[]> {
  const wanted = examples < LARGE ? USUAL : FEWER;
  const found: Neighbours[] = [];
  let open = [...questions.keys()];
  for (const depth of wanted.depths) {
    if (open.length === 0) break;
    const queries = open.map((at) => addScaled(normalised(neighbourVector(questions[at].picture)), centre, -1));
    const rankings = await archive.nearest(queries, depth, { centre, rough: true });
    open = open.filter((at, row) => {
      found[at] = choose(archive, questions[at], rankings[row], wanted);
      return found[at].complete.length < (2 * wanted.complete) / 3 && rankings[row].length === depth;
    });
  }
  return found;
}

function choose(
  archive: Archive,
  { picture, hidden, isTwin }: Question,
  ranking: { id: number }[],
  wanted: typeof USUAL,
): Neighbours {
  const chosen: Neighbours = { complete: [], partial: [], twins: [] };
  const kept = new Map<number, Example[]>();
  const consider = (example: Example) => {
    if (example.id === picture.id || hidden?.(example)) return;
    if (!example.complete && chosen.partial.length === wanted.partial) return;
    if (isTwin?.(example)) return void chosen.twins.push(example);
    const key = labelsHash(example);
    const alike = kept.get(key) ?? [];
    if (alike.length >= FRAMES && countFrames(example, alike) >= FRAMES) return;
    if (alike.push(example) === 1) kept.set(key, alike);
    (example.complete ? chosen.complete : chosen.partial).push(example);
  };
  // No more are read than could be needed.
  for (let read = 0; read < ranking.length && chosen.complete.length < wanted.complete; ) {
    const next = ranking.slice(read, read + Math.max(wanted.complete - chosen.complete.length, FEWEST_READ));
    read += next.length;
    for (const example of archive.examples(next.map(({ id }) => id))) {
      if (chosen.complete.length < wanted.complete) consider(example);
    }
  }
  return chosen;
}

/** How many of the others are frames of one burst with an example. */
function countFrames(example: Example, others: readonly Example[]): number {
  const vectors = others.map(({ vector }) => vector);
  const similarities = cosines([example.vector], vectors);
  return others.filter(
    (other, at) =>
      similarities[at] >= SAME_BURST &&
      haveSameKeywords(example, other) &&
      `${example.rejected}` === `${other.rejected}`,
  ).length;
}

/** The same for the same keywords in any order, and seldom otherwise. */
function labelsHash({ keywords }: Example): number {
  let hash = 0;
  for (const keyword of keywords) hash = (hash + Math.imul(keyword, keyword + 0x9e3779b1)) & 0x3fffffff;
  return hash;
}
