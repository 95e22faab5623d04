import { randomUUID } from "node:crypto";
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { QueueAddress } from "./address.ts";
import { connect, queueFault } from "./connection.ts";
import { BATCH, type Batch, keysOf, packer, QUEUE, QUEUE_OPTIONS, type Report, RUN_SECONDS } from "./protocol.ts";

/** The bounds on how many batches are out. Between them, it follows what the workers take. */
const WINDOW = { least: 8, most: 4_096 };
/** A batch that isn't full waits this long for more tasks, in milliseconds. */
const FILLING = 10;
/** Between looks at the queue, in milliseconds. */
const CHECK_GAP = 500;
/** Seconds without an answer from the server, or without a worker, before that is told; and before the run fails. */
const PATIENCE = { told: 3, server: 120 };

export interface Delivery<Result> {
  worker: string;
  /** `null` if the task killed each worker that took it. */
  result: Result | null;
}

interface Order<Task, Result> {
  task: Task;
  resolve(delivery: Delivery<Result>): void;
  reject(error: unknown): void;
}

/** The coordinator's side of one run. Each task gets one result, however often it is sent or done. */
export class Dispatcher<Task, Result> {
  /** Hears each second what the run is held up by, with the last words of a worker that quit. */
  onWait?: (what: "the queue" | "a worker", note?: string) => void;
  readonly #run = randomUUID();
  readonly #keys = keysOf(this.#run);
  readonly #address: QueueAddress;
  readonly #redis: Redis;
  /** For the command that blocks. */
  readonly #listener: Redis;
  readonly #queue: Queue<Batch>;
  readonly #out = new Map<string, Order<Task, Result>[]>();
  readonly #files = new Map<string, string>();
  readonly #clock = setInterval(() => this.#tick(), 1_000);
  #filling: Order<Task, Result>[] = [];
  #timer?: NodeJS.Timeout;
  #sent = 0;
  #finished = 0;
  #window = WINDOW.least;
  /** Counted in ticks, so that time in which this process was blocked doesn't count. */
  #seconds = { silent: 0, idle: 0 };
  #lastWords?: string;
  #ended?: Error;

