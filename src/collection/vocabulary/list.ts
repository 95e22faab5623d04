import { z } from "zod";
import type { Catalog } from "../../catalog/catalog.ts";
import { keywordCounts } from "../../catalog/counts.ts";
import {
  flagHolder,
  type Keyword,
  keywordsMeant,
  type NamedKeyword,
  named,
  readKeywords,
} from "../../catalog/keywords.ts";
import { isWithin } from "../../catalog/moves.ts";
import { KithError } from "../../errors.ts";
import { type KeywordPath, pathKey } from "../../files/description.ts";
import { LIMITS } from "../../limits.ts";
import type { Context } from "../context.ts";
import { keywordOption } from "../filter-options.ts";
import { checked } from "../options.ts";

export const keywordsOptions = z.strictObject({
  /** Only keywords with a word that starts so, in their name, a synonym or an earlier name. The best fit is first. */
  match: z.string().max(LIMITS.keywordCharacters).optional(),
  /** Only this keyword and those below it. */
  branch: keywordOption.optional(),
  /** Only keywords with this flag. */
  only: z.enum(["private", "never-suggest"]).optional(),
  /** By default "tree", each parent before its children; with `match`, by fit. */
  sort: z.enum(["tree", "count"]).optional(),
  /** By default, all. */
  limit: z.int().min(1).optional(),
});

export type KeywordsOptions = z.input<typeof keywordsOptions>;

export interface KeywordEntry extends NamedKeyword {
  /** How many pictures have it, of any origin. Those that only have a keyword below it don't count. */
  pictures: number;
  /** Both flags are true throughout a marked branch. */
  private: boolean;
  neverSuggest: boolean;
  /** It is in a vocabulary that the user gave. */
  listed: boolean;
  synonyms: string[];
  /** The paths that were renamed or merged into it. */
  formerly: KeywordPath[];
}

/** The keywords that a picture has, a vocabulary lists or the user marked, and their ancestors. */
export function livingKeywords(catalog: Catalog, tree: Map<number, Keyword>): Set<Keyword> {
  const counts = keywordCounts(catalog, { automatic: true });
  const living = new Set<Keyword>();
  for (const keyword of tree.values()) {
    if (!(counts.has(keyword.id) || keyword.listed || keyword.private || keyword.neverSuggest)) continue;
    for (let one: Keyword | undefined = keyword; one && !living.has(one); one = tree.get(one.parent)) living.add(one);
  }
  return living;
}

const plain = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/(?<=\p{Script=Latin})\p{M}+/gu, "")
    .toLowerCase()
    .replace(/\s*(\|| >( |$))\s*/g, "|")
    .replace(/\s+/g, " ");

/** Rates a keyword for typed text: 0 is the best fit, and Infinity none. */
function fitTo(text: string): (keyword: Keyword) => number {
  const typed = plain(text).trim();
  if (typed.includes("|")) return ({ path }) => (`|${plain(path.join("|"))}`.includes(`|${typed}`) ? 0 : Infinity);
  const rate = (given: string): number => {
    const name = plain(given);
    if (name.startsWith(typed)) return name === typed ? 0 : 1;
    for (let at = name.indexOf(typed); at > 0; at = name.indexOf(typed, at + 1)) {
      if (!/[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}\p{N}]/u.test(name[at - 1])) return 2;
    }
    return Infinity;
  };
  return ({ path, synonyms, formerly }) =>
    [...synonyms, ...formerly.map((old) => named(old).keyword)].reduce(
      (best, name) => Math.min(best, rate(name) + 1.5),
      rate(named(path).keyword),
    );
}

const collator = new Intl.Collator("und", { numeric: true });

function byPath({ path: a }: Keyword, { path: b }: Keyword): number {
  const level = a.findIndex((name, at) => name !== b[at]);
  if (level < 0 || level === b.length) return a.length - b.length;
  return collator.compare(a[level], b[level]) || (pathKey(a) < pathKey(b) ? -1 : 1);
}

export function keywords({ catalog }: Context, options?: KeywordsOptions): KeywordEntry[] {
  const { match, branch, only, sort, limit } = checked(keywordsOptions, options);
  return catalog.read(() => {
    const tree = readKeywords(catalog);
    const counts = keywordCounts(catalog, { automatic: true });
    const tops = branch === undefined ? undefined : keywordsMeant(catalog, branch).flatMap((id) => tree.get(id) ?? []);
    if (tops?.length === 0) {
      throw new KithError("not-found", `There is no keyword "${branch}"`, "list them with: kith keywords");
    }
    const fitOf = match?.trim() ? fitTo(match) : undefined;
    const order = sort ?? (fitOf ? "fit" : "tree");
    return [...livingKeywords(catalog, tree)]
      .filter((keyword) => tops?.some(({ path }) => isWithin(keyword.path, path)) ?? true)
      .filter((keyword) => !only || flagHolder(tree, keyword, only === "private" ? only : "neverSuggest"))
      .map((keyword) => ({ keyword, fit: fitOf?.(keyword) ?? 0, pictures: counts.get(keyword.id) ?? 0 }))
      .filter(({ fit }) => fit < Infinity)
      .sort(
        (a, b) =>
          (order === "fit" && a.fit - b.fit) ||
          (order !== "tree" && b.pictures - a.pictures) ||
          byPath(a.keyword, b.keyword),
      )
      .slice(0, limit)
      .map(({ keyword, pictures }) => ({
        ...named(keyword.path),
        pictures,
        private: Boolean(flagHolder(tree, keyword, "private")),
        neverSuggest: Boolean(flagHolder(tree, keyword, "neverSuggest")),
        listed: keyword.listed,
        synonyms: keyword.synonyms,
        formerly: keyword.formerly,
      }));
  });
}
