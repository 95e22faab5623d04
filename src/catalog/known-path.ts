import { realpathSync, statSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { absolute, isInBucket } from "../files/address.ts";
import type { Catalog } from "./catalog.ts";
import { isUnder } from "./paths.ts";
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

/**
 * Paths as the catalog spells them. A folder may have been indexed through a link and be named without it, as the
 * working directory always is, or the other way round.
 */
export function knownPaths(catalog: Catalog, paths: string[]): string[] {
  const roots = readRoots(catalog).map(({ path }) => path);
  let realRoots: string[] | undefined;
  return paths.map((given) => {
    const path = absolute(given);
    if (isInBucket(path) || roots.some((root) => isUnder(path, root))) return path;
    realRoots ??= roots.map(realPath);
    const real = realPath(path);
    const at = realRoots.findIndex((root) => isUnder(real, root));
    return at < 0 ? path : join(roots[at], relative(realRoots[at], real));
  });
}