  static async open<Task, Result>(address: QueueAddress): Promise<Dispatcher<Task, Result>> {
    const dispatcher = new Dispatcher<Task, Result>(address, await connect(address));
    await dispatcher.#renew().catch((error) => dispatcher.#end(error));
    if (dispatcher.#ended) throw dispatcher.#ended;
    dispatcher.#listen();
    return dispatcher;
  }

  private constructor(address: QueueAddress, redis: Redis) {
    this.#address = address;
    this.#redis = redis;
    // The client reconnects by itself, and `#tick` sees when it doesn't.
    this.#listener = redis.duplicate().on("error", () => {});
    this.#queue = new Queue<Batch>(QUEUE, {
      ...QUEUE_OPTIONS,
      connection: redis,
      defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
      streams: { events: { maxLen: 100 } },
    }).on("error", () => {});
  }

  /** How many tasks keep the workers busy. The caller has no more than this under way, which bounds the queue. */
  get capacity(): number {
    return this.#window * BATCH;
  }

  send(task: Task): Promise<Delivery<Result>> {
    return new Promise((resolve, reject) => {
      if (this.#ended) return reject(this.#ended);
      if (this.#filling.push({ task, resolve, reject }) === BATCH) this.#flush();
      else this.#timer ??= setTimeout(() => this.#flush(), FILLING);
    });
  }

  /** Lets workers fetch a file by `name`, for as long as the run lasts. */
  offer(name: string, file: string): void {
    this.#files.set(name, file);
  }

  /** Has a worker stop, with this problem, when it next takes one of the run's batches. */
  refuse(worker: string, problem: string): void {
    this.#redis.hset(this.#keys.state, worker, problem).catch((error) => this.#failed(error));
  }

  #flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const id = `${this.#run}-${this.#sent++}`;
    this.#out.set(id, this.#filling.splice(0));
    this.#enqueue(id);
  }

  /** BullMQ ignores a batch whose id it has. */
  #enqueue(id: string): void {
    const tasks = packer.pack(this.#out.get(id)?.map(({ task }) => task)).toString("base64");
    this.#queue.add("batch", { run: this.#run, tasks }, { jobId: id }).catch((error) => this.#failed(error));
  }

  async #listen(): Promise<void> {
    for (let due = 0; !this.#ended; ) {
      try {
        const [, first] = (await this.#listener.blpopBuffer(this.#keys.reports, CHECK_GAP / 1000)) ?? [];
        if (first) this.#take(first);
        if (performance.now() < due) await this.#drain();
        else {
          await this.#check();
          due = performance.now() + CHECK_GAP;
        }
        this.#seconds.silent = 0;
      } catch (error) {
        this.#failed(error);
        await sleep(CHECK_GAP, null, { ref: false });
      }
    }
  }

  async #drain(): Promise<void> {
    for (const report of (await this.#redis.lpopBuffer(this.#keys.reports, WINDOW.most)) ?? []) this.#take(report);
  }

  #take(bytes: Buffer): void {
    const report: Report<Result> = packer.unpack(bytes);
    if ("quit" in report) this.#lastWords = `${report.worker} quit: ${report.quit}`;
    else if (this.#out.has(report.batch)) {
      const { worker, batch, results } = report;
      for (const [i, { resolve }] of this.#out.get(batch)?.entries() ?? []) resolve({ worker, result: results[i] });
      this.#out.delete(batch);
      this.#finished++;
    }
  }

  /** Sends again what the queue has lost or a worker has given back, and sets the window. */
  async #check(): Promise<void> {
    await this.#renew();
    const ids = [...this.#out.keys()];
    const queued = await Promise.all(ids.map((id) => this.#redis.exists(this.#queue.toKey(id))));
    // A worker reports before its batch leaves the queue.
    await this.#drain();
    for (const [i, id] of ids.entries()) if (!queued[i] && this.#out.has(id)) this.#enqueue(id);
    const taken = (await this.#queue.getActiveCount()) + this.#finished;
    this.#window = Math.min(WINDOW.least + 2 * taken, WINDOW.most);
    if (taken > 0 || this.#out.size === 0) this.#seconds.idle = 0;
    this.#finished = 0;
  }

  async #renew(): Promise<void> {
    const { state, file } = this.#keys;
    await Promise.all([this.#redis.hset(state, "alive", 1), this.#redis.expire(state, RUN_SECONDS)]);
    for (const [name, path] of this.#files) {
      if (await this.#redis.expire(file(name), RUN_SECONDS)) continue;
      const bytes = await readFile(path).catch((error) => this.#end(error));
      if (bytes) await this.#redis.set(file(name), bytes, "EX", RUN_SECONDS);
    }
  }

  #tick(): void {
    const [silent, idle] = [++this.#seconds.silent, ++this.#seconds.idle];
    if (silent > PATIENCE.server) this.#end(new Error(`no answer for ${PATIENCE.server} s`));
    else if (this.#out.size === 0) return;
    else if (silent >= PATIENCE.told) this.onWait?.("the queue");
    else if (idle >= PATIENCE.told) this.onWait?.("a worker", this.#lastWords);
  }

  /** A refusal won't pass. What a broken connection has lost is found by `#check`. */
  #failed(error: unknown): void {
    if ((error as Error).name === "ReplyError" && !/^(LOADING|BUSY)/.test((error as Error).message)) this.#end(error);
  }

  #end(error: unknown): void {
    this.#ended ??= queueFault(error, this.#address);
    clearInterval(this.#clock);
    clearTimeout(this.#timer);
    for (const { reject } of [...this.#out.values(), this.#filling].flat()) reject(this.#ended);
    this.#listener.disconnect();
    this.#redis.disconnect();
  }

  async close(): Promise<void> {
    const { state, reports, file } = this.#keys;
    const dropped = this.#redis.del(state, reports, ...[...this.#files.keys()].map(file)).catch(() => {});
    // They expire anyway.
    await Promise.race([dropped, sleep(CHECK_GAP, null, { ref: false })]);
    this.#end(new Error("the run is over"));
  }
}
