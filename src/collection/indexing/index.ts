import { statSync } from "node:fs";
import { resolve } from "node:path";
import { indexedRoots } from "../../catalog/roots.ts";
import { KithError } from "../../errors.ts";
import type { Context } from "../context.ts";
import { runJob } from "../job.ts";
import { checked } from "../options.ts";
import { reembed } from "../reembedding/reembed.ts";
import { watch } from "../watching/watch.ts";
import type { job } from "./index-job.ts";
import { type IndexOptions, type IndexReport, indexOptions } from "./options.ts";

/** Options that say how to read a file, and would do nothing without it. */
const NEEDS = {
  vectors: "table",
  columns: "table",
  sheet: "table",
  lightroomRoots: "lightroom",
  language: "vocabulary",
};

export async function index(context: Context, options?: IndexOptions): Promise<IndexReport> {
  const { onProgress, signal, watch: watching, onIndexed, onError, ...given } = checked(indexOptions, options);
  const folders = [...new Set(given.folders.map((folder) => resolve(folder)))].sort();
  const known = indexedRoots(context.catalog);
  for (const folder of folders) {
    const stats = statSync(folder, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory())
      throw new KithError("usage", `${folder} is a file`, "name the folder that holds it");
    if (!stats && !known.includes(folder)) {
      throw new KithError(
        "not-found",
        `The folder ${folder} doesn't exist`,
        "check the path, and that its drive is connected",
      );
    }
  }
  for (const [option, needed] of Object.entries(NEEDS) as [keyof typeof NEEDS, "table"][]) {
    if (given[option] === undefined || given[needed]) continue;
    throw new KithError("usage", `The option "${option}" needs a ${needed} file`, `give one with --${needed}`);
  }
  if (given.dryRun && (watching || given.vectors)) {
    throw new KithError("usage", `A dry run can't ${watching ? "watch" : "import vectors"}`, "leave one of them out");
  }
  const absolute = (file?: string) => file && resolve(file);
  const files = {
    table: absolute(given.table),
    vectors: absolute(given.vectors),
    vocabulary: absolute(given.vocabulary),
    lightroom: absolute(given.lightroom),
    lightroomRoots: Object.fromEntries(
      Object.entries(given.lightroomRoots ?? {}).map(([from, to]) => [from, resolve(to)]),
    ),
  };
  const request = { ...given, ...files, folders };
  if (watching) return watch(context, request, { onProgress, signal, onIndexed, onError });
  const report = await runJob<typeof job>(context, "indexing/index-job", request, { onProgress, signal });
  onIndexed?.(report);
  if (!given.dryRun) await reembed(context, { onProgress, signal });
  return report;
}
