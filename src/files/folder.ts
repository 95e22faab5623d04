import { type Dirent, readdirSync, statSync } from "node:fs";
import { basename, dirname, resolve, sep } from "node:path";
import { KithError, reasonOf } from "../errors.ts";
import { hasPictureName } from "./formats/format.ts";
import { isPlaceholder } from "./placeholder.ts";

/** What shows an edit without opening the file. Times are in milliseconds. */
export interface FileState {
  path: string;
  size: number;
  modified: number;
  changed: number;
}

/** `undefined` for what isn't an ordinary file. */
type StateOf = (path: string) => (FileState & { placeholder?: boolean }) | undefined;

export interface Sidecar extends FileState {
  kind: "xmp" | "text";
}

export interface FoundPicture extends FileState {
  /** It is in the cloud, and opening it would download it. */
  placeholder: boolean;
  /** Least specific first: photo.txt, photo.xmp, photo.jpg.xmp. */
  sidecars: Sidecar[];
}

export interface FolderListing {
  folder: string;
  /** Its path with links resolved, where that is another. */
  realPath?: string;
  /** The walk came to it through a link below its root. */
  linked?: boolean;
  pictures: FoundPicture[];
  problems: { file: string; reason: string }[];
  /** The folder couldn't be listed, so nothing under it may be taken as deleted. */
  unreadable?: boolean;
}

/** Before macOS 14, iCloud replaced photo.jpg with a stub named .photo.jpg.icloud. */
const ICLOUD_STUB = /^\.(.+)\.icloud$/;
const REASONS: Record<string, string> = {
  EACCES: "Permission to read it is denied.",
  EPERM: "Permission to read it is denied.",
  ELOOP: "It is a link that leads back to itself.",
  ENOENT: "It is gone, or is a link to something that is.",
};

/** Lists and stats one folder's pictures and their sidecars. It opens none of them. */
export function listFolder(folder: string): FolderListing {
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return { folder, pictures: [], problems: [problemOf(folder, error)], unreadable: true };
  }
  const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name);
  return listingOf(folder, names, stateOnDisk);
}

/** Picks the pictures and their sidecars from the names of a folder's files. */
export function listingOf(folder: string, files: string[], stateOf: StateOf): FolderListing {
  const listing: FolderListing = { folder, pictures: [], problems: [] };
  const names = files.filter((name) => !name.startsWith("._"));
  const sidecarsOf = sidecarFinder(names, listing, stateOf);
  for (const name of names) {
    const stubbed = name[0] === "." ? ICLOUD_STUB.exec(name)?.[1] : undefined;
    if (!hasPictureName(stubbed ?? name)) continue;
    const path = inside(folder, name);
    try {
      const state = stateOf(path);
      if (!state || (stubbed && names.includes(stubbed))) continue;
      const picture = found(state, sidecarsOf(stubbed ?? name));
      listing.pictures.push(stubbed ? { ...picture, path: inside(folder, stubbed), placeholder: true } : picture);
    } catch (error) {
      listing.problems.push(problemOf(path, error));
    }
  }
  return listing;
}

/** One file as `listFolder` would give it, whatever its name. */
export function findPicture(file: string): FoundPicture {
  const path = resolve(file);
  let state: ReturnType<StateOf>;
  try {
    state = stateOnDisk(path);
  } catch (cause) {
    throw new KithError("not-found", `The picture ${path} can't be found`, "check the path", { cause });
  }
  if (!state) throw new KithError("bad-input", `${path} isn't a file`, "name a picture");
  const folder = dirname(path);
  return found(state, sidecarFinder(readdirSync(folder), { folder, problems: [] }, stateOnDisk)(basename(path)));
}

function stateOnDisk(path: string): ReturnType<StateOf> {
  const stats = statSync(path);
  if (!stats.isFile()) return undefined;
  const { size, mtimeMs: modified, ctimeMs: changed } = stats;
  return { path, size, modified, changed, placeholder: isPlaceholder(path, stats) };
}

function found(state: NonNullable<ReturnType<StateOf>>, sidecars: Sidecar[]): FoundPicture {
  const { path, size, modified, changed, placeholder = false } = state;
  return { path, size, modified, changed, placeholder, sidecars };
}

function sidecarFinder(
  names: string[],
  listing: Omit<FolderListing, "pictures">,
  stateOf: StateOf,
): (picture: string) => Sidecar[] {
  const fold = (name: string) => name.normalize("NFC").toLowerCase();
  const candidates = new Map<string, string[]>();
  for (const name of names.filter((name) => /\.(xmp|txt)$/i.test(name))) {
    candidates.set(fold(name), [...(candidates.get(fold(name)) ?? []), name]);
  }
  if (candidates.size === 0) return () => [];
  const stemOf = (name: string) => name.replace(/\.[^.]*$/, "");
  const pictures = names.filter(hasPictureName);
  const owners = new Set([...pictures, ...pictures.map(stemOf)]);

  const find = (base: string, extension: string, kind: Sidecar["kind"]): Sidecar[] => {
    const matches = candidates.get(fold(base + extension)) ?? [];
    // Where letter case tells files apart, A.xmp belongs to A.jpg and not to a.jpg beside it.
    const name = matches.find((match) => stemOf(match) === base) ?? matches.find((match) => !owners.has(stemOf(match)));
    if (!name) return [];
    const path = inside(listing.folder, name);
    try {
      const state = stateOf(path);
      return state ? [{ path, size: state.size, modified: state.modified, changed: state.changed, kind }] : [];
    } catch (error) {
      listing.problems.push(problemOf(path, error));
      return [];
    }
  };
  return (picture) => {
    const stem = stemOf(picture);
    const own = stem === picture ? [] : find(picture, ".xmp", "xmp");
    return [...find(stem, ".txt", "text"), ...find(stem, ".xmp", "xmp"), ...own];
  };
}

/** Quicker than `join`, which would normalise the whole path again for each of a million files. */
function inside(folder: string, name: string): string {
  return folder.endsWith(sep) ? folder + name : folder + sep + name;
}

function problemOf(file: string, error: unknown): FolderListing["problems"][number] {
  const { code = "" } = error as NodeJS.ErrnoException;
  if (code === "ENOENT" && file.includes("\ufffd")) return { file, reason: "Its name isn't UTF-8; rename it." };
  return { file, reason: REASONS[code] ?? reasonOf(error) };
}
