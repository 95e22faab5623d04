import type { FileState } from "../catalog/files.ts";
import { type Conflict, readConflicts } from "../catalog/outside-edits.ts";
import { UNDER, underBounds } from "../catalog/paths.ts";
import { countPictures } from "../catalog/pictures.ts";
import { type Root, readRoots, type Skipped } from "../catalog/roots.ts";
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
  const count = (rows: string, ...values: unknown[]) =>
    catalog.value(`SELECT count(*) FROM ${rows}`, ...values) as number;
  const filesIn = (path: string) =>
    count(`folders JOIN files ON folder = folders.id WHERE ${UNDER} AND state != 'missing'`, ...underBounds(path));
  return catalog.read(() => {
    const states = catalog.all<{ state: FileState; files: number }>(
      "SELECT state, count(*) AS files FROM files GROUP BY state",
    );
    return {
      catalog: catalog.folder,
      model: original.generation,
      ...countPictures(catalog),
      outdated: count(
        "pictures WHERE content AND NOT EXISTS (SELECT 1 FROM vectors WHERE content = pictures.content AND space = ?)",
        original.id,
      ),
      reembedding: reembeddingOf(context),
      keywords: count(
        "keywords WHERE EXISTS (SELECT 1 FROM picture_keywords WHERE keyword = id AND origin != 'rejected')",
      ),
      unwritten: countUnwritten(catalog),
      conflicts: readConflicts(catalog),
      files: {
        online: 0,
        offline: 0,
        missing: 0,
        imported: 0,
        ...Object.fromEntries(states.map(({ state, files }) => [state, files])),
      },
      folders: readRoots(catalog).map((root) => ({ ...root, files: filesIn(root.path) })),
      tables: catalog.column("SELECT path FROM tables ORDER BY id"),
      skipped: catalog.all("SELECT DISTINCT file, reason FROM skipped"),
    };
  });
}
