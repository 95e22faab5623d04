import { hash } from "node:crypto";
import type Database from "better-sqlite3";
import type { OnProgress } from "../progress.ts";
import { normalised, quantised } from "../vectors/vector.ts";
import { jointFingerprint } from "./location.ts";
import type { TextEncoder } from "./text-encoder.ts";

/** Texts embedded between two commits. */
const BATCH = 64;

/** Embeds each text once, and keeps its vector as int8 in the table `text_vectors` of a database. */
export class TextCache {
  readonly #encoder: TextEncoder;
  readonly #database: Database.Database;

  constructor(encoder: TextEncoder, database: Database.Database) {
    this.#encoder = encoder;
    this.#database = database;
  }

  /** Unit vectors, the same whether or not they were in the cache. */
  async embed(texts: readonly string[], onProgress?: OnProgress, stage?: string): Promise<Float32Array[]> {
    return (await this.bytes(texts, onProgress, stage)).map(normalised);
  }

  /** Their directions, as they are stored. */
  async bytes(texts: readonly string[], onProgress?: OnProgress, stage = "Reading words"): Promise<Int8Array[]> {
    const select = this.#database.prepare("SELECT data FROM text_vectors WHERE hash = ?").pluck();
    const insert = this.#database.prepare("INSERT OR IGNORE INTO text_vectors VALUES (?, ?)");
    const hashOf = (text: string) => hash("sha256", jointFingerprint() + text, "buffer").subarray(0, 16);
    const read = () => new Map(texts.map((text) => [text, select.get(hashOf(text)) as Buffer | Int8Array | undefined]));
    const stored = this.#database.transaction(read)();
    const unknown = [...stored.keys()].filter((text) => !stored.get(text));
    for (let done = 0; done < unknown.length; done += BATCH) {
      onProgress?.({ stage, done, total: unknown.length, unit: "texts" });
      const batch = unknown.slice(done, done + BATCH);
      const vectors = (await this.#encoder.embed(batch, onProgress)).map(quantised);
      const store = this.#database.transaction(() => {
        batch.forEach((text, i) => {
          insert.run(hashOf(text), vectors[i]);
          stored.set(text, vectors[i]);
        });
      });
      store.immediate();
    }
    return texts.map((text) => {
      const { buffer, byteOffset, length } = stored.get(text) as Int8Array;
      return new Int8Array(buffer, byteOffset, length);
    });
  }
}
