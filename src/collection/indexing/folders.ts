import { basename, dirname } from "node:path";
import { Readable } from "node:stream";
import { setImmediate as breathe } from "node:timers/promises";
import { edit } from "../../catalog/edit.ts";
import { type CatalogFile, filesWhere, folderId } from "../../catalog/files.ts";
import { isUnder } from "../../catalog/paths.ts";
import { indexedRoots, recordSkipped, rootsThatAre, type Skipped, setLatestImport } from "../../catalog/roots.ts";
import { contentOf, dropUnusedVectors, type Space } from "../../catalog/vectors.ts";
import { KithError } from "../../errors.ts";
import { listFolder } from "../../files/folder.ts";
import { type FolderListing, type FoundPicture, walk } from "../../files/walk.ts";
import type { OnProgress } from "../../progress.ts";
import type { Context } from "../context.ts";
import { keepBusy, readerOf } from "../reading/file-reader.ts";
import { type FileReading, isCurrent, readFile } from "../reading/read-file.ts";
import { activeSpaces } from "../spaces.ts";
import type { Arrivals } from "../watching/arrivals.ts";
import { Disk, deviceOf, dropMovedRoots, settleAbsences, type Walked } from "./absence.ts";
import { claimFolder } from "./aliases.ts";
import type { Tally } from "./options.ts";
import { storeReading } from "./store.ts";

/** Readings wait this long for company in a transaction, in milliseconds. A kill loses little more. */
const COMMIT_GAP = 200;
/** Readings that are committed whatever the time. Many workers would otherwise make each transaction longer. */
const COMMIT_SIZE = 2_000;
/** How many files the walk may find ahead of the reading. It gives progress a total, and bounds memory. */
const LOOKAHEAD = 100_000;

/** `device` is the drive of the outermost root around this one, from which a walk may meet the same folders. */
type Visit = Walked & { skipped: Skipped[]; device?: number };

/** One pass over some roots: the walk, the readers and the catalog's writes all run at once. */
class Pass {
  readonly #context: Context;
  readonly #tally: Tally;
  readonly #onProgress: OnProgress;
  readonly #arrivals?: Arrivals;
  readonly #spaces: Space[];
  readonly #disk: Disk;
  readonly #listed = new Set<string>();
  /** Contents that an edit has replaced, whose vectors may be of no more use. */
  readonly #replaced = new Set<number>();
  /** Folders that have gained a file. */
  readonly #imported = new Set<string>();
  /** The roots whose bucket couldn't be listed to the end. They are left as they were, and fail the pass at its end. */
  readonly #failed = new Map<Visit, KithError>();
  #readings: FileReading[] = [];
  #importsStored = 0;
  #nextCommit = 0;
  #found = 0;
  #done = 0;
  #walking = true;

  constructor(context: Context, tally: Tally, onProgress: OnProgress, arrivals?: Arrivals) {
    this.#arrivals = arrivals;
    this.#context = context;
    this.#tally = tally;
    this.#disk = new Disk(indexedRoots(context.catalog));
    this.#onProgress = onProgress;
    this.#spaces = activeSpaces(context);
  }

