import { existsSync } from "node:fs";
import { z } from "zod";
import { queueAddress } from "../../cluster/queue/address.ts";
import { explained, KithError } from "../../errors.ts";
import { absolute, isInBucket } from "../../files/address.ts";
import { DEVICES, locateModel } from "../../model/location.ts";
import { queueOption } from "../indexing/options.ts";
import { callbackOption, checked, jobOptions, pathOption } from "../options.ts";
import type { Order, Reply } from "./messages.ts";

/** Between reports of progress, in milliseconds. */
const REPORT_GAP = 1_000;

const workOptions = z.strictObject({
  queue: queueOption,
  /** Where this machine has the coordinator's folders, by the coordinator's paths. */
  mounts: z.record(pathOption, pathOption).default({}),
  /** How many it uses. By default all that it may run on. */
  cores: z.int().min(1).max(1_024).optional(),
  models: pathOption.optional(),
  modelFolder: pathOption.optional(),
  device: z.enum(DEVICES).optional(),
  /** Hears when it starts to take work, and of faults that it waits out. */
  onNotice: callbackOption<(message: string) => void>().optional(),
  ...jobOptions,
});

export type WorkOptions = z.input<typeof workOptions>;

/** Reads pictures for whoever indexes through the queue, until `signal` aborts. It needs no catalog. */
export async function work(options: WorkOptions): Promise<{ files: number }> {
  const { queue, mounts: given, cores, onNotice, onProgress, signal, ...model } = checked(workOptions, options);
  const address = queueAddress(queue);
  const mounts = Object.entries(given).map(([from, to]) => [absolute(from), absolute(to)]);
  for (const [, to] of mounts) {
    if (isInBucket(to) || existsSync(to)) continue;
    throw new KithError(
      "not-found",
      `The folder ${to} doesn't exist`,
      "check --mount, and that its drive is connected",
    );
  }
  const { Consumer } = await import("../../cluster/queue/consumer.ts");
  const { WorkerReader } = await import("./worker-reader.ts");
  const reader = new WorkerReader(locateModel(model), Object.fromEntries(mounts), cores);
  const consumer = await Consumer.open<Order, Reply>(address);
  consumer.onConnection = (connected) =>
    onNotice?.(`The queue at ${address.shown} ${connected ? "is back" : "is away, and will be tried again"}.`);
  reader.onWarning = onNotice;
  reader.pictures.onProgress = onProgress;

  let reported = 0;
  const reports = setInterval(() => {
    if (reader.done > reported) onProgress?.({ stage: "Reading", done: reader.done, unit: "files" });
    reported = reader.done;
  }, REPORT_GAP);
  const stopPreparing = () => reader.pictures.close();
  try {
    signal?.addEventListener("abort", stopPreparing);
    if (!signal?.aborted) await reader.pictures.prepare();
    signal?.removeEventListener("abort", stopPreparing);
    onNotice?.(`Worker ${consumer.name} takes work from ${address.shown}.`);
    await consumer.run(reader, signal);
  } catch (error) {
    if (!signal?.aborted) throw explained(error);
  } finally {
    clearInterval(reports);
    consumer.close();
    await reader.pictures.close();
  }
  return { files: reader.done };
}
