import type { OnProgress } from "../progress.ts";
import { Child, ChildEnded } from "../system/child.ts";
import type { ModelLocation } from "./location.ts";
import { TowerBuilder } from "./prepare.ts";
import type { TextApi } from "./text-process.ts";

/** Texts a run. Small enough that a query waits little behind a long list. */
const BATCH = 8;

/** Turns texts into unit vectors, in a child process that starts on first use. */
export class TextEncoder {
  readonly #location: ModelLocation;
  readonly #builder: TowerBuilder;
  #child?: Child<TextApi>;
  #closed = false;

  constructor(location: ModelLocation) {
    this.#location = location;
    this.#builder = new TowerBuilder(location);
  }

  /** `onProgress` hears of the model's download, if there is one. */
  async embed(texts: readonly string[], onProgress?: OnProgress): Promise<Float32Array[]> {
    const vectors: Float32Array[] = [];
    while (vectors.length < texts.length) {
      const batch = texts.slice(vectors.length, vectors.length + BATCH);
      const child = await this.#start(onProgress);
      vectors.push(...(await child.call((api) => api.embed(this.#location, batch))));
    }
    return vectors;
  }

  async #start(onProgress?: OnProgress): Promise<Child<TextApi>> {
    if (!this.#child && !this.#closed) await this.#builder.prepare({ tower: "text" }, onProgress);
    if (this.#closed) throw new ChildEnded("closed");
    if (!this.#child || this.#child.ended) this.#child = new Child("model/text-process");
    return this.#child;
  }

  /** Ends its process for good, and the download if one is under way. */
  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([this.#builder.stop(), this.#child?.stop()]);
  }
}