  async run(roots: string[]): Promise<void> {
    const { catalog } = this.#context;
    const known = indexedRoots(catalog);
    const visits = roots.map((root) => ({
      root,
      device: deviceOf(known.find((outer) => isUnder(root, outer)) ?? root),
      pictures: 0,
      filled: new Set<string>(),
      unreadable: [],
      unseen: [],
      skipped: [],
    }));
    const toRead = Readable.from(this.#changedFiles(visits), { highWaterMark: LOOKAHEAD });
    try {
      await keepBusy<[FoundPicture, Visit]>(readerOf(this.#context), toRead, (item) => this.#read(...item));
    } finally {
      this.#commit(true);
    }
    for (const visit of visits.filter((visit) => !this.#failed.has(visit))) {
      this.#tally.missing += await settleAbsences(catalog, this.#disk, visit);
      recordSkipped(catalog, visit.root, visit.skipped);
      this.#tally.skipped = this.#tally.skipped.concat(visit.skipped);
    }
    catalog.write(() => dropUnusedVectors(catalog, this.#replaced));
    const [failure] = this.#failed.values();
    if (failure) throw failure;
    await dropMovedRoots(catalog, this.#disk);
  }

  async *#listings(visits: Visit[]): AsyncGenerator<[FolderListing, Visit]> {
    const { catalog, settings } = this.#context;
    const exclude = [settings.catalog, settings.model.cache, ...rootsThatAre(catalog, "forgotten")];
    // A link may lead into a later root, which comes first.
    const linked: [FolderListing, Visit][] = [];
    for (const visit of visits) {
      try {
        for await (const listing of walk(visit.root, { exclude })) {
          if (listing.linked && visit !== visits.at(-1)) linked.push([{ ...listing, pictures: [] }, visit]);
          else yield [listing, visit];
        }
      } catch (error) {
        if (!(error instanceof KithError && error.code === "server")) throw error;
        this.#failed.set(visit, error);
      }
    }
    for (const [listing, visit] of linked) yield [{ ...listing, ...listFolder(listing.folder) }, visit];
  }

  async *#changedFiles(visits: Visit[]): AsyncGenerator<[FoundPicture, Visit]> {
    for await (const [listing, visit] of this.#listings(visits)) {
      const changed = this.#compare(listing, visit);
      this.#arrivals?.see(changed);
      this.#found += changed.length;
      this.#report();
      for (const found of changed) yield [found, visit];
      await breathe();
    }
    this.#walking = false;
  }

  /** Holds a folder against the catalog, and returns the files that have to be read. */
  #compare(listing: FolderListing, visit: Visit): FoundPicture[] {
    const { catalog } = this.#context;
    const { folder, realPath = null, pictures, problems, unreadable } = listing;
    visit.pictures += pictures.length;
    if (unreadable) visit.unreadable.push(folder);
    if (pictures.length > 0) visit.filled.add(folder);
    // One root may lie inside another.
    if (this.#listed.has(folder)) return [];
    this.#listed.add(folder);
    // A root that is gone is reported as offline.
    if (folder !== visit.root || this.#disk.has(folder) !== false) visit.skipped.push(...problems);
    if (pictures.length === 0) return [];

    return edit(catalog, (changes) => {
      const rootOf = (path: string) => indexedRoots(catalog).findLast((root) => isUnder(path, root)) ?? visit.root;
      if (!claimFolder(changes, listing, (twin) => rootOf(twin) !== visit.root)) return [];
      const [id, device] = [folderId(catalog, folder), deviceOf(folder)];
      const mounted = Number(device !== visit.device);
      catalog.run(
        "UPDATE folders SET (device, mounted, real_path) = (?, ?, ?) WHERE id = ?",
        device,
        mounted,
        realPath,
        id,
      );
      const unseen = new Map(filesWhere(catalog, "folder = ?", id).map((file) => [file.path, file]));
      const changed = pictures.filter((found) => {
        const known = unseen.get(found.path);
        unseen.delete(found.path);
        const state = found.placeholder ? "offline" : "online";
        if (!found.placeholder && !(known && isCurrent(this.#context, found, known, this.#spaces))) return true;
        if (!known) visit.skipped.push({ file: found.path, reason: "It is in the cloud, and not on this disk." });
        else this.#tally[known.state === "missing" ? "added" : "unchanged"]++;
        if (known && known.state !== state) changes.setState(known, state);
        return false;
      });
      for (const file of unseen.values()) visit.unseen.push(file.id);
      return changed;
    });
  }

  #known(path: string): CatalogFile | undefined {
    return filesWhere(this.#context.catalog, "folders.path = ? AND name = ?", dirname(path), basename(path))[0];
  }

  async #read(found: FoundPicture, visit: Visit): Promise<void> {
    if (this.#arrivals && !(await this.#arrivals.isFinished(found))) return void this.#found--;
    const reading = await readFile(this.#context, found, this.#known(found.path), this.#spaces);
    if ("reason" in reading) visit.skipped.push(reading);
    else {
      visit.skipped.push(...reading.problems);
      const content = reading.picture && contentOf(this.#context.catalog, reading.picture.hash);
      if (content) await this.#disk.lookForCopies(this.#context.catalog, content.id, found.path);
      this.#readings.push(reading);
    }
    this.#done++;
    const isLast = !this.#walking && this.#done === this.#found;
    if (isLast || this.#readings.length >= COMMIT_SIZE || performance.now() > this.#nextCommit) this.#commit(isLast);
  }

  #commit(isLast: boolean): void {
    const start = performance.now();
    const readings = this.#readings.splice(0);
    edit(this.#context.catalog, (changes) => {
      for (const reading of readings) {
        const known = this.#known(reading.found.path);
        if (known && reading.picture?.vectors) this.#replaced.add(known.content);
        const outcome = storeReading(changes, this.#disk, reading, known, this.#spaces);
        this.#tally[outcome]++;
        if (outcome === "added") this.#imported.add(dirname(reading.found.path));
      }
      // The list is stored whole, so a long one waits until it has grown by a share.
      if (this.#imported.size <= this.#importsStored * (isLast ? 1 : 1.05)) return;
      setLatestImport(changes.catalog, [...this.#imported]);
      this.#importsStored = this.#imported.size;
    });
    // A picture with thousands of copies is slow to bring up to date, and mustn't take most of the run.
    this.#nextCommit = performance.now() + Math.max(COMMIT_GAP, 4 * (performance.now() - start));
    this.#report();
  }

  /** Progress counts only what is committed, so that stopping at any report keeps all that it counted. */
  #report(): void {
    const done = this.#done - this.#readings.length;
    if (this.#found === 0)
      this.#onProgress({ stage: "Looking for changes", done: this.#tally.unchanged, unit: "files" });
    else
      this.#onProgress({ stage: "Indexing", done, total: this.#walking ? undefined : this.#found, unit: "pictures" });
  }
}

/** Brings the catalog up to date with the pictures under `roots`, and counts into `tally`. */
export function indexFolders(
  context: Context,
  roots: string[],
  tally: Tally,
  onProgress: OnProgress,
  arrivals?: Arrivals,
): Promise<void> {
  return new Pass(context, tally, onProgress, arrivals).run(roots);
}
