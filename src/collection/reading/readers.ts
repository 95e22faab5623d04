import { availableParallelism } from "node:os";
import pLimit, { type LimitFunction } from "p-limit";
import { Catalog } from "../../catalog/catalog.ts";
import { contentOf, isEmbedded, type Space } from "../../catalog/vectors.ts";
import { Gpu } from "../../model/gpu/gpu.ts";
import { likelyDevice } from "../../model/gpu/verdict.ts";
import type { ModelLocation } from "../../model/location.ts";
import { TowerBuilder } from "../../model/prepare.ts";
import type { OnProgress } from "../../progress.ts";
import { Child, ChildEnded } from "../../system/child.ts";
import { currentSpace, ORIGINAL } from "../reembedding/generations.ts";
import type { Callbacks, PictureApi, PictureReading, Rendering } from "./picture-process.ts";

/** One run a core is the fastest, but each process holds the model, so on a larger machine runs share cores. */
const MOST_PROCESSES = 4;
/** Those that are decoded go through the network together, and a GPU needs larger batches to be kept busy. */
const PICTURES_A_PROCESS = { cpu: 4, gpu: 16 };

interface Reader {
  child: Child<PictureApi>;
  load: number;
}

/** A pool of picture processes, which grows with the work. */
export class PictureReaders {
  /** How many pictures can be under way. */
  readonly capacity: number;
  /** Hears of the model's download, if there is one. */
  onProgress?: OnProgress;
  readonly #folder: string;
  readonly #catalog?: Catalog;
  readonly #threads: number;
  readonly #share: number;
  readonly #model: ModelLocation;
  readonly #builder: TowerBuilder;
  readonly #queue: LimitFunction;
  readonly #retries = pLimit(1);
  #readers: Reader[] = [];
  #foundGpu?: Promise<void>;
  #closings = 0;

  /** With a bare folder, which holds the tuned towers, every picture is embedded in the spaces that are asked for. */
  constructor(catalog: Catalog | { folder: string }, model: ModelLocation, cores = availableParallelism()) {
    const processes = Math.min(cores, MOST_PROCESSES);
    this.#share = PICTURES_A_PROCESS[likelyDevice(model)];
    this.capacity = processes * this.#share;
    this.#threads = Math.floor(cores / processes);
    this.#queue = pLimit(this.capacity);
    this.#folder = catalog.folder;
    this.#catalog = catalog instanceof Catalog ? catalog : undefined;
    this.#model = model;
    this.#builder = new TowerBuilder(model);
  }

  read(path: string, spaces: Space[]): Promise<PictureReading | { reason: string }> {
    const setup = { catalog: this.#folder, model: this.#model, spaces, threads: this.#threads };
    return this.#run((child) => child.call((api) => api.read(path, setup)));
  }

  /** The picture as a JPEG with no side longer than `side`. */
  render(path: string, side: number): Promise<Rendering | { reason: string }> {
    return this.#run((child) => child.call((api) => api.render(path, side)));
  }

  #run<Result>(readIn: (child: Child<PictureApi>) => Promise<Result>): Promise<Result | { reason: string }> {
    const closings = this.#closings;
    const crashed = (error: unknown) => error instanceof ChildEnded && closings === this.#closings;

    // A crash takes several pictures with it. Each is tried again alone, to find the one at fault.
    const readAlone = async () => {
      const child = this.#startChild();
      try {
        return await readIn(child);
      } catch (error) {
        if (!crashed(error)) throw error;
        return { reason: "Reading it crashed the decoder, or took more memory than there is." };
      } finally {
        await child.stop();
      }
    };
    return this.#queue(async () => {
      if (closings !== this.#closings) throw new ChildEnded("closed");
      const reader = this.#freeReader();
      reader.load++;
      try {
        return await readIn(reader.child);
      } catch (error) {
        if (!crashed(error)) throw error;
        return await this.#retries(readAlone);
      } finally {
        reader.load--;
      }
    });
  }

  #freeReader(): Reader {
    this.#readers = this.#readers.filter(({ child }) => !child.ended).sort((a, b) => a.load - b.load);
    if (this.#readers[0]?.load < this.#share) return this.#readers[0];
    this.#readers.unshift({ child: this.#startChild(), load: 0 });
    return this.#readers[0];
  }

  #isEmbedded(hash: Uint8Array, spaces: Space[]): boolean {
    if (!this.#catalog) return false;
    const content = contentOf(this.#catalog, hash);
    return content !== undefined && isEmbedded(this.#catalog, content.id, spaces);
  }

  #startChild(): Child<PictureApi> {
    const callbacks: Callbacks = {
      needsVectors: async (hash, spaces) => {
        if (spaces.length === 0 || this.#isEmbedded(hash, spaces)) return false;
        await this.prepare(spaces);
        return true;
      },
    };
    // glibc otherwise keeps an arena for each thread, and freed pictures fragment them.
    return new Child("collection/reading/picture-process", callbacks, { env: { MALLOC_ARENA_MAX: "2" } });
  }

  /** Fetches and builds the picture tower for these spaces, if the cache lacks it. A GPU that was asked for must be there. */
  async prepare(spaces = this.#catalog ? [currentSpace(this.#catalog)] : []): Promise<void> {
    if (this.#model.device === "gpu") this.#foundGpu ??= Gpu.open().then((gpu) => gpu.stop());
    await this.#foundGpu;
    const recipe = spaces.find(({ name }) => name === ORIGINAL)?.generation;
    return this.#builder.prepare({ tower: "picture", recipe }, (progress) => this.onProgress?.(progress));
  }

  /** Ends the processes and gives their memory back. A later `read` starts new ones. */
  async close(): Promise<void> {
    this.#closings++;
    await Promise.all([this.#builder.stop(), ...this.#readers.splice(0).map(({ child }) => child.stop())]);
  }
}
