import { z } from "zod";
import { readTotals } from "../catalog/counts.ts";
import { KithError } from "../errors.ts";
import type { OnProgress } from "../progress.ts";
import type { Context } from "./context.ts";
import type { Learner } from "./learning.ts";
import { checked, jobOptions } from "./options.ts";
import { recipeSpaces } from "./reembedding/generations.ts";
import { activeSpaces, votingSpace } from "./spaces.ts";

/**
 * Learning asks for thousands of pictures' neighbours. Below this many pictures a scan in memory answers far sooner
 * than a cluster, and exactly, so that what is learned doesn't depend on where the index is.
 */
const FEWEST_LEARNED_REMOTELY = 20_000;

export const syncOptions = z.strictObject({
  /** Deletes the catalog's indexes first, and sends everything again. */
  rebuild: z.boolean().default(false),
  /** Only deletes them, for going back to the embedded index. */
  remove: z.boolean().default(false),
  /** Counts the changes that the cluster lacks, and sends nothing. */
  dryRun: z.boolean().default(false),
  ...jobOptions,
});

export type SyncOptions = z.input<typeof syncOptions>;

export interface Synced {
  /** Pictures that were sent or taken out, once for each index; in a dry run, those that would be. */
  changes: number;
  /** The catalog's indexes in the cluster, by name. A dry run leaves them out. */
  indexes?: string[];
}

function searchedSpaces(context: Context) {
  const [active, voting] = [activeSpaces(context), votingSpace(context)];
  return voting && !active.some(({ id }) => id === voting.id) ? [...active, voting] : active;
}

/** It takes no turn with jobs, so it works while indexing goes on. */
export async function sync(context: Context, given?: SyncOptions): Promise<Synced> {
  const { rebuild, remove, dryRun, onProgress, signal } = checked(syncOptions, given);
  if ([rebuild, remove, dryRun].filter(Boolean).length > 1) {
    throw new KithError(
      "usage",
      "A sync does one thing at a time",
      "give only one of --rebuild, --remove and --dry-run",
    );
  }
  const cluster = await context.searchCluster;
  if (!cluster)
    throw new KithError("usage", "No search cluster was named", "give --search-url, or set KITH_SEARCH_URL");
  const spaces = searchedSpaces(context);
  if (dryRun) return { changes: await cluster.backlog(spaces) };

  const stopIfAsked = () => {
    if (signal?.aborted) throw new KithError("cancelled", "Stopped", "the next run goes on from what was sent");
  };
  stopIfAsked();
  if (rebuild || remove) await cluster.keepOnly([]);
  if (remove) return { changes: 0, indexes: [] };
  const changes = await cluster.update(spaces, (progress) => {
    onProgress?.(progress);
    stopIfAsked();
  });
  // During a change of model, searches may be using the index on either side of the switch.
  return { changes, indexes: await cluster.keepOnly([...searchedSpaces(context), ...recipeSpaces(context.catalog)]) };
}

/** Comes before the learners that ask for neighbours. */
export const updateSearchCluster: Learner = async (context, _, onProgress) => {
  if (!context.searchCluster) return;
  context.learnsLocally = readTotals(context.catalog).pictures < FEWEST_LEARNED_REMOTELY;
  await sync(context, { onProgress }).catch((error) => {
    if (!(error instanceof KithError && error.code === "server")) throw error;
    throw new KithError(
      "server",
      error.problem,
      `${error.nextStep}. The catalog has kept all changes, and the next run sends them`,
    );
  });
};

/** Runs a job's `work`, and keeps any search cluster close behind it. */
export async function withClusterFollowing<Result>(
  context: Context,
  onProgress: OnProgress,
  work: () => Promise<Result>,
): Promise<Result> {
  return (await context.searchCluster)?.follow(activeSpaces(context), work, onProgress) ?? work();
}
