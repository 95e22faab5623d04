import { TEXT_SCALE } from "../keywords/texts.ts";
import { dot } from "../vectors/vector.ts";
import { type Agency, SUBJECTS } from "./categories.ts";

export function subjectsOf(agency: Agency): { category: string; subject: string }[] {
  return Object.entries(SUBJECTS[agency]).flatMap(([category, list]) =>
    list ? list.split(", ").map((subject) => ({ category, subject })) : [],
  );
}

/** The category whose subjects together fit a picture best. `texts` has a unit vector for each of `subjectsOf`. */
export function likeliestCategory(agency: Agency, picture: Float32Array, texts: Float32Array[]): string {
  const odds = new Map<string, number>();
  for (const [at, { category }] of subjectsOf(agency).entries()) {
    odds.set(category, (odds.get(category) ?? 0) + Math.exp(TEXT_SCALE * dot(picture, texts[at])));
  }
  return [...odds].reduce((best, one) => (one[1] > best[1] ? one : best))[0];
}
