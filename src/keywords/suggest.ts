import type { Archive } from "./archive.ts";
import type { Ballot } from "./ballots.ts";
import { gatherEvidence, type Inquiry } from "./evidence.ts";
import type { Lesson } from "./learn.ts";
import { chance } from "./network.ts";
import type { Guess } from "./scoring.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** A keyworded picture that speaks for a keyword. */
interface Witness {
  id: number;
  similarity: number;
}

export interface Candidate extends Guess {
  /** The neighbours that have it, the most similar first. Worked out when asked for. */
  witnesses(): Witness[];
  /** The word's share, among all words, of the picture's fit with their texts. */
  textMatch?: number;
  inCaption?: boolean;
}

/** People leave out even the most obvious keyword now and then. */
const SUREST = 0.99;

/** A decision on a similar picture counts whatever the network has learned, as it may never have seen the like. */
function decided(likely: number, { accepted, rejected }: Ballot): number {
  return Math.min(Math.max(likely, accepted), SUREST) * (1 - rejected);
}

/** For each picture, every keyword that was considered, surest first. */
export async function rankKeywords(
  archive: Archive,
  vocabulary: Vocabulary,
  { profile, network, apart = network }: Lesson,
  inquiries: readonly Inquiry[],
): Promise<Candidate[][]> {
  const evidence = await gatherEvidence({ archive, vocabulary, profile }, inquiries);
  return evidence.map(({ candidates, features, ballots, neighbours, weighting, textShares, mentioned, isApart }) => {
    const ranked = candidates.map((keyword, row) => ({
      keyword,
      confidence: decided(chance(isApart ? apart : network, features, row), ballots[row]),
      textMatch: textShares[row],
      inCaption: mentioned.has(keyword),
      witnesses: () =>
        ballots[row].voters
          .map((at) => ({ id: neighbours[at].id, similarity: weighting.similarities[at] }))
          .sort((a, b) => b.similarity - a.similarity),
    }));
    // A keyword implies its ancestors, so they are at least as likely.
    for (const { keyword, confidence } of ranked) {
      for (const ancestor of vocabulary.ancestors(keyword)) {
        const above = ranked[candidates.indexOf(ancestor)];
        if (above) above.confidence = Math.max(above.confidence, confidence);
      }
    }
    return ranked.sort((a, b) => b.confidence - a.confidence);
  });
}
