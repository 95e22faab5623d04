import { contentOf, isEmbedded } from "../../catalog/vectors.ts";
import type { QueueAddress } from "../../cluster/queue/address.ts";
import { Dispatcher } from "../../cluster/queue/dispatcher.ts";
import { PACKAGE } from "../../package-file.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";
import type { Answer, FileReader, Task } from "../reading/file-reader.ts";
import { TUNED, towerFile } from "../tuning/tunings.ts";
import { isUnseen, type Order, type Reply } from "./messages.ts";

/** Hashing first means reading a new picture twice. It pays from about this share of pictures that are known. */
const WORTH_HASHING = 0.1;
/** The share is taken over about this many of the latest pictures. */
const MEMORY = 32;

/** Has workers read the files. */
export class QueueReader implements FileReader {
  readonly #context: Context;
  readonly #dispatcher: Dispatcher<Order, Reply>;
  /** Of the latest pictures, the share whose vectors the catalog had already: they were moved, copied or retagged. */
  #knownShare: number;

  static async open(context: Context, address: QueueAddress, onProgress: OnProgress): Promise<QueueReader> {
    const dispatcher = await Dispatcher.open<Order, Reply>(address);
    dispatcher.onWait = (what, note) => onProgress({ stage: `Waiting for ${what}`, done: 0, note });
    return new QueueReader(context, dispatcher);
  }

  private constructor(context: Context, dispatcher: Dispatcher<Order, Reply>) {
    this.#context = context;
    this.#dispatcher = dispatcher;
    this.#knownShare = context.catalog.value("SELECT 1 FROM contents") ?? 0;
  }

  get capacity(): number {
    return this.#dispatcher.capacity;
  }

  /** A worker can't ask the catalog whether it has a picture. So while it often does, the hash is fetched first. */
  async read(task: Task): Promise<Answer> {
    const { catalog } = this.#context;
    const { spaces } = task;
    for (const { name, generation } of spaces ?? []) {
      if (name === TUNED) this.#dispatcher.offer(generation, towerFile(catalog.folder, generation));
    }
    const hashOnly = spaces && this.#knownShare > WORTH_HASHING;
    const answer = await this.#ask(hashOnly ? { ...task, spaces: [] } : task);
    if (!spaces || "reason" in answer || !answer.picture) return answer;
    const content = contentOf(catalog, answer.picture.hash);
    const known = content !== undefined && isEmbedded(catalog, content.id, spaces);
    this.#knownShare += (Number(known) - this.#knownShare) / MEMORY;
    return hashOnly && !known ? this.#ask(task) : answer;
  }

  async #ask(task: Task): Promise<Answer> {
    for (;;) {
      const { worker, result } = await this.#dispatcher.send({ ...task, version: PACKAGE.version });
      if (result === null) return { reason: "Reading it killed each worker that tried, as a lack of memory would." };
      if (result !== "unseen") return result;
      if (await isUnseen(task)) return { reason: "It changed or went while it was being indexed; index again." };
      this.#dispatcher.refuse(
        worker,
        `This worker doesn't see ${task.path} as the coordinator does; check its --mount, or its AWS_ENDPOINT_URL`,
      );
    }
  }

  close(): Promise<void> {
    return this.#dispatcher.close();
  }
}
