import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import { KithError } from "../errors.ts";
import type { OnProgress, Progress } from "../progress.ts";
import { failureOf } from "./failure.ts";
import { failureEntry, faultsOnly, type Log } from "./log.ts";

export interface JobState {
  id: string;
  verb: string;
  state: "running" | "done" | "failed" | "cancelled";
  progress?: Progress;
  /** Only for a job that its caller didn't wait for. */
  result?: unknown;
  error?: { code: string; message: string };
}

export type Work = (controls: { onProgress: OnProgress; signal: AbortSignal }) => Promise<unknown>;

/** How many finished jobs can still be looked up. */
const REMEMBERED = 100;

/** What the server is doing. It emits "job" with a `JobState`, and "changed" after the catalog was altered. */
export class Jobs extends EventEmitter {
  readonly #jobs = new Map<string, { state: JobState; stop: AbortController }>();
  readonly #log: Log;

  constructor(log = faultsOnly) {
    super();
    this.#log = log;
    this.setMaxListeners(0);
  }

  /** A job that its caller waits for shows only once it reports progress, so quick verbs make no events. */
  start(verb: string, work: Work, awaited: boolean) {
    const job = { state: { id: randomUUID(), verb, state: "running" } as JobState, stop: new AbortController() };
    const { id } = job.state;
    const announce = (change: Partial<JobState>) => {
      job.state = { ...job.state, ...change };
      this.#jobs.set(id, job);
      this.emit("job", job.state);
    };
    const end = (change: Partial<JobState>) => {
      if (this.#jobs.has(id)) announce({ ...change, progress: undefined });
      const finished = [...this.#jobs].filter(([, { state }]) => state.state !== "running");
      for (const [old] of finished.slice(0, -REMEMBERED)) this.#jobs.delete(old);
    };
    if (!awaited) announce({});
    const finished = work({ onProgress: (progress) => announce({ progress }), signal: job.stop.signal });
    finished.then(
      (result) => {
        if (!awaited) this.#log({ level: "info", event: "job", message: `Finished ${verb}`, verb, id });
        end({ state: "done", result: awaited ? undefined : result });
      },
      (error) => {
        // The request's own entry tells of a job that it waited for.
        if (!awaited) this.#log({ ...failureEntry("job", error), verb, id });
        const { code, message } = failureOf(error);
        end({ state: code === "cancelled" ? "cancelled" : "failed", error: { code, message } });
      },
    );
    return { id, finished, cancel: () => job.stop.abort() };
  }

  running(): JobState[] {
    return [...this.#jobs.values()].map(({ state }) => state).filter(({ state }) => state === "running");
  }

  state(id: string): JobState {
    return this.#find(id).state;
  }

  cancel(id: string): void {
    this.#find(id).stop.abort();
  }

  #find(id: string) {
    const job = this.#jobs.get(id);
    if (!job) throw new KithError("not-found", "There is no such job");
    return job;
  }
}
