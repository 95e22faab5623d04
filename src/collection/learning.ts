import { keepIndexesOf } from "../catalog/approximate/upkeep.ts";
import type { OnProgress } from "../progress.ts";
import type { Context } from "./context.ts";
import { learnKeywords } from "./keywording/knowledge.ts";
import { recipeSpaces } from "./reembedding/generations.ts";
import { learnSearch } from "./searching/learn.ts";
import { activeSpaces, votingSpace } from "./spaces.ts";
import { updateSearchCluster } from "./sync.ts";
import { updateTuning } from "./tuning/adoption.ts";

/** Brings one thing that is learned up to date. Without `force`, it refits only when enough has changed. */
export type Learner = (context: Context, options: { force: boolean }, onProgress: OnProgress) => Promise<void>;

const updateIndexes: Learner = async (context, { force }, onProgress) => {
  const spaces = activeSpaces(context);
  await keepIndexesOf(context.catalog, [
    ...spaces,
    votingSpace(context) ?? context.original,
    ...recipeSpaces(context.catalog),
  ]);
  for (const space of spaces) await context.index(space).update?.({ tidy: true, force }, onProgress);
};

const LEARNERS: Learner[] = [updateTuning, updateSearchCluster, updateIndexes, learnKeywords, learnSearch];

export const updateLearning: Learner = async (context, options, onProgress) => {
  for (const learn of LEARNERS) await learn(context, options, onProgress);
};
