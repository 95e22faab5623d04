import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { absolute, isInBucket } from "../files/address.ts";
import type { Catalog } from "./catalog.ts";
import { fileAt } from "./files.ts";
import { isUnder, nameKey } from "./paths.ts";
import { readRoots } from "./roots.ts";

/** With links to folders resolved. A link to a file is a file of its own. */
function realPath(path: string): string {
  try {
    if (statSync(path).isDirectory()) return realpathSync.native(path);
    return join(realpathSync.native(dirname(path)), basename(path));
  } catch {
    return path;
  }
}

/** Gives what lies inside a root the letter case that it has on a drive that ignores case. */
function caseMender() {
  const listings = new Map<string, { exact: Set<string>; byKey: Map<string, string> }>();
  const listingOf = (folder: string) => {
    const names = readdirSync(folder);
    return { exact: new Set(names), byKey: new Map(names.map((name) => [nameKey(name), name])) };
  };
  const mend = (path: string, root: string): string => {
    if (isUnder(root, path)) return path;
    const [folder, name] = [mend(dirname(path), root), basename(path)];
    const listing = listings.get(folder) ?? listingOf(folder);
    listings.set(folder, listing);
    return join(folder, listing.exact.has(name) ? name : (listing.byKey.get(nameKey(name)) ?? name));
  };
  return (path: string, root: string) => {
    try {
      return existsSync(path) ? mend(path, root) : path;
    } catch {
      return path;
    }
  };
}

/**
 * Paths as the catalog spells them. A folder may have been indexed through a link and be named without it, as the
 * working directory always is, or the other way round. On macOS and Windows, it may be named in any letter case.
 */
export function knownPaths(catalog: Catalog, paths: string[]): string[] {
  const roots = readRoots(catalog).map(({ path }) => path);
  let realRoots: string[] | undefined;
  const mendCase = caseMender();
  const inRoot = (path: string, root: string) =>
    fileAt(catalog, path) || catalog.value("SELECT 1 FROM folders WHERE path = ?", path) ? path : mendCase(path, root);
  return paths.map((given) => {
    const path = absolute(given);
    if (isInBucket(path)) return path;
    const root = roots.findLast((one) => isUnder(path, one));
    if (root) return inRoot(path, root);
    realRoots ??= roots.map(realPath);
    const real = realPath(path);
    const at = realRoots.findIndex((root) => isUnder(real, root));
    return at < 0 ? path : inRoot(join(roots[at], relative(realRoots[at], real)), roots[at]);
  });
}
