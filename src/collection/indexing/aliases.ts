import { basename, dirname, join, relative, resolve } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import type { Edit } from "../../catalog/edit.ts";
import { fileAt, filesWhere, sourcesOf } from "../../catalog/files.ts";
import { UNDER, underBounds } from "../../catalog/paths.ts";
import { indexedRoots, readRoots, setRoot } from "../../catalog/roots.ts";
import { isInBucket } from "../../files/address.ts";
import { type FolderListing, realFolder } from "../../files/walk.ts";

// Links give a folder several paths, and the catalog has it under one of them.

const realOf = (path: string) => resolve(realFolder(path));

/**
 * The other spelling of each folder that has one: its path from the outermost folder that really holds it. Of two paths
 * of one folder, a known one counts before a named one.
 */
export function spellings(known: string[], named: string[]): Map<string, string> {
  const spelt = new Map<string, string>();
  // Looking at other roots could mean waiting for a drive that isn't needed.
  const isKnown = new Set(known);
  if (named.length > 0 && named.every((path) => isKnown.has(path))) return spelt;
  const places = [...known, ...named].filter((path) => !isInBucket(path)).map((path) => [realOf(path), path] as const);
  const byRealPath = new Map(places.toReversed());
  for (const [real, path] of places) {
    let outermost = real;
    for (let above = real; above !== dirname(above); ) {
      above = dirname(above);
      if (byRealPath.has(above)) outermost = above;
    }
    const spelling = join(byRealPath.get(outermost) as string, relative(outermost, real));
    if (spelling !== path) spelt.set(path, spelling);
  }
  return spelt;
}

/** Gives the catalog's roots their spellings. Their files follow when a walk comes to them. */
function respellRoots(catalog: Catalog, spelt: Map<string, string>): void {
  for (const { path, state } of readRoots(catalog)) {
    const spelling = spelt.get(path);
    if (!spelling) continue;
    catalog.write(() => {
      catalog.run("DELETE FROM roots WHERE path = ?", path);
      catalog.run("DELETE FROM skipped WHERE origin = ?", path);
      setRoot(catalog, { path: spelling, state });
      for (const folder of catalog.column<string>(`SELECT path FROM folders WHERE ${UNDER}`, ...underBounds(path))) {
        catalog.run("UPDATE folders SET real_path = nullif(?, path) WHERE path = ?", realOf(folder), folder);
      }
    });
  }
}

/** Makes roots of the named folders, and returns them as the catalog spells them. */
export function addRoots(catalog: Catalog, named: string[]): string[] {
  const spelt = spellings(indexedRoots(catalog), named);
  const roots = [...new Set(named.map((folder) => spelt.get(folder) ?? folder))];
  respellRoots(catalog, spelt);
  for (const path of roots) setRoot(catalog, { path, state: "online" });
  return roots;
}

function mergeInto(changes: Edit, folder: string, twin: string): void {
  const { catalog } = changes;
  for (const file of filesWhere(catalog, "folders.path = ?", twin)) {
    // The name of a file that is set aside is no name on disk.
    if (join(twin, basename(file.path)) !== file.path) continue;
    const path = join(folder, basename(file.path));
    if (!fileAt(catalog, path)) changes.putFile({ ...file, path, sources: sourcesOf(file) }, file);
    else {
      changes.removeFile(file);
      // A table may have spoken of this path alone.
      catalog.run("UPDATE tables SET stamp = NULL");
    }
  }
  catalog.run(
    "DELETE FROM folders WHERE path = ? AND NOT EXISTS (SELECT 1 FROM files WHERE folder = folders.id)",
    twin,
  );
}

/**
 * Says whether a listed folder belongs in the catalog under this path, and moves its files to the path that counts.
 * One that is reached through a link gives way to a path that another root's walk keeps up to date.
 */
export function claimFolder(changes: Edit, listing: FolderListing, isElsewhere: (path: string) => boolean): boolean {
  const { folder, realPath: real = folder, linked } = listing;
  const sql = "SELECT path FROM folders WHERE (path = :real OR real_path = :real) AND path != :folder";
  // A link may lead elsewhere by now.
  const twins = changes.catalog.column<string>(sql, { real, folder }).filter((path) => realOf(path) === real);
  const owner = (linked && twins.find(isElsewhere)) || folder;
  for (const path of [folder, ...twins]) if (path !== owner) mergeInto(changes, owner, path);
  return owner === folder;
}
