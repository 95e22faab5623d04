import { setTimeout } from "node:timers/promises";
import { indexedRoots, rootsThatAre } from "../../catalog/roots.ts";
import { explained, KithError } from "../../errors.ts";
import { Child } from "../../system/child.ts";
import type { Context } from "../context.ts";
import type { job } from "../indexing/index-job.ts";
import type { IndexReport } from "../indexing/options.ts";
import { type Job, type JobControls, runJob } from "../job.ts";
import { reembed } from "../reembedding/reembed.ts";
import type { SurveyApi } from "./survey-process.ts";

// Times are in milliseconds.
const LOOK_GAP = 1_000;
/** The pause after a failed pass doubles up to this. */
const LONGEST_PAUSE = 300_000;
/** A file that looks cut off and stays the same for this long is as whole as it will get. */
const PATIENCE = 30_000;
/** Faults in what was asked for, which trying again wouldn't mend. */
const REFUSALS = ["usage", "not-found", "bad-input", "limit"];

type Request = Parameters<typeof job>[1];
type Pass = Job<Request & { overdue: string[] }, IndexReport & { waiting?: string[] }>;

interface Controls extends JobControls {
  onIndexed?: (report: IndexReport) => void;
  onError?: (error: Error) => void;
}

class Watch {
  report?: IndexReport;
  readonly #context: Context;
  readonly #request: Request;
  readonly #controls: Controls;
  #surveyor?: Child<SurveyApi>;
  #reembedding?: Promise<void>;
  #roots: string[] = [];
  /** The catalog's roots after the last pass. */
  #known: string[] = [];
  /** What each root and table was like just before it was last indexed. */
  #indexed = new Map<string, string>();
  #previous = new Map<string, string>();
  /** When each unfinished file was first left for later. */
  readonly #waiting = new Map<string, number>();

  constructor(context: Context, request: Request, controls: Controls) {
    this.#context = context;
    this.#request = request;
    this.#controls = controls;
    this.#roots = request.folders;
  }

  /** Looks once, and indexes if anything has changed. */
  async step(): Promise<IndexReport | undefined> {
    const { catalog, settings } = this.#context;
    const forgotten = rootsThatAre(catalog, "forgotten");
    const known = indexedRoots(catalog);
    // A root that the user has had Kith forget since then must not come back.
    const kept = this.#roots.filter((root) => known.includes(root) || !this.#known.includes(root));
    this.#roots = this.#request.folders.length > 0 ? kept : [...new Set([...kept, ...known])].sort();
    const tables = catalog.column<string>("SELECT path FROM tables");
    if (this.#request.table) tables.push(this.#request.table);

    if (!this.#surveyor || this.#surveyor.ended) this.#surveyor = new Child("collection/watching/survey-process");
    const exclude = [settings.catalog, settings.model.cache, ...forgotten];
    const [previous, states] = [
      this.#previous,
      await this.#surveyor.call((api) => api.look(this.#roots, tables, exclude)),
    ];
    this.#previous = states;

    const isChanged = (path: string) => states.get(path) !== this.#indexed.get(path);
    const overdue = [...this.#waiting].flatMap(([file, since]) => (performance.now() > since + PATIENCE ? file : []));
    const saved = tables.some((table) => isChanged(table) && states.get(table) === previous.get(table));
    const folders = this.#roots.filter((root) => isChanged(root) || saved || overdue.length > 0);
    // With no folders, a pass takes in all that the catalog knows.
    if (this.report && folders.length === 0 && !(saved && known.length === 0)) return undefined;

    const request = { ...(this.report ? { folders, queue: this.#request.queue } : this.#request), overdue };
    const { waiting = [], ...report } = await runJob<Pass>(
      this.#context,
      "indexing/index-job",
      request,
      this.#controls,
    );
    const [still, whole] = [new Set(waiting), folders.length === this.#roots.length];
    for (const file of overdue) this.#waiting.delete(file);
    for (const file of whole ? this.#waiting.keys() : []) if (!still.has(file)) this.#waiting.delete(file);
    for (const file of waiting) if (!this.#waiting.has(file)) this.#waiting.set(file, performance.now());
    [this.#indexed, this.#known, this.report] = [states, indexedRoots(catalog), report];
    return report;
  }

  /** A change of model may take days, so it goes on beside the passes. Its end is told as a pass that found nothing. */
  startReembedding(): void {
    const { onIndexed, onError, signal } = this.#controls;
    const nothing = { added: 0, changed: 0, moved: 0, unchanged: 0, missing: 0, skipped: [] };
    this.#reembedding ??= reembed(this.#context, this.#controls, this.#request.queue)
      .then((worked) => {
        if (worked && this.report) onIndexed?.({ ...this.report, ...nothing });
      })
      .catch((error) => {
        if (!signal?.aborted) onError?.(explained(error) as Error);
      })
      .finally(() => {
        this.#reembedding = undefined;
      });
  }

  async stopLooking(): Promise<void> {
    await Promise.all([this.#surveyor?.stop(), this.#reembedding]);
  }
}

/** Indexes as asked, and then whatever changes, until it is stopped. Returns the last pass's report. */
export async function watch(context: Context, request: Request, controls: Controls): Promise<IndexReport> {
  const stopping = new AbortController();
  const { signal } = stopping;
  const watching = new Watch(context, request, { ...controls, signal });
  const stop = () => {
    stopping.abort();
    return watching.stopLooking();
  };
  const job = { stop };
  context.jobs.add(job);
  controls.signal?.addEventListener("abort", stop);
  try {
    if (controls.signal?.aborted) stopping.abort();
    for (let pause = LOOK_GAP; !signal.aborted; await setTimeout(pause, null, { signal }).catch(() => {})) {
      let report: IndexReport | undefined;
      try {
        report = await watching.step();
        pause = LOOK_GAP;
      } catch (thrown) {
        if (signal.aborted) break;
        const error = explained(thrown) as Error;
        if (!watching.report && error instanceof KithError && REFUSALS.includes(error.code)) throw error;
        controls.onError?.(error);
        pause = Math.min(2 * pause, LONGEST_PAUSE);
      }
      if (!report) continue;
      controls.onIndexed?.(report);
      if (!signal.aborted) watching.startReembedding();
    }
  } finally {
    controls.signal?.removeEventListener("abort", stop);
    context.jobs.delete(job);
    await stop();
  }
  if (watching.report) return watching.report;
  throw new KithError("cancelled", "Stopped", "finished work is kept, and the next run goes on from it");
}
