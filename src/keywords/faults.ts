import type { Archive, Example } from "./archive.ts";
import type { Lesson } from "./learn.ts";
import { talliesOf, talliesWithout } from "./profile.ts";
import { type Candidate, rankKeywords } from "./suggest.ts";
import type { Vocabulary } from "./vocabulary.ts";

/** Candidates whose `confidence` is the chance that the keyword is missing from a picture, or wrong on it. */
export interface Faults {
  missing: Candidate[];
  wrong: Candidate[];
}

/** The weight of a mistake. It is above their real share, since the network has learned from mistakes too. */
const MISTAKES = 0.1;
/** Where nothing absent is this likely from the pixels alone, the picture's keywords won't make it likely. */
export const WORTH_A_LOOK = 0.25;

/**
 * Asks about each example as if it were bare. A keyword that it has is suspect by Bayes' rule, ε q / (ε q + p): p is
 * its chance on this picture, and q its chance on any, since mistakes fall on common keywords. So a rare name that
 * can't be seen isn't called wrong. What is missing is asked with the example's keywords in view.
 * `isTallied` says which examples went into the lesson's profile.
 */
export async function findFaults(
  archive: Archive,
  vocabulary: Vocabulary,
  lesson: Lesson,
  examples: readonly Example[],
  isTallied: (example: Example) => boolean,
): Promise<Faults[]> {
  const { profile } = lesson;
  const tallies = talliesOf(profile, vocabulary);
  const pictures = examples.map((example) => ({ ...example, captions: archive.captionsOf(example.id) }));
  const bare = await rankKeywords(
    archive,
    vocabulary,
    lesson,
    pictures.map((picture) => ({
      picture: { ...picture, keywords: [] },
      about: picture.keywords,
      tallies: () => talliesWithout(tallies, isTallied(picture) ? [picture] : []),
    })),
  );
  const doubted = pictures.filter(({ keywords, complete }, at) => {
    const had = vocabulary.withAncestors(keywords);
    return complete && bare[at].some(({ keyword, confidence }) => confidence >= WORTH_A_LOOK && !had.includes(keyword));
  });
  const further = await rankKeywords(
    archive,
    vocabulary,
    lesson,
    doubted.map((picture) => ({ picture })),
  );
  return pictures.map((picture, at) => ({
    missing: further[doubted.indexOf(picture)] ?? [],
    wrong: bare[at]
      .filter(({ keyword }) => picture.keywords.includes(keyword))
      .map((candidate) => {
        const others = Math.max((profile.tallies.get(candidate.keyword)?.count ?? 0) - 1, 0);
        const mistake = (MISTAKES * others) / Math.max(profile.examples, 1);
        return { ...candidate, confidence: mistake && mistake / (mistake + candidate.confidence) };
      }),
  }));
}
