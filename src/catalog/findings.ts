import { type KeywordPath, pathKey } from "../files/description.ts";
import { actionsWhere } from "./actions.ts";
import type { Catalog } from "./catalog.ts";
import { keywordPath, type NamedKeyword, named } from "./keywords.ts";
import { isClosed, TermFinder } from "./terms.ts";

/** A finding about a picture is dismissed by a decision with this field, which is never written to a file. */
export const DISMISSED = "dismissed";

/** Kept with a "dismiss" action. A finding about the vocabulary has no decision: these details are all of it. */
export interface DismissDetails {
  keywords: KeywordPath[];
  inVocabulary: boolean;
}

export interface Dismissals {
  /** That the picture lacks the keyword, or shouldn't have it. */
  onPicture(picture: number, keyword: number): boolean;
  /** That one keyword is outside the vocabulary, or that two mean the same. */
  inVocabulary(...keywords: number[]): boolean;
}

/** The findings that a person has dismissed, and not taken back with `undo`. */
export function readDismissals(catalog: Catalog): Dismissals {
  const keyOf = (paths: KeywordPath[]) => JSON.stringify(paths.map(pathKey).sort());
  const actions = actionsWhere<DismissDetails>(catalog, "kind = 'dismiss' AND undone_by IS NULL");
  const groups = new Set(actions.flatMap(({ details }) => (details.inVocabulary ? keyOf(details.keywords) : [])));
  const onPicture = `SELECT 1 FROM decisions JOIN actions ON actions.id = action
    WHERE picture = ? AND field = '${DISMISSED}' AND keyword = ? AND undone_by IS NULL`;
  return {
    onPicture: (picture, keyword) => actions.length > 0 && Boolean(catalog.value(onPicture, picture, keyword)),
    inVocabulary: (...keywords) => groups.size > 0 && groups.has(keyOf(keywords.map((id) => keywordPath(catalog, id)))),
  };
}

export interface UnlistedKeyword extends NamedKeyword {
  pictures: number;
  /** The vocabulary's terms that have its name, or have it as a synonym. */
  terms: KeywordPath[];
}

/** The keywords in use that a closed vocabulary doesn't have, the commonest first. Dismissed ones are left out. */
export function unlistedKeywords(catalog: Catalog): UnlistedKeyword[] {
  if (!isClosed(catalog)) return [];
  const [finder, dismissed] = [new TermFinder(catalog), readDismissals(catalog)];
  const used = catalog.all<{ id: number; pictures: number }>(
    `SELECT id, given + automatic AS pictures FROM keywords JOIN keyword_counts ON keyword = id
     WHERE NOT listed AND pictures > 0 ORDER BY pictures DESC, key`,
  );
  return used
    .filter(({ id }) => !dismissed.inVocabulary(id))
    .map(({ id, pictures }) => {
      const path = keywordPath(catalog, id);
      return { ...named(path), pictures, terms: finder.meant(path.slice(-1)).map((term) => term.path) };
    });
}
