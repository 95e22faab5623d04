// Where a text's matches end. All numbers are cosines between the text and a picture.

/** The collection size that the rule was tuned at. In smaller ones, its counts shrink in proportion. */
const TUNED_SIZE = 800;
/** What the best of that many pictures reaches by chance for few texts. It rises slowly with their number. */
const PRESENT = 0.1;
const PRESENT_PER_LOG = 0.004;
const PRESENT_RANGE = [0.085, 0.105];
/** A thing that is everywhere but seldom the subject, as cars are, is present if many pictures come near that. */
const MANY = { share: 1 / 80, atLeast: 10, score: 0.085 };
/** A picture clearly shows the thing if it scores this, and is within `CLEAR_RANGE` of the best. */
const CLEAR = 0.09;
const CLEAR_RANGE = 0.045;
/** The matches end this far below the typical good picture, which is the mean of the best `TYPICAL_OF`. */
const DEPTH = 0.036;
const TYPICAL_OF = 20;
/** With fewer clear pictures than this, the thing is rare, and matches must lie within `RARE_RANGE` of the best. */
const COMMON_FROM = 9;
const RARE_RANGE = 0.015;
const LOWEST = 0.05;

export interface TextScores {
  /** The highest cosines in the collection, highest first. */
  best: number[];
  /** The mean cosine over the collection. */
  mean: number;
  /** How many pictures the collection has. */
  pictures: number;
}

export interface Cutoff {
  /** Whether the thing is in the collection at all. */
  present: boolean;
  /** If it is, the pictures that score this or more show it. */
  threshold: number;
  /** What a good picture of it scores. */
  typical: number;
}

/**
 * A fixed threshold can't serve: a sheep fills its picture and scores high, as do the cows that look like it, while a
 * bottle stands in a corner and scores low. So the line is drawn a fixed depth below the query's own good pictures.
 */
export function cutoffOf({ best, mean, pictures }: TextScores): Cutoff {
  if (best.length === 0) return { present: false, threshold: PRESENT, typical: PRESENT };
  const scale = Math.min(1, Math.max(pictures, best.length) / TUNED_SIZE);
  const chance = PRESENT + PRESENT_PER_LOG * Math.log(Math.max(pictures, 1) / TUNED_SIZE);
  const standsOut = best[0] >= Math.min(Math.max(chance, PRESENT_RANGE[0]), PRESENT_RANGE[1]);
  const present = standsOut || best[Math.ceil(Math.max(MANY.atLeast, MANY.share * pictures)) - 1] >= MANY.score;

  const clear = best.filter((score) => score >= Math.min(best[0], Math.max(CLEAR, best[0] - CLEAR_RANGE))).length;
  const good = best.slice(0, Math.ceil(Math.max(TYPICAL_OF * scale, clear / 2)));
  const typical = good.reduce((sum, score) => sum + score) / good.length;
  // Some texts, such as "person", score high with every picture. A mean above 0.04 comes from matches instead.
  const common = Math.max(LOWEST, typical - DEPTH + (Math.min(mean, 0.04) - 0.03) / 4);
  const rarity = 1 - Math.min(1, clear / (COMMON_FROM * scale)) ** 2;
  const threshold = common + rarity * Math.max(0, best[0] - RARE_RANGE - common);
  // Where every score at hand is clear, the line lies somewhere below them all.
  return { present, typical, threshold: clear === best.length ? Math.min(threshold, best[clear - 1]) : threshold };
}
