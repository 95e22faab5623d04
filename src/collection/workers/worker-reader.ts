import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { folderKey, isUnder } from "../../catalog/paths.ts";
import type { Space } from "../../catalog/vectors.ts";
import { type Handler, NotNow } from "../../cluster/queue/consumer.ts";
import { KithError } from "../../errors.ts";
import { isInBucket } from "../../files/address.ts";
import { type ModelLocation, pictureRecipes } from "../../model/location.ts";
import { PACKAGE } from "../../package-file.ts";
import { type FileReader, localReader } from "../reading/file-reader.ts";
import { PictureReaders } from "../reading/readers.ts";
import { TUNED, towerFile } from "../tuning/tunings.ts";
import { isUnseen, type Order, type Reply } from "./messages.ts";

/** The pause before a bucket that has stopped answering is tried again, in milliseconds. */
const STORAGE_PAUSE = 3_000;

/** Where this machine has a path of the coordinator's. The longest mount that holds it counts. */
export function mounted(path: string, mounts: Record<string, string>): string {
  const [from] = Object.keys(mounts)
    .filter((folder) => isUnder(path, folder))
    .sort((a, b) => b.length - a.length);
  if (!from) return path;
  // By parts, since the two may spell a name in different Unicode forms.
  const inside = path.split("/").slice(folderKey(from).split("/").length - 1);
  return [mounts[from].replace(/\/$/, ""), ...inside].join("/");
}

function checkModel({ version, spaces = [] }: Order): void {
  const own = pictureRecipes().map(({ fingerprint }) => fingerprint);
  const other = spaces.find(({ name, generation }) => name !== TUNED && !own.includes(generation));
  if (!other && version === PACKAGE.version) return;
  const problem = other
    ? `The coordinator uses the model ${other.generation}, and this worker has ${own.join(" and ")}`
    : `The coordinator runs Kith ${version}, and this worker ${PACKAGE.version}`;
  throw new KithError("model", problem, "install the same version of Kith on both");
}

/** Does a coordinator's orders with the reader that local indexing uses. */
export class WorkerReader implements Handler<Order, Reply> {
  readonly pictures: PictureReaders;
  /** Hears of faults that the worker waits out. */
  onWarning?: (message: string) => void;
  /** How many orders it has done. */
  done = 0;
  readonly #local: FileReader;
  readonly #mounts: Record<string, string>;
  /** For fine-tuned networks, which come through the queue. */
  readonly #folder: string;
  readonly #towers = new Map<string, Promise<void>>();
  #storage: "untried" | "working" | "away" = "untried";

  constructor(model: ModelLocation, mounts: Record<string, string>, cores?: number) {
    this.#mounts = mounts;
    this.#folder = join(model.cache, "worker");
    this.pictures = new PictureReaders({ folder: this.#folder }, model, cores);
    this.#local = localReader(this.pictures);
  }

  get capacity(): number {
    return this.#local.capacity;
  }

  async handle(order: Order, fetch: (name: string) => Promise<Buffer>): Promise<Reply> {
    checkModel(order);
    for (const space of order.spaces ?? []) if (space.name === TUNED) await this.#haveTower(space, fetch);
    const here = <File extends { path: string }>(file: File) => ({ ...file, path: mounted(file.path, this.#mounts) });
    // Ids differ between catalogs, and the same network would be loaded again for each.
    const spaces = order.spaces?.map((space) => ({ ...space, id: 0 }));
    const task = { ...here(order), sidecars: order.sidecars.map(here), spaces };
    try {
      const answer = await this.#local.read(task);
      // Asking a bucket again would cost a request for each picture.
      if (isInBucket(task.path) && !("reason" in answer)) this.#storage = "working";
      else if (await isUnseen(task)) return "unseen";
      this.done++;
      return answer;
    } catch (error) {
      // Storage that has never answered is a wrong setting, and ends the worker.
      if (!(error instanceof KithError && error.code === "server") || this.#storage === "untried") throw error;
      if (this.#storage === "working") this.onWarning?.(error.message);
      this.#storage = "away";
      await setTimeout(STORAGE_PAUSE);
      throw new NotNow();
    }
  }

  #haveTower({ generation }: Space, fetch: (name: string) => Promise<Buffer>): Promise<void> {
    const file = towerFile(this.#folder, basename(generation));
    const store = async () => {
      if (existsSync(file)) return;
      const partial = `${file}.${randomUUID()}`;
      await mkdir(dirname(file), { recursive: true });
      await writeFile(partial, await fetch(generation), { flush: true });
      await rename(partial, file);
    };
    const stored = this.#towers.get(file) ?? store().finally(() => this.#towers.delete(file));
    this.#towers.set(file, stored);
    return stored;
  }
}
