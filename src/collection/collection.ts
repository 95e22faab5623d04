import { z } from "zod";
import { locateCatalog } from "../catalog/catalog.ts";
import { searchClusterOptions, searchClusterSettings } from "../cluster/search/settings.ts";
import { explained, KithError } from "../errors.ts";
import { DEVICES, locateModel } from "../model/location.ts";
import type { BrowseOptions, Folder, Listed } from "./browsing/browse.ts";
import type { Preview, PreviewOptions, Shape } from "./browsing/preview.ts";
import type { Context, Settings } from "./context.ts";
import { Contexts } from "./contexts.ts";
import type { AcceptOptions, Decided, RejectOptions } from "./deciding/decide.ts";
import type { Dismissed, DismissOptions } from "./deciding/dismiss.ts";
import type { HistoryEntry, HistoryOptions } from "./deciding/history.ts";
import type { Restored, RestoreOptions } from "./deciding/restore.ts";
import type { Undone, UndoOptions } from "./deciding/undo.ts";
import type { Described, DescribeOptions } from "./describing/describe.ts";
import type { DuplicateGroup, DuplicatesOptions } from "./duplicates/duplicates.ts";
import type { Exported, ExportOptions } from "./exporting/export.ts";
import type { ForgetOptions, Forgotten } from "./forget.ts";
import type { IndexOptions, IndexReport } from "./indexing/options.ts";
import type { AuditOptions, Finding } from "./keywording/audit.ts";
import type { EvaluateOptions, Evaluation } from "./keywording/evaluate.ts";
import type { Suggestions, SuggestOptions } from "./keywording/suggest.ts";
import { checked, pathOption } from "./options.ts";
import type { Hit, SearchOptions } from "./searching/search.ts";
import type { Theme, ThemesOptions } from "./searching/themes.ts";
import type { Picture, ShowOptions } from "./show.ts";
import type { Status } from "./status.ts";
import type { Synced, SyncOptions } from "./sync.ts";
import type { LearnOptions, LearnReport } from "./tuning/options.ts";
import type { EditKeywordsOptions, KeywordsEdited } from "./vocabulary/edit.ts";
import type { KeywordEntry, KeywordsOptions } from "./vocabulary/list.ts";
import type { WriteOptions, WriteReport } from "./writing/options.ts";

const openOptions = z.strictObject({
  /** The catalog's folder. By default `KITH_CATALOG`, or else one in the user's data directory. */
  catalog: pathOption.optional(),
  /** The model cache. By default `KITH_MODELS`, or else one in the user's cache directory. */
  models: pathOption.optional(),
  /** A copy of the published model to use in place of the hub. By default `KITH_MODEL_FOLDER`. */
  modelFolder: pathOption.optional(),
  /** Where pictures go through the network. By default `KITH_DEVICE`, or else "auto": on a GPU if that is faster. */
  device: z.enum(DEVICES).optional(),
  ...searchClusterOptions,
});

export type OpenOptions = z.input<typeof openOptions>;

/** A catalog of pictures, and all that can be done with it. Each verb's code loads on first use. */
export class Collection {
  /** The catalog's folder. */
  readonly catalog: string;
  #contexts?: Contexts;

  private constructor(settings: Settings) {
    this.catalog = settings.catalog;
    this.#contexts = new Contexts(settings);
  }

  /** Opens a catalog, and makes it if there is none. */
  static async open(options?: OpenOptions): Promise<Collection> {
    const { catalog, ...rest } = checked(openOptions, options);
    const searchCluster = searchClusterSettings(rest);
    try {
      return new Collection({ catalog: locateCatalog(catalog), model: locateModel(rest), searchCluster });
    } catch (error) {
      throw explained(error);
    }
  }

  /** Adds folders, or refreshes all known ones, then brings what is learned up to date. */
  index(options?: IndexOptions): Promise<IndexReport> {
    return this.#whileOpen(async ({ current }) => (await import("./indexing/index.ts")).index(current, options));
  }

  /** Finds pictures by text, by example or both, best first. */
  search(options: SearchOptions): Promise<Hit[]> {
    return this.#run(async (context) => (await import("./searching/search.ts")).search(context, options));
  }

  /** The groups of pictures that Kith has found, each named by its most telling keywords. */
  themes(options?: ThemesOptions): Promise<Theme[]> {
    return this.#run(async (context) => (await import("./searching/themes.ts")).themes(context, options));
  }

  /** Keywords for the given pictures, or for all that still need some. */
  suggest(options?: SuggestOptions): AsyncGenerator<Suggestions> {
    return this.#stream(async (context) => (await import("./keywording/suggest.ts")).suggest(context, options));
  }

  /** Gives pictures keywords, by name or from suggestions. No file changes until `write`. */
  accept(options: AcceptOptions): Promise<Decided> {
    return this.#run(async (context) => (await import("./deciding/decide.ts")).accept(context, options));
  }

  /** Says that keywords don't fit pictures. `write` removes those that their files have. */
  reject(options: RejectOptions): Promise<Decided> {
    return this.#run(async (context) => (await import("./deciding/decide.ts")).reject(context, options));
  }

  /** Sets titles, captions, stock categories and keyword order. With none of them, it offers drafts. */
  describe(options: DescribeOptions): Promise<Described> {
    return this.#run(async (context) => (await import("./describing/describe.ts")).describe(context, options));
  }

  /** The vocabulary, with counts and marks. */
  keywords(options?: KeywordsOptions): Promise<KeywordEntry[]> {
    return this.#run(async (context) => (await import("./vocabulary/list.ts")).keywords(context, options));
  }

