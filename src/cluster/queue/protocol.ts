import { Packr } from "msgpackr";

// A run's batches go through one BullMQ queue, which all runs share, and their results come back through a list of
// the run's own. A batch that leaves the queue without a result is sent again, so the server need keep nothing safe.

export const QUEUE = "batches";
export const QUEUE_OPTIONS = { prefix: "kith", skipVersionCheck: true };

/** Tasks in a batch. More would leave workers idle at the end of a run, and fewer would cost more trips. */
export const BATCH = 8;
/** A run's keys go this many seconds after its coordinator last renewed them, and then its batches are dropped. */
export const RUN_SECONDS = 20;

export interface Batch {
  run: string;
  /** Packed. */
  tasks: string;
}

/** From a worker: a batch's results, or why it has stopped. `null` is for a task that kills whoever takes it. */
export type Report<Result> = { worker: string } & ({ batch: string; results: (Result | null)[] } | { quit: string });

export function keysOf(run: string) {
  return {
    /** A hash with the field "alive", and for each worker that is refused, the reason. */
    state: `kith:run:${run}`,
    reports: `kith:run:${run}:reports`,
    file: (name: string) => `kith:run:${run}:file:${name}`,
  };
}

/** Unlike JSON, it keeps typed arrays and `undefined`. */
export const packer = new Packr({ moreTypes: true, useRecords: false });
