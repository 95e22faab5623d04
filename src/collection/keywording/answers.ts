import type { NamedKeyword } from "../../catalog/keywords.ts";
import type { Space } from "../../catalog/vectors.ts";
import { shortlist } from "../../keywords/shortlist.ts";
import { rankKeywords } from "../../keywords/suggest.ts";
import { voteKeywords } from "../../keywords/vote.ts";
import type { Context } from "../context.ts";
import { knowledgeOf } from "./knowledge.ts";
import { type Reasons, reasonsFor, rounded } from "./reasons.ts";
import type { pictureOfSubject } from "./standing.ts";
import { namedWord } from "./words.ts";

export interface Suggestion extends NamedKeyword {
  /** The chance that the owner would use it. */
  confidence: number;
  why?: Reasons;
}

export interface Suggestions {
  file: string;
  /** Surest first. */
  suggestions: Suggestion[];
}

export type Asked = ReturnType<typeof pictureOfSubject>;

export interface Wishes {
  limit: number;
  minConfidence: number;
  why: boolean;
  method: "auto" | "vote";
  /** Where neighbours are found, if not in the original space. */
  tuned?: Space;
}

/** Candidates beyond the limit, since some turn out to be spellings of others. */
const SPARE = 8;

/** The suggestions for a batch of pictures. */
export async function answer(context: Context, wishes: Wishes, asked: Asked[]): Promise<Suggestions[]> {
  const { limit, minConfidence, why, method, tuned } = wishes;
  const { archive, vocabulary, lesson } = await knowledgeOf(context, tuned);
  const inquiries = asked.map(({ picture, has, rejected }) => ({
    picture,
    depth: limit + SPARE + has.length + rejected.length,
  }));
  const pictures = asked.map(({ picture }) => picture);
  const ranked = await (method === "vote"
    ? voteKeywords(archive, pictures)
    : rankKeywords(archive, vocabulary, lesson, inquiries));
  return asked.map(({ file, has, rejected }, at) => ({
    file,
    suggestions: shortlist(ranked[at], vocabulary, { limit, minConfidence, has, rejected }).map((candidate) => ({
      ...namedWord(vocabulary, candidate.keyword),
      confidence: rounded(candidate.confidence),
      ...(why && { why: reasonsFor(context.catalog, candidate) }),
    })),
  }));
}
