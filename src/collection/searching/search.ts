import { z } from "zod";
import type { CatalogFile } from "../../catalog/files.ts";
import { passesAll } from "../../catalog/filter.ts";
import { fileToShow } from "../../catalog/pictures.ts";
import { newestPictures } from "../../catalog/sieve.ts";
import { bestFirst } from "../../catalog/vector-index.ts";
import { KithError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { WIDTH } from "../../model/shape.ts";
import type { Context } from "../context.ts";
import { filterOf, filterOptions } from "../filter-options.ts";
import { checked, jobOptions, pathOption } from "../options.ts";
import { METHODS } from "./methods.ts";
import { currentModel, storedModel } from "./model.ts";
import { readQuery } from "./query.ts";
import { type Method, type Ranked, rankMatches, Scope } from "./scope.ts";
import { themeFilter, themeOption } from "./theme-ids.ts";

const DEFAULT_LIMIT = 20;
/** The fewest candidates that a search looks at, however few results it gives. */
const FEWEST_CANDIDATES = 48;
/** Feedback solves a system with a row for each mark. */
const MOST_MARKS = 1_000;

const vectorOption = z.preprocess(
  (value: ArrayLike<number>) => (ArrayBuffer.isView(value) ? Array.from(value) : value),
  z
    .array(z.number())
    .length(WIDTH)
    .refine((vector) => vector.some(Boolean), "a vector that isn't all zeros"),
);

export const searchOptions = z.strictObject({
  text: z.string().max(LIMITS.queryCharacters).trim().optional(),
  /** Pictures like those wanted, in the catalog or not. They are left out of the results. */
  like: z.array(pathOption).max(MOST_MARKS).default([]),
  /** Pictures unlike those wanted, likewise. */
  unlike: z.array(pathOption).max(MOST_MARKS).default([]),
  /** A ready embedding of a text or a picture, from the same model. */
  vector: vectorOption.optional(),
  /** How many results at most. By default 20, or with `matches` all. */
  limit: z.int().min(1).optional(),
  /** Every match, and nothing else. */
  matches: z.boolean().default(false),
  /** By date, the newest comes first. */
  sort: z.enum(["relevance", "date"]).optional(),
  method: z.enum(["auto", "dense", "iibp"]).default("auto"),
  /** Only pictures of this theme, by the id that `themes` gives it. */
  theme: themeOption.optional(),
  onProgress: jobOptions.onProgress,
  ...filterOptions,
});

export type SearchOptions = z.input<typeof searchOptions>;

export interface Hit {
  file: string;
  /** Higher is better. Scores compare within one search only. */
  score: number;
  /** Whether it shows what was asked for, and isn't merely the next best thing. */
  match: boolean;
}

type Shown = Ranked & { file: CatalogFile };

const newestFirst = (a: Shown, b: Shown) =>
  (b.file.date ?? -Number.MAX_VALUE) - (a.file.date ?? -Number.MAX_VALUE) || bestFirst(a, b);

/** Loads all that ranking needs, while the query is being embedded in another process. */
async function warmUp(context: Context, { method: name, onProgress }: z.output<typeof searchOptions>): Promise<Method> {
  const method = await METHODS[name]();
  storedModel(context);
  await context.index().update?.({}, onProgress);
  await context.index().search([], { limit: 1 });
  return method;
}

export async function search(context: Context, given: SearchOptions): Promise<Hit[]> {
  const options = checked(searchOptions, given);
  const { matches, sort, theme, limit = matches ? Infinity : DEFAULT_LIMIT } = options;
  const { catalog } = context;
  const asks = Boolean(options.text || options.vector || options.like.length > 0);
  if (!asks && options.unlike.length > 0) {
    throw new KithError("usage", "Unliked pictures only refine a search", "give a text or a liked picture too");
  }
  const [query, method] = asks ? await Promise.all([readQuery(context, options), warmUp(context, options)]) : [];
  const model = currentModel(context);
  const filter = { ...filterOf(catalog, options), theme: theme ? themeFilter(model, theme) : undefined };

  let ranked: Ranked[];
  if (query && method) {
    const scope = new Scope(context, model, filter, query);
    ranked = matches
      ? (await rankMatches(method, scope, query, 4 * FEWEST_CANDIDATES, sort === "date" ? Infinity : limit)).filter(
          ({ match }) => match,
        )
      : (await method(scope, query, Math.max(FEWEST_CANDIDATES, Math.min(2 * limit, 2 ** 31)))).ranked;
    ranked.sort(bestFirst);
  } else if (sort === "date" || !passesAll(filter)) {
    ranked = newestPictures(catalog, filter, limit).map((picture) => ({ picture, score: 1, match: true }));
  } else throw new KithError("usage", "There is nothing to search for", "give a text, a picture or a filter");

  // All matches are equally wanted, so a limit keeps the newest; otherwise it keeps the best, and those go by date.
  const shown = ranked.slice(0, matches && sort === "date" ? undefined : limit).flatMap((result) => {
    const file = fileToShow(catalog, result.picture, filter.under);
    return file ? { ...result, file } : [];
  });
  if (sort === "date") shown.sort(newestFirst);
  return shown.slice(0, limit).map(({ file, score, match }) => ({ file: file.path, score, match }));
}
