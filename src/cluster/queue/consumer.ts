import { once } from "node:events";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { type Job, Worker } from "bullmq";
import type { Redis } from "ioredis";
import { KithError, reasonOf } from "../../errors.ts";
import type { QueueAddress } from "./address.ts";
import { connect, queueFault } from "./connection.ts";
import { BATCH, type Batch, keysOf, packer, QUEUE, QUEUE_OPTIONS, type Report, RUN_SECONDS } from "./protocol.ts";

/** A task is given up once this many workers have died with nothing else under way. */
const DEATHS = 2;
/** How long batches that are under way may take to finish when the worker stops, in milliseconds. */
const GRACE = 5_000;
/** A dead worker's batches go to another within the sum of the first two. Only light work may run in this process. */
const TIMES = { lockDuration: 10_000, stalledInterval: 2_000, runRetryDelay: 1_000 };

/** Thrown by a handler, it hands the batch back to be tried again. Any other error also stops the worker. */
export class NotNow extends Error {}

export interface Handler<Task, Result> {
  /** How many tasks keep it busy. */
  readonly capacity: number;
  /** `fetch` gives a file that the run's coordinator offers. */
  handle(task: Task, fetch: (name: string) => Promise<Buffer>): Promise<Result>;
}

/** A worker's side of the queue. */
export class Consumer<Task, Result> {
  /** Hears when the server is lost, and when it is back. */
  onConnection?: (connected: boolean) => void;
  /** Process ids repeat between containers, and so may host names. */
  readonly name = `${hostname()}-${Math.random().toString(36).slice(2, 8)}`;
  readonly #address: QueueAddress;
  readonly #redis: Redis;
  readonly #failure = new AbortController();
  readonly #underWay = new Set<Promise<unknown>>();
  /** Settles when the last batch that must run alone has. */
  #gate: Promise<unknown> = Promise.resolve();

  static async open<Task, Result>(address: QueueAddress): Promise<Consumer<Task, Result>> {
    return new Consumer(address, await connect(address));
  }

  private constructor(address: QueueAddress, redis: Redis) {
    this.#address = address;
    this.#redis = redis;
    let connected = true;
    const note = (now: boolean) => {
      if (now !== connected) this.onConnection?.(now);
      connected = now;
    };
    redis.on("reconnecting", () => note(false)).on("ready", () => note(true));
  }

  /** Does batches until `signal` aborts, or one fails in a way that the next would too. */
  async run(handler: Handler<Task, Result>, signal?: AbortSignal): Promise<void> {
    const concurrency = () => Math.ceil(handler.capacity / BATCH) + 1;
    const stop = AbortSignal.any([this.#failure.signal, ...(signal ? [signal] : [])]);
    const worker: Worker<Batch> = new Worker<Batch>(
      QUEUE,
      async (job) => {
        await this.#process(job, handler);
        worker.concurrency = concurrency();
      },
      { ...QUEUE_OPTIONS, ...TIMES, connection: this.#redis, concurrency: concurrency(), maxStalledCount: 1_000 },
    );
    // The rest are lost connections and lost locks, which the coordinator makes up for.
    worker.on("error", (error) => {
      if (/^(WRONGPASS|NOAUTH|NOPERM|READONLY)/.test(error.message))
        this.#failure.abort(queueFault(error, this.#address));
    });
    if (!stop.aborted) await once(stop, "abort");
    const grace = new AbortController();
    await Promise.race([worker.close(), sleep(GRACE, null, grace)]);
    grace.abort();
    this.#failure.signal.throwIfAborted();
  }

  close(): void {
    this.#redis.disconnect();
  }

  /** Returning without a report gives the batch back. */
  async #process(job: Job<Batch>, handler: Handler<Task, Result>): Promise<void> {
    const keys = keysOf(job.data.run);
    const report = (message: Report<Result>) =>
      Promise.all([
        this.#redis.rpush(keys.reports, packer.pack(message)),
        this.#redis.expire(keys.reports, RUN_SECONDS),
      ]);
    const fetch = async (name: string) =>
      (await this.#redis.getBuffer(keys.file(name))) ?? Promise.reject(new NotNow());
    const [alive, refusal] = await this.#redis.hmget(keys.state, "alive", this.name);
    if (!alive || this.#failure.signal.aborted) return;
    let results: (Result | null)[];
    try {
      if (refusal) throw new KithError("not-found", refusal);
      const tasks: Task[] = packer.unpack(Buffer.from(job.data.tasks, "base64"));
      const handle = (task: Task) => handler.handle(task, fetch);
      const suspect = job.stalledCounter > 0;
      results = await this.#inTurn(suspect, () =>
        suspect ? oneByOne(job, tasks, handle) : Promise.all(tasks.map(handle)),
      );
    } catch (error) {
      if (error instanceof NotNow || this.#failure.signal.aborted) return;
      this.#failure.abort(error);
      return void (await report({ worker: this.name, quit: reasonOf(error) }));
    }
    await report({ worker: this.name, batch: job.id as string, results });
  }

  #inTurn<Value>(alone: boolean, work: () => Promise<Value>): Promise<Value> {
    const result = (alone ? Promise.all(this.#underWay) : this.#gate).then(work);
    const settled: Promise<unknown> = result.catch(() => {}).then(() => this.#underWay.delete(settled));
    this.#underWay.add(settled);
    if (alone) this.#gate = settled;
    return result;
  }
}

/** For a batch whose worker died. Each task is noted in the job before it starts, so that a death points to it. */
async function oneByOne<Task, Result>(job: Job<Batch>, tasks: Task[], handle: (task: Task) => Promise<Result>) {
  const deaths = Array.isArray(job.progress) ? (job.progress as number[]) : tasks.map(() => 0);
  // The job is gone if the server has restarted.
  const note = (counts: number[]) => job.updateProgress(counts).catch(() => Promise.reject(new NotNow()));
  const results: (Result | null)[] = [];
  for (const [i, task] of tasks.entries()) {
    await note(deaths.with(i, deaths[i] + 1));
    results.push(deaths[i] < DEATHS ? await handle(task) : null);
  }
  return results;
}
