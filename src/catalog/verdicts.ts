import { type Description, type KeywordPath, keywordKey, pathKey } from "../files/description.ts";
import type { Catalog } from "./catalog.ts";
import { type Decision, decide, decisionsOf, type Standing } from "./decisions.ts";
import type { Edit } from "./edit.ts";
import { type CatalogFile, sourcesOf } from "./files.ts";
import { currentKeyword, keywordPath } from "./keywords.ts";
import { renamed, renamedVerdicts, renamesIn } from "./renames.ts";
import { describeFile } from "./sources.ts";
import { textsUnmet } from "./texts.ts";

// Decisions on keywords.

export type Verdict = Exclude<Standing, "file">;

/** A decision on a keyword. Undoing one that was written leaves the value "file", or null for no keyword. */
export type KeywordDecision = Decision & { value: Standing | null; path: KeywordPath };

/** Each `path` follows renames and merges, while `keyword` stays the row that the log names. */
export function verdictsOf(catalog: Catalog, picture: number, all = decisionsOf(catalog, picture)): KeywordDecision[] {
  const verdicts = all
    .filter(({ field }) => field === "keyword")
    .map((decision) => ({ ...decision, path: keywordPath(catalog, decision.keyword) }) as KeywordDecision);
  return renamedVerdicts(catalog, verdicts);
}

export const wantsKeyword = ({ value }: KeywordDecision): boolean => value !== null && value !== "rejected";

/** Whether a file has a keyword as a decision would have it. A flat keyword is there if any path has it as a level. */
export function hasAsDecided({ keywords }: Description, decision: KeywordDecision): boolean {
  const key = pathKey(decision.path);
  if (keywords.some((path) => pathKey(path) === key)) return wantsKeyword(decision);
  return !wantsKeyword(decision) || keywords.some((path) => path.some((level) => keywordKey(level) === key));
}

/** Whether nothing is left to write: the keyword is right, and so is its mark as automatic. */
function isWritten(description: Description, decision: KeywordDecision): boolean {
  const marked = description.automatic?.some((path) => pathKey(path) === pathKey(decision.path)) ?? false;
  return hasAsDecided(description, decision) && (!marked || decision.value === "automatic");
}

export function standingOf(catalog: Catalog, picture: number, keyword: number): Standing | undefined {
  return catalog.value("SELECT origin FROM picture_keywords WHERE picture = ? AND keyword = ?", picture, keyword);
}

/** False where it changes nothing: the verdict already holds, or is a guess about a keyword that has a standing. */
export function giveVerdict(
  changes: Edit,
  action: { id: number },
  picture: number,
  keyword: number,
  verdict: Verdict,
): boolean {
  const standing = standingOf(changes.catalog, picture, keyword) ?? null;
  if (verdict === "automatic" && standing) return false;
  return decide(changes, action, { picture, field: "keyword", keyword }, verdict, standing);
}

/** Records a verdict from an export, unless the log has ever had one on that keyword of that picture. */
export function importVerdict(
  changes: Edit,
  action: { id: number },
  picture: number,
  keyword: number,
  verdict: Verdict,
): boolean {
  const sql = "SELECT 1 FROM decisions WHERE picture = ? AND field = 'keyword' AND keyword = ?";
  return !changes.catalog.value(sql, picture, keyword) && giveVerdict(changes, action, picture, keyword, verdict);
}

/** Lays a picture's decisions over the keywords that its files have, in place, and counts those left to write. */
export function applyVerdicts(
  catalog: Catalog,
  picture: number,
  files: CatalogFile[],
  keywords: Map<number, Standing>,
): void {
  const all = files.length > 0 ? decisionsOf(catalog, picture) : [];
  const decisions = verdictsOf(catalog, picture, all);
  for (const { keyword, value } of decisions) {
    if (value) keywords.set(currentKeyword(catalog, keyword), value);
    else keywords.delete(currentKeyword(catalog, keyword));
  }
  const pending = decisions.filter((decision) => decision.pending);
  const others = all.filter((decision) => decision.pending && decision.field !== "keyword");
  const said = (file: CatalogFile) => renamed(catalog, describeFile(sourcesOf(file)));
  const descriptions = pending.length + others.length > 0 ? files.map(said) : [];
  // One whose write was begun may be in a file's sidecar and not yet in the file, which a description doesn't show.
  const begun = others.filter(({ inFiles }) => inFiles);
  const unwritten =
    pending.filter((decision) => decision.inFiles || !descriptions.every((one) => isWritten(one, decision))).length +
    new Set([...begun, ...descriptions.flatMap((one) => textsUnmet(catalog, others, one))]).size +
    new Set(files.flatMap((file) => renamesIn(catalog, file).map(({ from }) => pathKey(from)))).size;
  if (unwritten > 0) catalog.run("INSERT OR REPLACE INTO unwritten VALUES (?, ?)", picture, unwritten);
}

/** How many decisions `write` has yet to put into files. */
export function countUnwritten(catalog: Catalog): number {
  return catalog.value("SELECT total(decisions) FROM unwritten") as number;
}
