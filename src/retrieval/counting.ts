import { dot, meanOf } from "../vectors/vector.ts";
import type { Count } from "./phrasing.ts";

/** Ways to say each count. Their vectors are averaged, which cancels some of each wording's own quirks. */
const WORDINGS = [["one", "a single", "a"], ["two"], ["three"], ["many", "four", "five", "a group of"]];
/** Cosines become logits by this. */
const SCALE = 250;
/** Most pictures of a thing show just one. */
const PRIOR_LOGITS = [0.7, 0, 0, 0];
/** Even odds lie this far below a typical good picture of the thing. */
const EVEN_ODDS = 0.026;

/** In a longer sentence the count weighs little, and each text to embed costs as much as the rest of a search. */
const wordingsFor = ({ continues }: Count) => (continues ? WORDINGS.map((leads) => leads.slice(0, 1)) : WORDINGS);

/** The texts to embed for a count: the thing, if nothing else is said, and then the wordings. */
export function countPrompts(count: Count): string[] {
  const phrases = wordingsFor(count).flatMap((leads, at) =>
    leads.map((lead) => `${lead} ${at === 0 ? count.singular : count.plural}`),
  );
  return count.continues ? phrases : [count.singular, ...phrases];
}

export interface Counter {
  /** The text vector of the thing, where the count is all that the query says. */
  thing?: Float32Array;
  /** The chance that a picture of the thing shows as many as were asked for. */
  chance(picture: Float32Array): number;
}

/** `vectors` are those of `countPrompts`. */
export function counterOf(count: Count, given: Float32Array[]): Counter {
  const vectors = [...given];
  const thing = count.continues ? undefined : vectors.shift();
  const counts = wordingsFor(count).map((leads) => meanOf(vectors.splice(0, leads.length)));
  const chance = (picture: Float32Array) => {
    const odds = counts.map((text, at) => Math.exp(SCALE * dot(text, picture) + PRIOR_LOGITS[at]));
    return odds[count.number - 1] / odds.reduce((sum, value) => sum + value);
  };
  return { thing, chance };
}

/** A picture's cosine with a thing, raised for a busy scene and lowered for a clear one, where every cosine is higher. */
export function objectScore(cosine: number, clarity: number): number {
  return cosine - 0.3 * (clarity - 0.1);
}

/** The chance that a picture with this `objectScore` shows the thing, given what a good picture of it scores. */
export function presence(score: number, typical: number): number {
  return 1 / (1 + Math.exp(-SCALE * (score - typical + EVEN_ODDS)));
}
