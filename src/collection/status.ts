import type { Catalog } from "../catalog/catalog.ts";
import { countFiles, countFilesUnder, keywordCounts } from "../catalog/counts.ts";
import type { FileState } from "../catalog/files.ts";
import { type Conflict, readConflicts } from "../catalog/outside-edits.ts";
import { countPictures } from "../catalog/pictures.ts";
import { type Root, readRoots, type Skipped } from "../catalog/roots.ts";
import type { Space } from "../catalog/vectors.ts";
import { countUnwritten } from "../catalog/verdicts.ts";
import type { Context } from "./context.ts";
import { type Reembedding, reembeddingOf } from "./reembedding/backlog.ts";

export interface Status {
  catalog: string;
  /** The fingerprint of the model in use. */
  model: string;
  pictures: number;
  keyworded: number;
  /** Pictures that only an earlier model has read. They are left out of results until they are indexed again. */
  outdated: number;
  /** Only while the catalog has yet to switch to a newer model. Everything works meanwhile. */
  reembedding?: Reembedding;
  /** Distinct keywords in use. */
  keywords: number;
  /** Decisions that `write` has yet to put into files. */
  unwritten: number;
  conflicts: Conflict[];
  files: Record<FileState, number>;
  folders: (Root & { files: number })[];
  tables: string[];
  /** What the last run over each folder and table left out. */
  skipped: Skipped[];
}

export function status(context: Context): Status {
  const { catalog, original } = context;
  return catalog.read(() => ({
    catalog: catalog.folder,
    model: original.generation,
    ...countPictures(catalog),
    outdated: countOutdated(catalog, original),
    reembedding: reembeddingOf(context),
    keywords: keywordCounts(catalog, { automatic: true }).size,
    unwritten: countUnwritten(catalog),
    conflicts: readConflicts(catalog),
    files: countFiles(catalog),
    folders: readRoots(catalog).map((root) => ({ ...root, files: countFilesUnder(catalog, root.path) })),
    tables: catalog.column("SELECT path FROM tables ORDER BY id"),
    skipped: catalog.all("SELECT DISTINCT file, reason FROM skipped"),
  }));
}

/** A picture is stored with a vector, so it can lack this model's only where another model read the catalog first. */
function countOutdated(catalog: Catalog, { id, name }: Space): number {
  if (!catalog.value("SELECT 1 FROM spaces WHERE name = ? AND id < ?", name, id)) return 0;
  const lacking = "NOT EXISTS (SELECT 1 FROM vectors WHERE content = pictures.content AND space = ?)";
  return catalog.value(`SELECT count(*) FROM pictures WHERE content AND ${lacking}`, id) as number;
}
