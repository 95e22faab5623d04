import { KithError } from "../errors.ts";
import { LIMITS } from "../limits.ts";

/** Printable ASCII words with single spaces between them, which need no tidying. */
const PLAIN_NAME = /^[!-~]{1,40}( [!-~]{1,40}){0,8}$/;

/** A keyword with its ancestors, root first. A flat keyword is a path of one. */
export type KeywordPath = string[];

/** What one source (embedded metadata, a sidecar, a table's row) says about a picture. */
export interface Description {
  keywords: KeywordPath[];
  captions: string[];
  title?: string;
  /** Those of `keywords` that Kith wrote on its own confidence, and so must never learn from. */
  automatic?: KeywordPath[];
  /** Its XMP has a list of keywords, and it is empty: they were removed, not left out. */
  cleared?: true;
}

/** The form in which keywords are compared: `Beach` and `beach`, or `Cão` in NFC and NFD, share one. */
export function keywordKey(name: string): string {
  return name.toLowerCase().normalize("NFC");
}

/** The form in which whole paths are compared. No tidied name holds a line break. */
export function pathKey(path: readonly string[]): string {
  return path.length === 1 ? keywordKey(path[0]) : path.map(keywordKey).join("\n");
}

/**
 * Cleans the keywords of one source, keeping their order. A flat keyword that is a level of some path is
 * folded into it: Lightroom lists every level of `Birds|heron` in the flat field too.
 */
export function tidyKeywords(paths: Iterable<readonly string[]>): KeywordPath[] {
  const cleaned: KeywordPath[] = [];
  const nested: KeywordPath[] = [];
  for (const given of paths) {
    const path = given.map(tidyLevel).filter(Boolean);
    if (path.length > 0) cleaned.push(path);
    if (path.length > 1) nested.push(path);
  }
  if (nested.length === 0) return distinct(cleaned);

  const heldLevels = new Set(nested.flat().map(keywordKey));
  const pathsByLeaf = new Map(nested.toReversed().map((path) => [keywordKey(path[path.length - 1]), path]));
  const folded = cleaned.flatMap((path) => {
    const key = keywordKey(path[0]);
    if (path.length > 1 || !heldLevels.has(key)) return [path];
    // A path takes its leaf's place in the flat list, which is the order that stock sites rank by.
    const holder = pathsByLeaf.get(key);
    return holder ? [holder] : [];
  });
  return distinct(folded);
}

/** As `tidyKeywords`, for what a file or a row says of one picture, which has limits of its own. */
export function tidySource(paths: string[][]): KeywordPath[] {
  const { keywordsOfPicture: most, keywordLevels } = LIMITS;
  if (paths.length > most) {
    throw new KithError("limit", `It has more keywords than the limit of ${most.toLocaleString("en")}`);
  }
  const deep = paths.find((path) => path.length > keywordLevels)?.[0];
  if (deep === undefined) return tidyKeywords(paths);
  throw new KithError("limit", `A keyword under "${deep.slice(0, 30)}" is over ${keywordLevels} levels deep`);
}

function distinct(paths: KeywordPath[]): KeywordPath[] {
  const seen = new Set<string>();
  return paths.filter((path) => !isBookkeeping(path) && seen.size < seen.add(pathKey(path)).size);
}

/** Old versions of darktable put these paths into the flat field, pipes and all. */
function isBookkeeping([root, child]: KeywordPath): boolean {
  return child === undefined ? root.startsWith("darktable|") : root === "darktable";
}

function tidyLevel(level: string): string {
  const name = PLAIN_NAME.test(level) ? level : level.replace(/\s+/g, " ").trim().normalize("NFC");
  if (name.length > LIMITS.keywordCharacters && [...name].length > LIMITS.keywordCharacters) {
    throw new KithError(
      "limit",
      `The keyword "${name.slice(0, 30)}…" is longer than ${LIMITS.keywordCharacters.toLocaleString("en")} characters`,
      "shorten it",
    );
  }
  return name;
}
