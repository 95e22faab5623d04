import { mkdirSync } from "node:fs";
import Database from "better-sqlite3";
import { Catalog } from "../catalog/catalog.ts";
import { localIndex } from "../catalog/local-index.ts";
import type { VectorIndex } from "../catalog/vector-index.ts";
import type { Space } from "../catalog/vectors.ts";
import type { SearchCluster } from "../cluster/search/search-cluster.ts";
import type { SearchClusterSettings } from "../cluster/search/settings.ts";
import { builtFile, type ModelLocation } from "../model/location.ts";
import { WIDTH } from "../model/shape.ts";
import { TextCache } from "../model/text-cache.ts";
import { TextEncoder } from "../model/text-encoder.ts";
import type { FileReader } from "./reading/file-reader.ts";
import { PictureReaders } from "./reading/readers.ts";
import { currentSpace, isNewest } from "./reembedding/generations.ts";

/** All that another process needs to open the same collection. */
export interface Settings {
  catalog: string;
  model: ModelLocation;
  /** Without it, the embedded index finds neighbours. */
  searchCluster?: SearchClusterSettings;
}

/** What the verbs work with. Processes and indexes start on first use. */
export class Context {
  readonly settings: Settings;
  readonly catalog: Catalog;
  /** The published model's space, which pictures and texts share. A context stays with one recipe for life. */
  readonly original: Space;
  /** For queries, which are never stored. */
  readonly queries: TextEncoder;
  /** For the collection's own keywords and captions, whose vectors stay in its catalog. */
  readonly texts: TextCache;
  readonly readers: PictureReaders;
  /** Set while a job has its files read through a queue. */
  workers?: FileReader;
  /** Jobs that are running in processes of their own. */
  readonly jobs = new Set<{ stop(): Promise<void> }>();
  /** A verb that was under way starts no job once this is set. */
  closed = false;
  /** Set by a job that is to learn without the search cluster; see sync.ts. */
  learnsLocally = false;
  readonly #indexes = new Map<number, VectorIndex>();
  #sharedTexts?: Database.Database;
  #searchCluster?: Promise<SearchCluster>;

  constructor(settings: Settings) {
    this.settings = settings;
    this.catalog = new Catalog(settings.catalog);
    this.original = currentSpace(this.catalog);
    this.queries = new TextEncoder(settings.model);
    this.texts = new TextCache(this.queries, this.catalog.database);
    this.readers = new PictureReaders(this.catalog, settings.model);
  }

  /** Whether the catalog has switched to a newer recipe since this was opened. */
  get superseded(): boolean {
    return !isNewest(this.original) && currentSpace(this.catalog).generation !== this.original.generation;
  }

  /** For texts that are part of Kith, whose vectors all catalogs share. */
  get builtInTexts(): TextCache {
    if (!this.#sharedTexts) {
      mkdirSync(this.settings.model.cache, { recursive: true });
      this.#sharedTexts = new Database(builtFile(this.settings.model, "texts.sqlite"), { timeout: 60_000 });
      this.#sharedTexts.exec("CREATE TABLE IF NOT EXISTS text_vectors (hash BLOB PRIMARY KEY, data BLOB NOT NULL)");
    }
    return new TextCache(this.queries, this.#sharedTexts);
  }

  /** Only where one was named. Its code loads on first use. */
  get searchCluster(): Promise<SearchCluster> | undefined {
    const settings = this.settings.searchCluster;
    if (settings && !this.#searchCluster) {
      const code = import("../cluster/search/search-cluster.ts");
      this.#searchCluster = code.then(({ SearchCluster }) => new SearchCluster(this.catalog, settings, WIDTH));
      this.#searchCluster.catch(() => {});
    }
    return this.#searchCluster;
  }

  index(space = this.original): VectorIndex {
    const cluster = this.searchCluster;
    if (cluster && !this.learnsLocally)
      return { search: async (...search) => (await cluster).index(space).search(...search) };
    const index = this.#indexes.get(space.id) ?? localIndex(this.catalog, space, WIDTH);
    this.#indexes.set(space.id, index);
    return index;
  }

  /** Gives back the memory of a context that is superseded. Its jobs, which have contexts of their own, go on. */
  async rest(): Promise<void> {
    for (const index of this.#indexes.values()) index.close?.();
    this.#indexes.clear();
    await Promise.all([this.queries.close(), this.readers.close()]);
  }

  async close(): Promise<void> {
    this.closed = true;
    await Promise.all([this.rest(), ...[...this.jobs].map((job) => job.stop())]);
    await this.#searchCluster?.then((cluster) => cluster.close()).catch(() => {});
    this.#sharedTexts?.close();
    this.catalog.close();
  }
}
