import { z } from "zod";
import { readTotals } from "../catalog/counts.ts";
import { edit } from "../catalog/edit.ts";
import { filesWhere, sourcesOf } from "../catalog/files.ts";
import { knownPaths } from "../catalog/known-path.ts";
import { folderKey, isUnder, UNDER, underBounds } from "../catalog/paths.ts";
import { dropPreviews } from "../catalog/previews.ts";
import { dropRoots, indexedRoots, setRoot } from "../catalog/roots.ts";
import { dropUnusedVectors } from "../catalog/vectors.ts";
import { KithError } from "../errors.ts";
import type { OnProgress } from "../progress.ts";
import type { Context } from "./context.ts";
import { runJob } from "./job.ts";
import { updateLearning } from "./learning.ts";
import { checked, jobOptions, pathOption } from "./options.ts";

/** A catalog larger than this is refitted from scratch only where a noticeable share of it has gone. */
const REFITTED_UP_TO = 50_000;
const NOTICEABLE = 0.01;

export const forgetOptions = z.strictObject({ folder: pathOption, ...jobOptions });

export type ForgetOptions = z.input<typeof forgetOptions>;

export interface Forgotten {
  folder: string;
  /** How many files were dropped. */
  files: number;
}

export function forget(context: Context, options: ForgetOptions): Promise<Forgotten> {
  const { folder, ...controls } = checked(forgetOptions, options);
  return runJob<typeof job>(context, "forget", knownPaths(context.catalog, [folder])[0], controls);
}

export async function job(context: Context, path: string, onProgress: OnProgress): Promise<Forgotten> {
  const { catalog } = context;
  const folders = catalog.column<number>(`SELECT id FROM folders WHERE ${UNDER}`, ...underBounds(path));
  const roots = indexedRoots(catalog);
  if (folders.length === 0 && !roots.some((root) => isUnder(root, path))) {
    throw new KithError("not-found", `The catalog has nothing under ${path}`, "see its folders with: kith status");
  }
  let files = 0;
  for (const folder of folders) {
    edit(catalog, (changes) => {
      const held = filesWhere(catalog, "folder = ?", folder);
      for (const file of held) changes.removeFile(file);
      // What tables said goes with the files, so they have to be read again if the files come back.
      for (const source of new Set(held.flatMap((file) => Object.keys(sourcesOf(file)))))
        catalog.run("UPDATE tables SET stamp = NULL WHERE 'table:' || id = ?", source);
      dropUnusedVectors(
        catalog,
        held.map(({ content }) => content),
      );
      for (const { content } of held) dropPreviews(catalog, content);
      catalog.run("DELETE FROM folders WHERE id = ?", folder);
      files += held.filter(({ state }) => state !== "missing").length;
    });
    onProgress({ stage: "Forgetting", done: files, unit: "files" });
  }
  catalog.write(() => {
    dropRoots(catalog, path);
    // Or the next refresh of the folder around it would bring it back.
    const inside = roots.some((root) => isUnder(path, root) && folderKey(path) !== folderKey(root));
    if (inside) setRoot(catalog, { path, state: "forgotten" });
    catalog.run("DELETE FROM skipped WHERE file = ? OR (file >= ? AND file < ?)", path, ...underBounds(path));
    catalog.run("DELETE FROM tables WHERE path >= ? AND path < ?", ...underBounds(path));
  });
  await updateLearning(
    context,
    { force: readTotals(catalog).pictures < REFITTED_UP_TO + files / NOTICEABLE },
    onProgress,
  );
  return { folder: path, files };
}
