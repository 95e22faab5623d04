import { constants, getPriority, setPriority } from "node:os";
import type { OnProgress, Progress } from "../progress.ts";
import { serveParent } from "../system/child.ts";
import { Context, type Settings } from "./context.ts";
import { type Job, WAITING } from "./job.ts";

/** The least time between two reports on one stage, in milliseconds. */
const REPORT_GAP = 100;
const reported = new Map<string, number>();

function report(progress: Progress): void {
  const now = performance.now();
  if (now < (reported.get(progress.stage) ?? -Infinity) + REPORT_GAP && progress.done !== progress.total) return;
  reported.set(progress.stage, now);
  parent.progress.asEvent(progress);
}

// Searches, and the rest of the user's machine, go first. Processes started from here inherit this.
setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

async function run(settings: Settings, module: string, options: unknown): Promise<unknown> {
  const { job, onlyReads }: { job: Job<unknown, unknown>; onlyReads?: true } = await import(`./${module}.js`);
  const open = () => {
    const opened = new Context(settings);
    opened.readers.onProgress = report;
    return opened;
  };
  let context = open();
  const work = async () => {
    // The job whose turn it was may have switched the catalog to a newer model.
    if (context.superseded) {
      await context.close();
      context = open();
    }
    return job(context, options, report);
  };
  try {
    return await (onlyReads ? work() : context.catalog.takeTurn(work, () => report(WAITING)));
  } finally {
    await context.close();
  }
}

export type JobApi = { run: typeof run };
const parent = serveParent<{ progress: OnProgress }>({ run });
