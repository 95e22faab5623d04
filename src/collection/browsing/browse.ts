import { z } from "zod";
import type { Catalog } from "../../catalog/catalog.ts";
import { type CatalogFile, clockTime, fileAt } from "../../catalog/files.ts";
import type { PictureFilter } from "../../catalog/filter.ts";
import { knownPaths } from "../../catalog/known-path.ts";
import { listPictures } from "../../catalog/listing.ts";
import { fileToShow } from "../../catalog/pictures.ts";
import { latestImport } from "../../catalog/roots.ts";
import { framesOf } from "../../catalog/teaching.ts";
import type { Context } from "../context.ts";
import { filterOf, filterOptions } from "../filter-options.ts";
import { knowledgeOf } from "../keywording/knowledge.ts";
import { checked, pathOption } from "../options.ts";
import { adoptedSpace } from "../spaces.ts";

export const browseOptions = z.strictObject({
  ...filterOptions,
  /** The pictures at or under these paths, in this order, in place of the filters. Unknown paths are left out. */
  paths: z.array(pathOption).optional(),
  /** Only pictures that don't look fully keyworded, as `suggest` picks them. */
  needsKeywords: z.boolean().default(false),
  /** Newest first, or by folder and name. */
  sort: z.enum(["date", "name"]).default("date"),
  limit: z.int().min(1).default(1000),
});

export type BrowseOptions = z.input<typeof browseOptions>;

export interface Listed {
  file: string;
  /** The camera's clock time, with no zone. */
  takenAt?: string;
}

type Wanted = (picture: number) => boolean;

/** A file that is named is listed. Of a folder's, each picture is listed once, by the file that is best to show. */
function* atPaths(catalog: Catalog, paths: string[], isWanted: Wanted): Generator<CatalogFile | undefined> {
  for (const path of knownPaths(catalog, paths)) {
    const file = fileAt(catalog, path);
    if (!file) yield* passing(catalog, { under: [path] }, "name", isWanted);
    else if (isWanted(file.picture)) yield file;
  }
}

function* passing(catalog: Catalog, filter: PictureFilter, sort: "date" | "name", isWanted: Wanted) {
  for (const picture of listPictures(catalog, filter, sort)) {
    if (isWanted(picture)) yield fileToShow(catalog, picture, filter.under);
  }
}

/** Lists pictures without a query. */
export async function browse(context: Context, options?: BrowseOptions): Promise<Listed[]> {
  const { catalog } = context;
  const { paths, needsKeywords, sort, limit, ...filters } = checked(browseOptions, options);
  const archive = needsKeywords ? (await knowledgeOf(context, adoptedSpace(context))).archive : undefined;
  const isWanted: Wanted = (picture) =>
    !archive || framesOf(catalog, [picture]).some((frame) => archive.needsKeywords(frame));
  return catalog.read(() => {
    const files = paths
      ? atPaths(catalog, paths, isWanted)
      : passing(catalog, filterOf(catalog, filters), sort, isWanted);
    const listed: Listed[] = [];
    for (const file of files) {
      if (!file || file.state === "missing") continue;
      if (listed.push({ file: file.path, takenAt: clockTime(file) }) === limit) break;
    }
    return listed;
  });
}

export interface Folder {
  path: string;
  /** Directly in it. */
  files: number;
  /** How many of those have no keyword. */
  unkeyworded: number;
  /** It gained files in the last run that added any. */
  latest: boolean;
}

/** Every folder that holds pictures, by path. */
export function folders({ catalog }: Context): Folder[] {
  const latest = new Set(latestImport(catalog));
  const rows = catalog.all<Omit<Folder, "latest">>(
    `SELECT path, sum(files) AS files, sum(bare) AS unkeyworded FROM folders JOIN file_counts ON folder = id
     WHERE state != 'missing' AND files > 0 GROUP BY id ORDER BY key`,
  );
  return rows.map((row) => ({ ...row, latest: latest.has(row.path) }));
}
