import { KithError } from "../errors.ts";
import type { Collection, IndexOptions } from "../index.ts";
import type { OnProgress } from "../progress.ts";
import type { Jobs } from "./jobs.ts";

type Indexing = Pick<IndexOptions, "queue" | "onProgress" | "onIndexed" | "onError">;

/** Indexes folders and watches them. Each pass shows as a job, and cancelling one ends the watch. Returns how to end it. */
export function indexInBackground(
  collection: Collection,
  jobs: Jobs,
  folders: string[],
  { queue, ...listeners }: Indexing,
): () => void {
  const stop = new AbortController();
  let pass: { report: OnProgress; resolve(result: unknown): void; reject(error: unknown): void } | undefined;
  const begin = () => {
    const work = ({ onProgress, signal }: { onProgress: OnProgress; signal: AbortSignal }) =>
      new Promise((resolve, reject) => {
        pass = { report: onProgress, resolve, reject };
        signal.addEventListener("abort", () => {
          stop.abort();
          end("reject", new KithError("cancelled", "Stopped"));
        });
      });
    if (!pass) jobs.start("index", work, false);
  };
  const end = (how: "resolve" | "reject", outcome: unknown) => {
    pass?.[how](outcome);
    pass = undefined;
    jobs.emit("changed");
  };
  const onError = (error: Error) => {
    if (stop.signal.aborted) return;
    begin();
    end("reject", error);
    listeners.onError?.(error);
  };

  begin();
  const watching = collection.index({
    folders,
    queue,
    watch: true,
    signal: stop.signal,
    onProgress(progress) {
      begin();
      pass?.report(progress);
      listeners.onProgress?.(progress);
    },
    onIndexed(report) {
      end("resolve", report);
      listeners.onIndexed?.(report);
    },
    onError,
  });
  watching.catch(onError);
  return () => stop.abort();
}
