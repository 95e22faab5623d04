import { samplePictures } from "../../catalog/sampling.ts";
import type { Context } from "../context.ts";

/** The model is fitted on this many pictures of any kind, and as many with keywords. */
const SAMPLE = 2_000;

export interface Sample {
  /** The first `uniform` are a fair sample of the collection; the rest were added for their keywords. */
  pictures: number[];
  uniform: number;
}

export function sampleOf({ catalog, original }: Context): Sample {
  const uniform = samplePictures(catalog, original, SAMPLE);
  const keyworded = samplePictures(catalog, original, SAMPLE, { teaches: true });
  return { pictures: [...new Set([...uniform, ...keyworded])], uniform: uniform.length };
}

/** For each picture, the keywords that a person gave it, in their order. Kith never learns from its own guesses. */
export function givenKeywords({ catalog }: Context, pictures: number[]): number[][] {
  const sql = `SELECT (SELECT json_group_array(keyword ORDER BY position) FROM picture_keywords
    WHERE picture = value AND +origin IN ('file', 'accepted')) FROM json_each(?)`;
  return catalog.column<string>(sql, JSON.stringify(pictures)).map((list) => JSON.parse(list));
}
