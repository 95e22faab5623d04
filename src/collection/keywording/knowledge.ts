import { readTotals } from "../../catalog/counts.ts";
import { readLearned, storeLearned } from "../../catalog/learned.ts";
import { teachersChangedSince } from "../../catalog/teaching.ts";
import type { Space } from "../../catalog/vectors.ts";
import { type Lesson, learn } from "../../keywords/learn.ts";
import type { Vocabulary } from "../../keywords/vocabulary.ts";
import { jointFingerprint } from "../../model/location.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";
import type { Learner } from "../learning.ts";
import { adoptedSpace, seenInTuning } from "../spaces.ts";
import { CatalogArchive } from "./catalog-archive.ts";
import { surveyShoots } from "./shoots.ts";
import { embedWords, listWords } from "./words.ts";

/** The most examples that learning reads. */
export const LEARNING_SAMPLE = 20_000;
/** The same where nothing has been learned yet, and a suggestion is waiting. */
const HURRIED_SAMPLE = 500;
/** Learning is done again once this share of the keyworded pictures, or of the words, has changed. */
const ENOUGH_CHANGE = 0.1;

interface Stored {
  lesson: Lesson;
  typical: number;
  /** What it was learned from. */
  revision: number;
  teachers: number;
  words: number;
}

const NAME = "keywords";
const versionOf = (tuned?: Space) => `2 ${jointFingerprint()} ${tuned?.generation ?? ""}`;
const storedFor = (context: Context, tuned?: Space) => readLearned<Stored>(context.catalog, NAME, versionOf(tuned));

/** The vocabulary and the keyworded pictures as they are now. */
export async function openArchive(context: Context, tuned?: Space, onProgress?: OnProgress, typical?: number) {
  const vocabulary = await embedWords(context, listWords(context), onProgress);
  return { vocabulary, archive: new CatalogArchive(context, { learns: (id) => vocabulary.has(id), tuned, typical }) };
}

export interface Knowledge {
  archive: CatalogArchive;
  vocabulary: Vocabulary;
  lesson: Lesson;
}

const current = new WeakMap<Context, { state: string; knowledge: Knowledge }>();

/** All that suggestions need. Only the lesson is as old as the last learning; every decision since then counts. */
export async function knowledgeOf(context: Context, tuned?: Space, onProgress?: OnProgress): Promise<Knowledge> {
  // These two count the commits of other connections and the changes made by this one.
  const changes = context.catalog.value("SELECT data_version || ' ' || total_changes() FROM pragma_data_version");
  const state = `${changes} ${tuned?.id}`;
  const known = current.get(context);
  if (known?.state === state) return known.knowledge;
  const stored = storedFor(context, tuned);
  const { archive, vocabulary } = await openArchive(context, tuned, onProgress, stored?.typical);
  const lesson =
    stored?.lesson ?? (await learn(archive, vocabulary, archive.sample(HURRIED_SAMPLE), { rehearsals: 0 }));
  const knowledge = { archive, vocabulary, lesson };
  current.set(context, { state, knowledge });
  return knowledge;
}

/** Which examples a tuned network never trained on. Only they can tell how often it is right. */
export function freshIn(context: Context, tuned?: Space): (example: { id: number }) => boolean {
  const seen = tuned && seenInTuning(context, tuned);
  return ({ id }) => !seen?.has(id);
}

export const learnKeywords: Learner = async (context, { force }, onProgress) => {
  const { catalog } = context;
  const tuned = adoptedSpace(context);
  const stored = storedFor(context, tuned);
  const { revision } = catalog;
  const words = listWords(context).own.length;
  if (!stored && words === 0) return;
  surveyShoots(catalog, onProgress);
  const { teachers } = readTotals(catalog);
  if (stored && !force) {
    const changed = Math.max(
      teachersChangedSince(catalog, stored.revision, Math.ceil(ENOUGH_CHANGE * stored.teachers) + 1),
      stored.teachers - teachers,
    );
    const isSmall = (change: number, whole: number) => change <= ENOUGH_CHANGE * whole;
    if (isSmall(changed, stored.teachers) && isSmall(Math.abs(words - stored.words), stored.words)) return;
  }
  const { archive, vocabulary } = await openArchive(context, tuned, onProgress);
  const lesson = await learn(archive, vocabulary, archive.sample(LEARNING_SAMPLE), {
    fresh: freshIn(context, tuned),
    onProgress,
  });
  const value: Stored = { lesson, typical: archive.typical, revision, teachers, words };
  storeLearned(catalog, NAME, versionOf(tuned), value);
};
