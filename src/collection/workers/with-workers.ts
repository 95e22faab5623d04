import type { QueueAddress } from "../../cluster/queue/address.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";

/** Runs a job's `work` with its files read by the queue's workers, or with no queue as usual. */
export async function withWorkers<Result>(
  context: Context,
  queue: QueueAddress | undefined,
  onProgress: OnProgress,
  work: () => Promise<Result>,
): Promise<Result> {
  if (!queue) return work();
  const { QueueReader } = await import("./queue-reader.ts");
  const workers = await QueueReader.open(context, queue, onProgress);
  context.workers = workers;
  try {
    return await work();
  } finally {
    context.workers = undefined;
    await workers.close();
  }
}
