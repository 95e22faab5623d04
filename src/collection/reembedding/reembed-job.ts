import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Catalog } from "../../catalog/catalog.ts";
import { type Space, spaceOf } from "../../catalog/vectors.ts";
import type { QueueAddress } from "../../cluster/queue/address.ts";
import { modelFingerprint } from "../../model/location.ts";
import type { OnProgress } from "../../progress.ts";
import { tryLock } from "../../system/lock.ts";
import { Context } from "../context.ts";
import { type Job, WAITING } from "../job.ts";
import { updateLearning } from "../learning.ts";
import { readAgain } from "../reading/read-again.ts";
import { withWorkers } from "../workers/with-workers.ts";
import { countBacklog, storeBacklog, unread } from "./backlog.ts";
import { FORMER, formerLock, isNewest, ORIGINAL, readSwitch, storeSwitch } from "./generations.ts";

/** It may run for days, and nothing in use sees what it stores, so it takes the catalog's turn only to switch. */
export const onlyReads = true;

/** Contents in one transaction. */
const CHUNK = 5_000;
/** How long former vectors wait for verbs that began before the switch, in milliseconds. Then the next run drops them. */
const PATIENCE = 5_000;

const importedIn = (space: Space) =>
  `space = ${space.id} AND EXISTS (SELECT 1 FROM files WHERE content = vectors.content AND state = 'imported')`;

/** Runs a statement on each stretch of contents in turn, so that decisions never wait long. */
function inChunks(catalog: Catalog, sql: string, stage: string, onProgress: OnProgress): void {
  const total = catalog.value<number>("SELECT max(id) FROM contents") ?? 0;
  for (let done = 0; done < total; done += CHUNK) {
    onProgress({ stage, done, total, unit: "pictures" });
    catalog.run(`${sql} AND content > ? AND content <= ?`, done, done + CHUNK);
  }
}

/** A space with none but imported vectors suits every recipe as it is. */
function relabel({ catalog, original }: Context): boolean {
  const own = `SELECT 1 FROM vectors WHERE space = ${original.id} AND NOT (${importedIn(original)})`;
  const sql = `UPDATE OR IGNORE spaces SET generation = ? WHERE id = ? AND NOT EXISTS (${own})`;
  return catalog.run(sql, modelFingerprint(), original.id).changes > 0;
}

/** Reads the files that are at hand with the newest recipe, and says whether that was all of them. */
async function catchUp(context: Context, next: Space, onProgress: OnProgress): Promise<boolean> {
  const { catalog, original } = context;
  const condition = unread(original, next);
  const { waitsFor: _, ...before } = catalog.read(() => countBacklog(catalog, condition));
  if (before.done === before.total) return true;
  const total = before.total - before.done - before.offline;
  // Not an edit: no picture changes for those who follow the catalog by revision. Its file may have been forgotten.
  const insert = `INSERT OR IGNORE INTO vectors (content, space, data)
    SELECT :content, ${next.id}, :vector WHERE EXISTS (SELECT 1 FROM files WHERE content = :content)`;
  await readAgain(context, { condition, space: next }, (embedded, done) => {
    catalog.write(() => {
      for (const one of embedded) catalog.run(insert, one);
      storeBacklog(catalog, { ...before, done: before.done + Math.min(done, total) });
    });
    onProgress({ stage: "Reading pictures with the new model", done, total: Math.max(done, total), unit: "pictures" });
  });
  const after = catalog.read(() => countBacklog(catalog, condition));
  storeBacklog(catalog, after);
  return after.done === after.total;
}

async function change(context: Context, inTurn: InTurn, onProgress: OnProgress): Promise<void> {
  const { catalog, original } = context;
  if (await inTurn(() => relabel(context))) return;
  const next = spaceOf(catalog, ORIGINAL, modelFingerprint());
  if (!(await catchUp(context, next, onProgress))) return;
  await inTurn(async () => {
    if (!(await catchUp(context, next, onProgress))) return;
    // They are copied last, since a later import may replace them.
    const copy = `INSERT OR REPLACE INTO vectors (content, space, data)
      SELECT content, ${next.id}, data FROM vectors WHERE ${importedIn(original)}`;
    inChunks(catalog, copy, "Keeping imported vectors", onProgress);
    // The first search after the switch would otherwise have to wait for these.
    await (await context.searchCluster)?.update([next], onProgress);
    await context.index(next).update?.({ tidy: true }, onProgress);
    storeSwitch(catalog, { to: next.id, step: "learn" });
  });
}

async function learnAsSwitched({ settings }: Context, force: boolean, onProgress: OnProgress): Promise<void> {
  const switched = new Context(settings);
  await updateLearning(switched, { force }, onProgress).finally(() => switched.close());
}

/** Says whether it could. */
async function dropFormer({ catalog }: Context, current: number, onProgress: OnProgress): Promise<boolean> {
  const deadline = performance.now() + PATIENCE;
  let release = tryLock(formerLock(catalog));
  for (; !release; release = tryLock(formerLock(catalog))) {
    if (performance.now() > deadline) return false;
    await setTimeout(100);
  }
  // Verbs that begin from now on find that the catalog has switched.
  release();
  const onlyMissing = "(SELECT min(state = 'missing') FROM files WHERE content = vectors.content)";
  const former = `name IN ('${ORIGINAL}', '${FORMER}') AND id < ${current}`;
  const drop = `DELETE FROM vectors WHERE space IN (SELECT id FROM spaces WHERE ${former}) AND ${onlyMissing} IS NOT 1`;
  inChunks(catalog, drop, "Dropping the former vectors", onProgress);
  catalog.write(() => {
    catalog.run(`UPDATE OR REPLACE spaces SET name = ? WHERE ${former}`, FORMER);
    storeSwitch(catalog, null);
  });
  return true;
}

type InTurn = <Result>(work: () => Promise<Result> | Result) => Promise<Result>;

/** Takes a catalog to the newest recipe, as far as its files are at hand. Each step can be killed and run again. */
export const job: Job<{ queue?: QueueAddress }, void> = async (context, { queue }, onProgress) => {
  const { catalog } = context;
  const inTurn: InTurn = (work) => catalog.takeTurn(work, () => onProgress(WAITING));
  const release = tryLock(join(catalog.folder, "reembedding.lock"));
  // Another process is at it.
  if (!release) return;
  try {
    if (!isNewest(context.original) && !context.superseded)
      await withWorkers(context, queue, onProgress, () => change(context, inTurn, onProgress));
    const switched = readSwitch(catalog);
    if (!switched) return;
    // What was learned from the former vectors serves until this is done.
    if (switched.step === "learn") await inTurn(() => learnAsSwitched(context, true, onProgress));
    storeSwitch(catalog, { ...switched, step: "drop" });
    // Learning also removes the indexes of spaces that are gone.
    if (await dropFormer(context, switched.to, onProgress))
      await inTurn(() => learnAsSwitched(context, false, onProgress));
  } finally {
    release();
  }
};
