import { shareLock } from "../system/lock.ts";
import { Context, type Settings } from "./context.ts";
import { formerLock, isNewest } from "./reembedding/generations.ts";

/** A context on loan to one verb. */
export interface Loan {
  context: Context;
  giveBack(): Promise<void>;
}

/**
 * Follows a catalog through a change of model, made by any process. A verb begins on the vectors that are current,
 * and those stay until it ends.
 */
export class Contexts {
  #current: Context;
  /** Every context that is open, with the locks of the verbs that are using it. */
  readonly #locks = new Map<Context, Set<() => void>>();

  constructor(settings: Settings) {
    this.#current = this.#open(settings);
  }

  /** For a verb that leaves vectors to its jobs. */
  get current(): Context {
    const earlier = this.#current;
    if (!earlier.superseded) return earlier;
    this.#current = this.#open(earlier.settings);
    void this.#restIfDone(earlier);
    return this.#current;
  }

  lend(): Loan {
    // The lock comes first: vectors that are current after that won't be dropped.
    const release = isNewest(this.#current.original) ? () => {} : shareLock(formerLock(this.#current.catalog));
    const context = this.current;
    this.#locks.get(context)?.add(release);
    const giveBack = () => {
      release();
      this.#locks.get(context)?.delete(release);
      return this.#restIfDone(context);
    };
    return { context, giveBack };
  }

  async close(): Promise<void> {
    const open = [...this.#locks];
    this.#locks.clear();
    for (const [, locks] of open) for (const release of locks) release();
    await Promise.all(open.map(([context]) => context.close()));
  }

  #open(settings: Settings): Context {
    const context = new Context(settings);
    this.#locks.set(context, new Set());
    return context;
  }

  async #restIfDone(context: Context): Promise<void> {
    if (context !== this.#current && this.#locks.get(context)?.size === 0) await context.rest();
  }
}
