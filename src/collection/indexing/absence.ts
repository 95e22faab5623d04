import { readdirSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import { edit } from "../../catalog/edit.ts";
import { type CatalogFile, filesWhere } from "../../catalog/files.ts";
import { isUnder, UNDER, underBounds } from "../../catalog/paths.ts";
import { dropRoots, readRoots, setRoot } from "../../catalog/roots.ts";
import { isInBucket, objectAt } from "../../files/address.ts";

// Why a known file isn't where it was: it has moved, it was deleted, or its drive is away.

/** The drive that holds `path`, or else its nearest ancestor that exists. */
export function deviceOf(path: string): number | undefined {
  if (isInBucket(path)) return 0;
  try {
    return statSync(path).dev;
  } catch {
    return dirname(path) === path ? undefined : deviceOf(dirname(path));
  }
}

/** The listings of folders on disk are dropped when they hold more names than this. */
const NAMES_KEPT = 2_000_000;

/** Answers from one listing of each folder. A listing has exact names, which `stat` hides where case doesn't count. */
export class Disk {
  /** For contents with many copies: the ids of the files that are gone and not yet found again, by name. */
  readonly goneCopies = new Map<number, Map<string, number[]>>();
  readonly #names = new Map<string, Set<string> | undefined>();
  #namesKept = 0;
  readonly #objects = new Map<string, Set<string> | undefined>();
  readonly #listings = new Map<string, Promise<void>>();
  readonly #lookedFor = new Map<number, Promise<void>>();

  readonly #roots: string[];

  /** Inside `roots`, a folder's own name must be exact too. */
  constructor(roots: string[] = []) {
    this.#roots = roots;
  }

  /** A bucket can't answer at once, so `has` knows only of those paths in one that have been given here. */
  async lookFor(paths: string[]): Promise<void> {
    const objects = paths.filter((path) => isInBucket(path) && objectAt(path).key);
    for (const folder of new Set(objects.map(dirname))) {
      if (!this.#listings.has(folder)) this.#listings.set(folder, this.#list(folder));
      await this.#listings.get(folder);
    }
  }

  /** Readies `movedFrom` for a file with this content that has turned up at `path`. */
  lookForCopies(catalog: Catalog, content: number, path: string): Promise<void> {
    const earlier = this.#lookedFor.get(content);
    if (earlier) return earlier;
    const copies = filesWhere(catalog, "content = ? AND state != 'imported'", content);
    const looking = this.lookFor(copies.flatMap((file) => (file.path === path ? [] : file.path)));
    if (copies.length >= MANY_COPIES) this.#lookedFor.set(content, looking);
    return looking;
  }

  async #list(folder: string): Promise<void> {
    const { entriesOf } = await import("../../files/s3/listing.ts");
    const entries = await entriesOf(folder).catch(() => undefined);
    this.#objects.set(folder, entries && new Set([...entries.files.keys(), ...entries.folders]));
  }

  /** `undefined` where it can't be told. */
  has(path: string): boolean | undefined {
    const folder = dirname(path);
    if (isInBucket(path)) return this.#objects.get(folder)?.has(basename(path));
    if (!this.#names.has(folder)) {
      try {
        // On macOS and Windows, a folder whose name has only changed case still opens under the old one.
        const isInside = !this.#roots.includes(folder) && this.#roots.some((root) => isUnder(folder, root));
        const names = isInside && this.has(folder) === false ? [] : readdirSync(folder);
        if (this.#namesKept > NAMES_KEPT) {
          this.#names.clear();
          this.#namesKept = 0;
        }
        this.#namesKept += names.length;
        this.#names.set(folder, new Set(names));
      } catch (error) {
        const gone = /^(ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? "");
        this.#names.set(folder, gone ? new Set() : undefined);
      }
    }
    return this.#names.get(folder)?.has(basename(path));
  }
}

/** From this many files with one content on, they are searched once in a run and not once for each new copy. */
export const MANY_COPIES = 32;

/** The file with this content that has moved to `path`, if any. A copy on a drive that is away hasn't. */
export function movedFrom(catalog: Catalog, disk: Disk, content: number, path: string): CatalogFile | undefined {
  const driveIsHere = (file: CatalogFile) =>
    catalog.value("SELECT device FROM folders WHERE id = ?", file.folder) === deviceOf(dirname(file.path));
  const isGone = (file: CatalogFile) =>
    file.state === "missing"
      ? !disk.has(file.path)
      : file.state !== "imported" && disk.has(file.path) === false && driveIsHere(file);
  let gone = disk.goneCopies.get(content);
  if (!gone) {
    const copies = filesWhere(catalog, "content = ?", content);
    gone = new Map();
    for (const file of copies.filter(isGone)) {
      const namesakes = gone.get(basename(file.path)) ?? [];
      gone.set(basename(file.path), namesakes);
      namesakes.push(file.id);
    }
    if (copies.length >= MANY_COPIES) disk.goneCopies.set(content, gone);
  }
  const name = gone.has(basename(path)) ? basename(path) : gone.keys().next().value;
  if (name === undefined) return undefined;
  const id = gone.get(name)?.pop();
  if (gone.get(name)?.length === 0) gone.delete(name);
  return filesWhere(catalog, "files.id = ? AND content = ?", id, content).find(isGone);
}

/** What a walk of one root met. */
export interface Walked {
  root: string;
  pictures: number;
  /** Folders in which pictures were found. */
  filled: Set<string>;
  unreadable: string[];
  /** Files that the catalog has in those folders, and the walk didn't find. */
  unseen: number[];
}

/** Marks the files under a root that its walk didn't find, once moves are known, and counts those newly missing. */
export async function settleAbsences(
  catalog: Catalog,
  disk: Disk,
  { root, pictures, filled, unreadable, unseen }: Walked,
): Promise<number> {
  const present = "state IN ('online', 'offline')";
  const folders = catalog.all<{ id: number; path: string; device: number; mounted: number }>(
    `SELECT id, path, device, mounted FROM folders WHERE ${UNDER}`,
    ...underBounds(root),
  );
  const rootDevice = deviceOf(root);
  let [missing, held] = [0, 0];
  const mark = async (files: CatalogFile[], away: boolean) => {
    if (files.length === 0) return;
    held += files.length;
    if (!away) await disk.lookFor(files.map(({ path }) => path));
    edit(catalog, (changes) => {
      for (const file of files) {
        const exists = away ? undefined : disk.has(file.path);
        const state = exists === false ? "missing" : "offline";
        if (exists || state === file.state) continue;
        changes.setState(file, state);
        if (state === "missing") missing++;
      }
    });
  };

  await mark(
    unseen.flatMap((id) => filesWhere(catalog, `files.id = ? AND ${present}`, id)),
    false,
  );
  for (const folder of folders.filter(({ path }) => !filled.has(path))) {
    const unmounted = folder.mounted === 1 && folder.device !== rootDevice && deviceOf(folder.path) === rootDevice;
    // A root that is suddenly empty is a mount point far more often than a cleared folder.
    const away = pictures === 0 || unmounted || unreadable.some((path) => isUnder(folder.path, path));
    await mark(filesWhere(catalog, `folder = ? AND ${present}`, folder.id), away);
  }

  const offline = pictures === 0 && (held > 0 || unreadable.includes(root));
  setRoot(catalog, { path: root, state: offline ? "offline" : "online" });
  return missing;
}

/** Drops each root that is gone, and all of whose files have turned up somewhere else. */
export async function dropMovedRoots(catalog: Catalog, disk: Disk): Promise<void> {
  const files = `SELECT 1 FROM folders JOIN files ON folder = folders.id WHERE ${UNDER} AND state != 'missing'`;
  for (const { path, state } of readRoots(catalog)) {
    if (state === "forgotten" || catalog.value(files, ...underBounds(path))) continue;
    await disk.lookFor([path]);
    if (disk.has(path) === false) dropRoots(catalog, path);
  }
}
