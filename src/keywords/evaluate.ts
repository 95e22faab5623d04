import type { OnProgress } from "../progress.ts";
import { sample, seededRandom } from "../vectors/random.ts";
import { topPositions } from "../vectors/top.ts";
import { normalised } from "../vectors/vector.ts";
import { type Archive, type Example, hiding, type Picture } from "./archive.ts";
import { dealFolds, type Folds } from "./folds.ts";
import { learn } from "./learn.ts";
import type { Answer, Guess } from "./scoring.ts";
import { rankKeywords } from "./suggest.ts";
import { TEXT_SCALE } from "./texts.ts";
import { Vocabulary } from "./vocabulary.ts";
import { voteKeywords } from "./vote.ts";

const FOLDS = 5;
const TESTED = 2_500;
const REHEARSALS = 1_200;
const BATCH = 128;
/** Guesses kept for each picture. */
const DEPTH = 60;

interface HeldOutAnswers {
  unit: Folds["unit"];
  answers: Record<"auto" | "vote" | "text", Answer[]>;
}

/** Text similarity alone, as a tagger with a fixed list works. Confidence is the word's share of a softmax. */
export function textGuesses(vocabulary: Vocabulary, { vector }: Pick<Picture, "vector">): Guess[] {
  const [scores] = vocabulary.texts.scores([normalised(vector)]);
  const total = vocabulary.texts.logSumOfOdds(scores);
  return topPositions(scores, DEPTH).map((at) => ({
    keyword: vocabulary.words[at].id,
    confidence: Math.exp(TEXT_SCALE * scores[at] - total),
  }));
}

/**
 * Hides a fold of shoots, learns again from the rest, and has each method keyword the hidden pictures from their
 * pixels. Only `fresh`, fully keyworded examples are tested. There are no answers if they can't be split in two.
 */
export async function answerHeldOut(
  archive: Archive,
  whole: Vocabulary,
  examples: readonly Example[],
  { fresh, onProgress }: { fresh: (example: Example) => boolean; onProgress?: OnProgress },
): Promise<HeldOutAnswers> {
  const random = seededRandom(1);
  const tested = sample(
    examples.filter((example) => example.complete && fresh(example)),
    TESTED,
    random,
  );
  const { unit, folds } = await dealFolds(archive, tested, FOLDS, random);
  const answers: HeldOutAnswers["answers"] = { auto: [], vote: [], text: [] };
  for (const fold of folds.length > 1 ? folds : []) {
    onProgress?.({ stage: "Testing suggestions", done: answers.auto.length, total: tested.length, unit: "pictures" });
    const rest = hiding(archive, fold.hidden);
    const known = examples.filter((example) => !fold.hidden(example));
    // A word that only the hidden pictures have is one that Kith wouldn't know.
    const lost = new Set(examples.filter(fold.hidden).flatMap(({ keywords }) => keywords));
    for (const { keywords } of known) for (const keyword of keywords) lost.delete(keyword);
    const vocabulary = new Vocabulary(whole.words.filter(({ id, unlisted }) => !(unlisted && lost.has(id))));
    const lesson = await learn(rest, vocabulary, known, { fresh, rehearsals: REHEARSALS });
    for (let first = 0; first < fold.examples.length; first += BATCH) {
      const batch = fold.examples.slice(first, first + BATCH);
      const pictures = batch.map((example) => ({ ...example, keywords: [], captions: [] }));
      const guesses = {
        auto: await rankKeywords(
          rest,
          vocabulary,
          lesson,
          pictures.map((picture) => ({ picture })),
        ),
        vote: await voteKeywords(rest, pictures),
        text: pictures.map((picture) => textGuesses(vocabulary, picture)),
      };
      for (const method of ["auto", "vote", "text"] as const) {
        batch.forEach(({ keywords }, at) => {
          const kept = guesses[method][at].slice(0, DEPTH).map(({ keyword, confidence }) => ({ keyword, confidence }));
          answers[method].push({ guesses: kept, truth: whole.withAncestors(keywords) });
        });
      }
    }
  }
  return { unit, answers };
}