  /** Renames or merges keywords, or marks a branch private or never-suggest. */
  editKeywords(options: EditKeywordsOptions): Promise<KeywordsEdited> {
    return this.#run(async (context) => (await import("./vocabulary/edit.ts")).editKeywords(context, options));
  }

  /** Keeps `audit` from reporting a finding again. */
  dismiss(options: DismissOptions): Promise<Dismissed> {
    return this.#run(async (context) => (await import("./deciding/dismiss.ts")).dismiss(context, options));
  }

  /** Decisions and writes, newest first. */
  history(options?: HistoryOptions): Promise<HistoryEntry[]> {
    return this.#run(async (context) => (await import("./deciding/history.ts")).history(context, options));
  }

  /** Takes back a decision or a write. */
  undo(options?: UndoOptions): Promise<Undone> {
    return this.#run(async (context) => (await import("./deciding/undo.ts")).undo(context, options));
  }

  /** Brings decisions back from a snapshot, into a catalog that has none. */
  restore(options?: RestoreOptions): Promise<Restored> {
    return this.#run(async (context) => (await import("./deciding/restore.ts")).restore(context, options));
  }

  /** Refits everything that is learned. With `fineTune`, it first trains the network on the collection's tag clusters. */
  learn(options?: LearnOptions): Promise<LearnReport> {
    return this.#run(async (context) => (await import("./tuning/learn.ts")).learn(context, options));
  }

  /** Writes keywords, captions, titles and decisions as a table. */
  export(options?: ExportOptions): Promise<Exported> {
    return this.#run(async (context) => (await import("./exporting/export.ts")).exportPictures(context, options));
  }

  /** Groups of copies, edits and bursts, the best of each first. It never deletes. */
  duplicates(options?: DuplicatesOptions): Promise<DuplicateGroup[]> {
    return this.#run(async (context) => (await import("./duplicates/duplicates.ts")).duplicates(context, options));
  }

  /** How good suggestions and search are on this collection, by hiding known keywords. */
  evaluate(options?: EvaluateOptions): Promise<Evaluation> {
    return this.#run(async (context) => (await import("./keywording/evaluate.ts")).evaluate(context, options));
  }

  /** Keywords that are probably missing or wrong, and near-synonyms in the vocabulary, surest first. */
  audit(options?: AuditOptions): Promise<Finding[]> {
    return this.#run(async (context) => (await import("./keywording/audit.ts")).audit(context, options));
  }

  /** Puts pending decisions into sidecars, or into the pictures themselves. */
  write(options?: WriteOptions): Promise<WriteReport> {
    return this.#run(async (context) => (await import("./writing/write.ts")).write(context, options));
  }

  /** What the catalog knows of some pictures. */
  show(options: ShowOptions): Promise<Picture[]> {
    return this.#run(async (context) => (await import("./show.ts")).show(context, options));
  }

  /** Lists pictures without a query. */
  browse(options?: BrowseOptions): Promise<Listed[]> {
    return this.#run(async (context) => (await import("./browsing/browse.ts")).browse(context, options));
  }

  /** Every folder that holds pictures. */
  folders(): Promise<Folder[]> {
    return this.#run(async (context) => (await import("./browsing/browse.ts")).folders(context));
  }

  /** The id and size of each file's picture, for laying out previews. */
  shapes(files: string[]): Promise<(Shape | undefined)[]> {
    return this.#run(async (context) => (await import("./browsing/preview.ts")).shapes(context, files));
  }

  /** A picture of any format as a small or large JPEG. */
  preview(options: PreviewOptions): Promise<Preview> {
    return this.#run(async (context) => (await import("./browsing/preview.ts")).preview(context, options));
  }

  status(): Promise<Status> {
    return this.#run(async (context) => (await import("./status.ts")).status(context));
  }

  /** Drops a folder from the catalog. Its files are untouched, and decisions return if it is indexed again. */
  forget(options: ForgetOptions): Promise<Forgotten> {
    return this.#run(async (context) => (await import("./forget.ts")).forget(context, options));
  }

  /** Brings the search cluster up to date with the catalog, rebuilds its indexes, or removes them. */
  sync(options?: SyncOptions): Promise<Synced> {
    return this.#run(async (context) => (await import("./sync.ts")).sync(context, options));
  }

  /** Stops running jobs and ends Kith's processes. */
  async close(): Promise<void> {
    const contexts = this.#contexts;
    this.#contexts = undefined;
    await contexts?.close();
  }

  async #whileOpen<Result>(work: (contexts: Contexts) => Promise<Result> | Result): Promise<Result> {
    if (!this.#contexts) throw new KithError("usage", "The collection is closed", "open it again");
    try {
      return await work(this.#contexts);
    } catch (error) {
      if (!this.#contexts) throw new KithError("cancelled", "The collection was closed", undefined, { cause: error });
      throw explained(error);
    }
  }

  #run<Result>(verb: (context: Context) => Promise<Result>): Promise<Result> {
    return this.#whileOpen((contexts) => {
      const { context, giveBack } = contexts.lend();
      return verb(context).finally(giveBack);
    });
  }

  /** Runs a verb that yields its results. Each step checks that the collection is still open. */
  async *#stream<Result>(verb: (context: Context) => Promise<AsyncIterable<Result>>): AsyncGenerator<Result> {
    const { context, giveBack } = await this.#whileOpen((contexts) => contexts.lend());
    let results: AsyncIterator<Result> | undefined;
    try {
      const started = (await this.#whileOpen(() => verb(context)))[Symbol.asyncIterator]();
      results = started;
      while (true) {
        const next = await this.#whileOpen(() => started.next());
        if (next.done) return;
        yield next.value;
      }
    } finally {
      await results?.return?.();
      await giveBack();
    }
  }
}
