import type { Space } from "../../catalog/vectors.ts";
import type { Description } from "../../files/description.ts";
import { type Fault, faultOf } from "../../files/fault.ts";
import { readSidecar } from "../../files/sidecar.ts";
import type { Sidecar } from "../../files/walk.ts";
import type { Context } from "../context.ts";
import type { PictureReading } from "./picture-process.ts";
import type { PictureReaders } from "./readers.ts";

/** One picture's files, to be read. */
export interface Task {
  path: string;
  /** As it was listed. */
  size: number;
  sidecars: Pick<Sidecar, "path" | "kind">[];
  /** Those that the picture needs vectors in. Without this, only the sidecars are read. */
  spaces?: Space[];
}

export type Answer = { picture?: PictureReading; sidecars: (Description | Fault)[] } | Fault;

/** All of indexing that opens files. It runs on this machine, or on workers that do the same. */
export interface FileReader {
  /** How many tasks it takes, just now, to keep it busy. */
  readonly capacity: number;
  read(task: Task): Promise<Answer>;
}

export function localReader(readers: PictureReaders): FileReader {
  return {
    get capacity() {
      return 2 * readers.capacity;
    },
    async read({ path, sidecars, spaces }) {
      const picture = spaces && (await readers.read(path, spaces));
      if (picture && "reason" in picture) return picture;
      return { picture, sidecars: await Promise.all(sidecars.map((sidecar) => readSidecar(sidecar).catch(faultOf))) };
    },
  };
}

export function readerOf(context: Context): FileReader {
  return context.workers ?? localReader(context.readers);
}

/** Runs `work` on each item, on as many at once as keep `reader` busy. A slow one holds up no other. */
export async function keepBusy<Item>(
  reader: FileReader,
  items: AsyncIterable<Item> | Iterable<Item>,
  work: (item: Item) => Promise<void>,
): Promise<void> {
  let [underWay, wake] = [0, () => {}];
  let failure: { error: unknown } | undefined;
  const until = async (isDue: () => boolean) => {
    while (!failure && !isDue()) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
    }
    if (failure) throw failure.error;
  };
  for await (const item of items) {
    await until(() => underWay < reader.capacity);
    underWay++;
    work(item)
      .catch((error) => (failure ??= { error }))
      .then(() => {
        underWay--;
        wake();
      });
  }
  await until(() => underWay === 0);
}
