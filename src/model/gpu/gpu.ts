import { KithError } from "../../errors.ts";
import { Child } from "../../system/child.ts";
import { dot } from "../../vectors/vector.ts";
import { type Build, graphFile, type ModelLocation } from "../location.ts";
import { TowerBuilder } from "../prepare.ts";
import type { GpuApi } from "./gpu-process.ts";

/** The least mean cosine to the processor's vectors. Rounding alone leaves 0.98 to 0.999 on photos, and 0.97 on blanks. */
const AGREEMENT = 0.95;
/** A call counts as hung after this many milliseconds, or after this many times its slowest pace so far. */
const HUNG = { after: 60_000, times: 10 };
/** The longest delay that a timer takes. */
const NEVER = 2 ** 31 - 1;

/** Pictures, and their vectors from the processor. */
export interface Sample {
  pictures: Uint8Array[];
  vectors: Float32Array[];
}

/** The picture tower on a GPU. Any fault ends up as a rejected call. */
export class Gpu {
  readonly #child = new Child<GpuApi>("model/gpu/gpu-process", {}, { quiet: true });
  /** Milliseconds a picture. */
  #slowest: number;

  /** A `patient` one lets the first pictures take any time, as they do on a software driver. */
  private constructor(patient: boolean) {
    this.#slowest = patient ? Number.NaN : 0;
  }

  static async open(patient = false): Promise<Gpu> {
    const gpu = new Gpu(patient);
    try {
      await gpu.#call(HUNG.after, (api) => api.open());
      return gpu;
    } catch (cause) {
      await gpu.stop();
      const step = "install its driver (on Linux with Vulkan or CUDA), or use --device auto";
      throw new KithError("not-found", "There is no GPU that Kith can use", step, { cause });
    }
  }

  timeProduct(patience: number): Promise<number> {
    return this.#call(patience, (api) => api.timeProduct());
  }

  async load(location: ModelLocation, recipe: string): Promise<void> {
    const build: Build = { tower: "picture", recipe, forGpu: true };
    await new TowerBuilder(location).prepare(build);
    await this.#call(HUNG.after, (api) => api.load(graphFile(location, build)));
  }

  /** Unit vectors, which must agree with `expected` where that is given, and the milliseconds that a picture took. */
  async embed(pictures: Uint8Array[], expected?: Float32Array[]): Promise<{ vectors: Float32Array[]; pace: number }> {
    const usual = this.#slowest * pictures.length;
    const patience = Number.isNaN(usual) ? NEVER : Math.max(HUNG.after, HUNG.times * usual);
    const { result: vectors, milliseconds } = await this.#call(patience, (api) => api.embed(Buffer.concat(pictures)));
    // Neither NaN, nor infinity, nor all zeros comes out of normalising with a length of 1.
    const sound = vectors.every((vector) => Math.abs(dot(vector, vector) - 1) < 1e-3);
    const cosines = expected?.map((vector, i) => dot(vector, vectors[i])) ?? [];
    const agrees = cosines.reduce((sum, cosine) => sum + cosine, 0) >= AGREEMENT * cosines.length;
    if (!sound || !agrees) throw new Error("it gave wrong numbers");
    const pace = milliseconds / pictures.length;
    this.#slowest = Math.max(this.#slowest || 0, pace);
    return { vectors, pace };
  }

  stop(): Promise<void> {
    return this.#child.stop();
  }

  async #call<Result>(patience: number, use: (api: GpuApi) => Promise<Result>): Promise<Result> {
    let fault = "its driver crashed";
    const timer = setTimeout(() => {
      fault = "it stopped answering";
      this.stop();
    }, patience);
    try {
      return await this.#child.call(use);
    } catch (error) {
      throw this.#child.ended ? new Error(fault) : error;
    } finally {
      clearTimeout(timer);
    }
  }
}
