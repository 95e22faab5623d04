import { availableParallelism } from "node:os";
import { Child } from "../../system/child.ts";
import type { Context } from "../context.ts";
import { type Asked, answer, type Suggestions, type Wishes } from "./answers.ts";
import type { SuggestApi } from "./suggest-process.ts";

/** A process takes about a second to start, which pays from this many pictures on. */
const PICTURES_EACH = 1_000;
/** Each holds the vocabulary and its own caches, some 300 MB. */
const MOST_CHILDREN = 3;
/** Batches that a child is given ahead, so that it has work while this process is busy with one of its own. */
const AHEAD = 2;
/** This process waits for a child once it is so many batches in front. */
const MOST_WAITING = 12;

interface Batch {
  asked: Asked[];
  /** Where a child has it. */
  ended?: Promise<void>;
  /** Stays absent if that child fails, and this process then answers the batch itself. */
  answers?: Suggestions[];
}

/** Answers batches of pictures in their order. On a long run, child processes take a share of them. */
export class Suggesters {
  readonly #context: Context;
  readonly #wishes: Wishes;
  /** `room` is how many more batches it can take now. */
  readonly #children: { child: Child<SuggestApi>; room: number }[];
  readonly #waiting: Batch[] = [];

  constructor(context: Context, wishes: Wishes, expected: number) {
    this.#context = context;
    this.#wishes = wishes;
    const length = context.closed ? 0 : Math.min(availableParallelism() - 1, MOST_CHILDREN, expected / PICTURES_EACH);
    this.#children = Array.from({ length }, () => ({
      child: new Child("collection/keywording/suggest-process"),
      room: 0,
    }));
    for (const one of this.#children) {
      one.child
        .call((api) => api.start(context.settings, context.original.id, wishes))
        .then((canHelp) => Object.assign(one, { room: canHelp ? AHEAD : 0 }))
        .catch(() => {});
    }
    context.jobs.add(this);
  }

  /** Takes a batch, and returns the answers that are now due. */
  async add(asked: Asked[]): Promise<Suggestions[]> {
    const free = this.#children.find(({ room }) => room > 0);
    const batch: Batch = { asked };
    if (free) {
      free.room--;
      batch.ended = free.child
        .call((api) => api.answer(this.#wishes, asked))
        .then((answers) => {
          batch.answers = answers;
          free.room++;
        })
        .catch(() => {});
    } else batch.answers = await answer(this.#context, this.#wishes, asked);
    this.#waiting.push(batch);
    return this.rest(MOST_WAITING);
  }

  /** The answers to all but the last `left` batches, and to those of them that are ready in turn. */
  async rest(left = 0): Promise<Suggestions[]> {
    const due: Suggestions[] = [];
    while (this.#waiting.length > left || this.#waiting[0]?.answers) {
      const [first] = this.#waiting.splice(0, 1);
      await first.ended;
      due.push(...(first.answers ?? (await answer(this.#context, this.#wishes, first.asked))));
    }
    return due;
  }

  async stop(): Promise<void> {
    this.#context.jobs.delete(this);
    await Promise.all(this.#children.map(({ child }) => child.stop()));
  }
}
