import { KithError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { type KeywordPath, keywordKey, tidyKeywords } from "../description.ts";

export interface VocabularyTerm {
  path: KeywordPath;
  synonyms: string[];
  /** Lightroom leaves it out of exports. The keywords under it have their own marks. */
  private: boolean;
  /** What its thesaurus knows it by. A term with several paths has the same id in each. */
  id?: string;
  /** Lightroom's "Export Containing Keywords" and "Export Synonyms", where they are off. */
  exportsParents?: false;
  exportsSynonyms?: false;
}

export const LEVELS = LIMITS.keywordLevels;

/** Tidies names as keywords are, and drops the empty ones. `where` places a fault for the user. */
export function tidyNames(names: string[], where: string): string[] {
  try {
    return names.flatMap((name) => tidyKeywords([[name]]).flat());
  } catch (cause) {
    if (!(cause instanceof KithError)) throw cause;
    throw new KithError(cause.code, `${cause.problem} (${where})`, cause.nextStep);
  }
}

/** One by one: a call takes only so many arguments. */
export function addSynonyms({ synonyms }: Pick<VocabularyTerm, "synonyms">, names: string[]): void {
  for (const name of names) synonyms.push(name);
}

/** The first spelling of each. */
export function distinctNames(names: string[]): string[] {
  const seen = new Set<string>();
  return names.filter((name) => !seen.has(keywordKey(name)) && seen.add(keywordKey(name)));
}
