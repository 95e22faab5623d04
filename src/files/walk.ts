import { readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { isInBucket } from "./address.ts";
import { type FolderListing, listFolder } from "./folder.ts";
import { hasPictureName } from "./formats/format.ts";

export { type FolderListing, type FoundPicture, findPicture, type Sidecar } from "./folder.ts";

/** Hidden folders, bins, snapshots, and other programs' thumbnails and libraries. */
const SKIPPED_FOLDER =
  /^(\..*|@eaDir|#recycle|#snapshot|@Recycle|\$RECYCLE\.BIN|System Volume Information|__MACOSX|.*\.(photoslibrary|photolibrary|aplibrary|lrdata|lrlibrary))$/is;

interface Folder {
  path: string;
  /** With links resolved, and a separator at the end. */
  real: string;
  linked: boolean;
}

/**
 * Lists every folder under `root`, the most recently changed first. `exclude` names folders to leave out,
 * such as Kith's own. A root that can't be listed gives one unreadable listing; in a bucket, it is an error.
 */
export async function* walk(root: string, { exclude = [] as string[] } = {}): AsyncGenerator<FolderListing> {
  if (!isInBucket(root)) return yield* walkDisk(root, exclude);
  const { walkBucket } = await import("./s3/listing.ts");
  yield* walkBucket(root, (folder, name) => !SKIPPED_FOLDER.test(name) && !exclude.includes(folder));
}

async function* walkDisk(root: string, exclude: string[]): AsyncGenerator<FolderListing> {
  const top = { path: resolve(root), real: realFolder(root), linked: false };
  const excluded = new Set(exclude.map(realFolder));
  const seen = new Set<string>();
  const found: (Folder & { modified: number })[] = [];
  // Links wait until the plain folders are done, so that a folder is known by its real path where it has one.
  const plain: Folder[] = [top];
  const linked: Folder[] = [];
  const dangling: string[] = [];

  for (let folder = plain.pop(); folder; folder = plain.pop() ?? linked.shift()) {
    if (seen.has(folder.real)) continue;
    seen.add(folder.real);
    const entry = { ...folder, modified: 0 };
    found.push(entry);
    try {
      entry.modified = statSync(folder.path).mtimeMs;
      for (const child of readdirSync(folder.path, { withFileTypes: true })) {
        if (child.isFile() || SKIPPED_FOLDER.test(child.name)) continue;
        const path = join(folder.path, child.name);
        const kind = child.isDirectory() ? "plain" : linkKind(path);
        if (kind === "dangling" && !hasPictureName(path)) dangling.push(path);
        if (kind !== "plain" && kind !== "linked") continue;
        const real = kind === "plain" ? folder.real + child.name + sep : realFolder(path);
        // A link to a folder above the root is a loop that would take in everything beside it.
        if (excluded.has(real) || top.real.startsWith(real)) continue;
        (kind === "plain" ? plain : linked).push({ path, real, linked: folder.linked || kind === "linked" });
      }
    } catch {
      // Listing it below meets the same fault, and reports it.
    }
    if (found.length % 64 === 0) await breathe();
  }

  found.sort((a, b) => b.modified - a.modified || (a.path < b.path ? 1 : -1));
  for (const { path, real, linked } of found) {
    const realPath = resolve(real);
    yield realPath === path ? listFolder(path) : { ...listFolder(path), realPath, linked };
  }
  // Each may lead to a drive that is away.
  for (const folder of dangling) yield { folder, pictures: [], problems: [], unreadable: true };
}

function linkKind(path: string): "linked" | "file" | "dangling" {
  try {
    return statSync(path).isDirectory() ? "linked" : "file";
  } catch {
    return "dangling";
  }
}

/** With links resolved as far as they can be, and a separator at the end. */
export function realFolder(path: string): string {
  try {
    return join(realpathSync.native(path), sep);
  } catch {
    return join(resolve(path), sep);
  }
}
