import { setImmediate as breathe } from "node:timers/promises";
import { z } from "zod";
import type { Catalog } from "../../catalog/catalog.ts";
import { countFilesUnder, readTotals } from "../../catalog/counts.ts";
import { fileAt } from "../../catalog/files.ts";
import { knownPaths } from "../../catalog/known-path.ts";
import { fileToShow } from "../../catalog/pictures.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { framesOf } from "../../catalog/teaching.ts";
import type { Space } from "../../catalog/vectors.ts";
import { KithError } from "../../errors.ts";
import type { Context } from "../context.ts";
import { callbackOption, checked, jobOptions, pathOption } from "../options.ts";
import { readSubjects, type Subject, storedSubject } from "../reading/subjects.ts";
import { adoptedSpace, votingSpace } from "../spaces.ts";
import type { Suggestions } from "./answers.ts";
import type { CatalogArchive } from "./catalog-archive.ts";
import { type Knowledge, knowledgeOf } from "./knowledge.ts";
import { pictureOfSubject } from "./standing.ts";
import { Suggesters } from "./suggesters.ts";

export const suggestOptions = z.strictObject({
  /** Pictures or folders, in the catalog or not. By default, all pictures that still need keywords. */
  paths: z.array(pathOption).optional(),
  /** The most suggestions for one picture. */
  limit: z.int().min(1).max(200).default(10),
  /** By default 0.1; with 0, every picture gets `limit` suggestions. */
  minConfidence: z.number().min(0).max(1).default(0.1),
  /** Adds the evidence to each suggestion. */
  why: z.boolean().default(false),
  /** "vote" is the paper's: the share of the 75 nearest keyworded pictures that have a keyword. */
  method: z.enum(["auto", "vote"]).default("auto"),
  /** Told of each picture that can't be read. The others go on. */
  onSkipped: callbackOption<(skipped: Skipped) => void>().optional(),
  ...jobOptions,
});

export type SuggestOptions = z.input<typeof suggestOptions>;

export type { Suggestion, Suggestions } from "./answers.ts";
export type { Reasons } from "./reasons.ts";

const BATCH = 64;

export async function* suggest(context: Context, given?: SuggestOptions): AsyncGenerator<Suggestions> {
  const { paths, onSkipped, onProgress, signal, ...wishes } = checked(suggestOptions, given);
  const { catalog } = context;
  const tuned = wishes.method === "vote" ? votingSpace(context) : adoptedSpace(context);
  const spaces = tuned ? [context.original, tuned] : [context.original];
  const know = () => knowledgeOf(context, tuned, onProgress);
  const suggesters = new Suggesters(context, { ...wishes, tuned }, expectedCount(catalog, paths));
  try {
    for await (const batch of paths ? readSubjects(context, paths, spaces) : unfinished(context, spaces, know)) {
      await breathe();
      if (signal?.aborted) throw new KithError("cancelled", "Stopped");
      const { vocabulary } = await know();
      const asked = batch.flatMap((subject) => {
        if (!("reason" in subject) && subject.vectors.every(Boolean))
          return pictureOfSubject(catalog, subject, (id) => vocabulary.has(id));
        const unread = { file: subject.file, reason: "It is offline, and the current model hasn't read it." };
        onSkipped?.("reason" in subject ? subject : unread);
        return [];
      });
      yield* await suggesters.add(asked);
    }
    yield* await suggesters.rest();
  } finally {
    await suggesters.stop();
  }
}

/** About how many pictures of the catalog will be asked about. Reading any others takes far longer than suggesting. */
function expectedCount(catalog: Catalog, paths?: string[]): number {
  const { pictures, keyworded } = readTotals(catalog);
  if (!paths) return pictures - keyworded;
  const under = (path: string) => countFilesUnder(catalog, path) || Number(Boolean(fileAt(catalog, path)));
  return knownPaths(catalog, paths).reduce((sum, path) => sum + under(path), 0);
}

/** The pictures that still need keywords, folder by folder and by name. */
async function* unfinished(
  context: Context,
  spaces: Space[],
  know: () => Promise<Knowledge>,
): AsyncGenerator<(Subject | Skipped)[]> {
  const { catalog } = context;
  const page = `SELECT pictures.id, name FROM files JOIN contents ON contents.id = files.content
    JOIN pictures ON pictures.id = picture AND file = files.id WHERE folder = ? AND name > ? ORDER BY name LIMIT ${8 * BATCH}`;
  const pageAfter = (folder: number, name: string) =>
    catalog.statement(page).raw().all(folder, name) as [number, string][];
  // What is accepted during the run doesn't change which pictures it covers.
  let archive: CatalogArchive | undefined;
  let batch: Subject[] = [];
  // A network that was tuned but not adopted has read only the keyworded pictures.
  const withVectors = (subjects: Subject[]) =>
    subjects.every(({ vectors }) => vectors.every(Boolean))
      ? [subjects]
      : readSubjects(
          context,
          subjects.map(({ file }) => file),
          spaces,
        );
  for (const folder of catalog.column<number>("SELECT id FROM folders ORDER BY key")) {
    for (let rows = pageAfter(folder, ""); rows.length > 0; rows = pageAfter(folder, rows[rows.length - 1][1])) {
      archive ??= (await know()).archive;
      for (const frame of framesOf(
        catalog,
        rows.map(([picture]) => picture),
      )) {
        const file = archive.needsKeywords(frame) && fileToShow(catalog, frame.id);
        if (!file || batch.push(storedSubject(context, file, spaces)) < BATCH) continue;
        yield* withVectors(batch);
        batch = [];
      }
      await breathe();
    }
  }
  if (batch.length > 0) yield* withVectors(batch);
}
