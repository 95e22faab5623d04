import { availableParallelism } from "node:os";
import { reasonOf } from "../errors.ts";
import { encode, pictureInput } from "./encoders.ts";
import { Gpu } from "./gpu/gpu.ts";
import { gpuIfBetter } from "./gpu/trial.ts";
import { gpuSigns } from "./gpu/verdict.ts";
import { loadTower } from "./load.ts";
import type { ModelLocation } from "./location.ts";
import type { Session } from "./runtime.ts";

/** `auto` looks for a GPU only after this many pictures, so that a search or a small import never pays for one. */
const WORTH_A_GPU = 48;
/** A GPU's first batch is held against the processor's, and then one in this many. */
const CHECK_EVERY = 200;

/** Turns pictures into unit vectors with one recipe: on a GPU while there is a good one, and else on the processor. */
export class PictureEncoder {
  readonly #location: ModelLocation;
  readonly #recipe: string;
  readonly #threads: number;
  #tower?: Promise<Session>;
  #gpu?: Gpu;
  #gpuBatches = 0;
  /** What the processor has done, for as long as `auto` has yet to look for a GPU. */
  #timing?: { pictures: number; milliseconds: number };

  private constructor(location: ModelLocation, recipe: string, threads: number) {
    this.#location = location;
    this.#recipe = recipe;
    this.#threads = threads;
  }

  static async start(location: ModelLocation, recipe: string, threads: number): Promise<PictureEncoder> {
    const encoder = new PictureEncoder(location, recipe, threads);
    if (location.device === "auto" && gpuSigns().length > 0) encoder.#timing = { pictures: 0, milliseconds: 0 };
    if (location.device === "gpu") {
      encoder.#gpu = await Gpu.open(true);
      await encoder.#gpu.load(location, recipe).catch((error) => encoder.#handOver(error));
    }
    return encoder;
  }

  async embed(pictures: Uint8Array[]): Promise<Float32Array[]> {
    const gpu = this.#gpu;
    if (!gpu) return this.#onProcessor(pictures);
    const expected = this.#gpuBatches++ % CHECK_EVERY === 0 ? await this.#onProcessor(pictures) : undefined;
    try {
      return (await gpu.embed(pictures, expected)).vectors;
    } catch (error) {
      await this.#handOver(error);
      return expected ?? this.#onProcessor(pictures);
    }
  }

  async #handOver(error: unknown): Promise<void> {
    const gpu = this.#gpu;
    this.#gpu = undefined;
    console.warn(`kith: The GPU failed (${reasonOf(error)}), so the processor takes over.`);
    await gpu?.stop();
  }

  async #onProcessor(pictures: Uint8Array[]): Promise<Float32Array[]> {
    this.#tower ??= loadTower(this.#location, "picture", this.#threads, this.#recipe);
    const [tower, start] = [await this.#tower, performance.now()];
    const vectors = await encode(tower, pictureInput(Buffer.concat(pictures)));
    const timing = this.#timing;
    if (!timing) return vectors;
    timing.pictures += pictures.length;
    timing.milliseconds += performance.now() - start;
    if (timing.pictures < WORTH_A_GPU) return vectors;

    this.#timing = undefined;
    const pace = ((timing.milliseconds / timing.pictures) * this.#threads) / availableParallelism();
    // Nobody waits for this. Where it fails, as in a cache that can't be written, the processor just goes on.
    gpuIfBetter(this.#location, this.#recipe, { pictures, vectors }, pace).then(
      (gpu) => {
        this.#gpu = gpu;
      },
      () => {},
    );
    return vectors;
  }
}
