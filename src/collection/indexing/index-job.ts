import { readConflicts } from "../../catalog/outside-edits.ts";
import { countPictures } from "../../catalog/pictures.ts";
import { indexedRoots, rootsThatAre } from "../../catalog/roots.ts";
import { prepareTower } from "../../model/prepare.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";
import { updateLearning } from "../learning.ts";
import { withClusterFollowing } from "../sync.ts";
import { Arrivals } from "../watching/arrivals.ts";
import { withWorkers } from "../workers/with-workers.ts";
import { reconcile } from "../writing/reconcile.ts";
import { addRoots } from "./aliases.ts";
import { dryRun } from "./dry-run.ts";
import { indexFolders } from "./folders.ts";
import { importVectors } from "./import-vectors.ts";
import { type Inputs, openInputs, storeInputs } from "./inputs.ts";
import type { IndexReport, IndexRequest, Tally } from "./options.ts";
import { indexTables } from "./tables.ts";

/** A watch gives `overdue`, and gets `waiting`; see `Arrivals`. */
type Options = IndexRequest & { overdue?: string[] };

export async function job(
  context: Context,
  options: Options,
  onProgress: OnProgress,
): Promise<IndexReport & { waiting?: string[] }> {
  const { catalog } = context;
  const inputs = await openInputs(catalog, options, onProgress);
  const tally: Tally = { added: 0, changed: 0, moved: 0, unchanged: 0, missing: 0, skipped: [] };
  const change = () =>
    withClusterFollowing(context, onProgress, () => run(context, options, inputs, tally, onProgress));
  try {
    const more = options.dryRun
      ? { dryRun: await dryRun(catalog, inputs, tally, onProgress) }
      : await withWorkers(context, options.queue, onProgress, change);
    const offline = rootsThatAre(catalog, "offline");
    return { ...tally, ...countPictures(catalog), conflicts: readConflicts(catalog), offline, ...more };
  } finally {
    inputs.lightroom?.opened.close();
  }
}

async function run(context: Context, options: Options, inputs: Inputs, tally: Tally, onProgress: OnProgress) {
  const { catalog, settings } = context;
  const { table } = inputs;
  const imported = table && options.vectors ? { table, vectors: options.vectors } : undefined;
  await reconcile(context);
  await storeInputs(catalog, inputs, tally.skipped);
  if (imported) await importVectors(context, imported, tally, onProgress);
  const folders = addRoots(catalog, inputs.folders);
  const roots = folders.length > 0 || imported ? folders : indexedRoots(catalog);

  // The text tower is three quarters of the download, and arrives while pictures are being indexed.
  let indexing = true;
  if (roots.length > 0 && !options.queue) await context.readers.prepare();
  const textTower = prepareTower(settings.model, "text", (progress) => indexing || onProgress(progress));
  textTower.catch(() => {});
  const arrivals = options.overdue && new Arrivals(options.overdue);
  await indexFolders(context, roots, tally, onProgress, arrivals);
  await context.readers.close();
  await indexTables(catalog, inputs, tally, onProgress);
  indexing = false;
  await textTower;
  await updateLearning(context, { force: false }, onProgress);
  return arrivals && { waiting: arrivals.waiting };
}
