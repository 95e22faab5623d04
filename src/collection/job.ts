import { KithError } from "../errors.ts";
import type { OnProgress, Progress } from "../progress.ts";
import { Child } from "../system/child.ts";
import type { Context } from "./context.ts";
import type { JobApi } from "./job-process.ts";

/** A module that exports a function of this shape as `job` can be run by `runJob`. */
export type Job<Options, Result> = (context: Context, options: Options, onProgress: OnProgress) => Promise<Result>;

export interface JobControls {
  onProgress?: OnProgress;
  signal?: AbortSignal;
}

export const WAITING: Progress = { stage: "Waiting for another job on this catalog", done: 0 };

/**
 * Runs the job of src/collection/MODULE.ts in a process of its own, when no other job is at work on the catalog, or at
 * once if the module exports `onlyReads`.
 * Cancelling kills that process, so a job commits as it goes.
 */
export async function runJob<Work extends Job<never, unknown>>(
  context: Context,
  module: string,
  options: Parameters<Work>[1],
  { onProgress, signal }: JobControls,
): Promise<Awaited<ReturnType<Work>>> {
  const cancelled = () =>
    new KithError("cancelled", "Stopped", "finished work is kept, and the next run goes on from it");
  if (signal?.aborted || context.closed) throw cancelled();
  let stopped: unknown;
  const stop = (reason: unknown = cancelled()) => {
    stopped ??= reason;
    return child.stop();
  };
  const progress = (report: Progress) => {
    try {
      if (!stopped) onProgress?.(report);
    } catch (error) {
      stop(error);
    }
  };
  const child = new Child<JobApi>("collection/job-process", { progress });
  const job = { stop: () => stop() };
  signal?.addEventListener("abort", job.stop);
  context.jobs.add(job);
  try {
    return (await child.call((api) => api.run(context.settings, module, options))) as Awaited<ReturnType<Work>>;
  } catch (error) {
    throw stopped ?? error;
  } finally {
    signal?.removeEventListener("abort", job.stop);
    context.jobs.delete(job);
    await child.stop();
  }
}
