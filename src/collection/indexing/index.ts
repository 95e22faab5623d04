import { statSync } from "node:fs";
import { resolve } from "node:path";
import { indexedRoots } from "../../catalog/roots.ts";
import { queueAddress } from "../../cluster/queue/address.ts";
import { KithError } from "../../errors.ts";
import { absolute, isInBucket, objectAt } from "../../files/address.ts";
import type { Context } from "../context.ts";
import { runJob } from "../job.ts";
import { checked } from "../options.ts";
import { reembed } from "../reembedding/reembed.ts";
import { watch } from "../watching/watch.ts";
import { spellings } from "./aliases.ts";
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

/** The folders as the catalog will spell them. One that it knows may be away. */
async function checkedFolders(given: string[], known: string[]): Promise<string[]> {
  // It isn't quoted, since it may hold a password.
  if (given.some((folder) => /^\w{2,}:\/\//.test(folder) && !isInBucket(folder)))
    throw new KithError("usage", "A folder must be a path, or s3://bucket/prefix", "give a queue with --queue");
  const folders = given.map((folder) => absolute(folder));
  for (const folder of folders) {
    const stats = isInBucket(folder) ? undefined : statSync(folder, { throwIfNoEntry: false });
    if (stats && !stats.isDirectory())
      throw new KithError("usage", `${folder} is a file`, "name the folder that holds it");
    if (stats || known.includes(folder)) continue;
    if (!isInBucket(folder)) {
      const step = "check the path, and that its drive is connected";
      throw new KithError("not-found", `The folder ${folder} doesn't exist`, step);
    }
    const { hasObjects } = await import("../../files/s3/listing.ts");
    if ((await hasObjects(folder)) || !objectAt(folder).key) continue;
    throw new KithError("not-found", `There is nothing under ${folder}/`, "name a prefix that ends at a slash");
  }
  const spelt = folders.length > 0 ? spellings(known, folders) : undefined;
  return [...new Set(folders.map((folder) => spelt?.get(folder) ?? folder))].sort();
}

export async function index(context: Context, options?: IndexOptions): Promise<IndexReport> {
  const { onProgress, signal, watch: watching, onIndexed, onError, ...given } = checked(indexOptions, options);
  const queue = given.queue ? queueAddress(given.queue) : undefined;
  const folders = await checkedFolders(given.folders, indexedRoots(context.catalog));
  for (const [option, needed] of Object.entries(NEEDS) as [keyof typeof NEEDS, "table"][]) {
    if (given[option] === undefined || given[needed]) continue;
    throw new KithError("usage", `The option "${option}" needs a ${needed} file`, `give one with --${needed}`);
  }
  if (given.dryRun && (watching || given.vectors)) {
    throw new KithError("usage", `A dry run can't ${watching ? "watch" : "import vectors"}`, "leave one of them out");
  }
  const resolved = (file?: string) => file && resolve(file);
  const files = {
    table: resolved(given.table),
    vectors: resolved(given.vectors),
    vocabulary: resolved(given.vocabulary),
    lightroom: resolved(given.lightroom),
    lightroomRoots: Object.fromEntries(
      Object.entries(given.lightroomRoots ?? {}).map(([from, to]) => [from, resolve(to)]),
    ),
  };
  const request = { ...given, ...files, folders, queue };
  if (watching) return watch(context, request, { onProgress, signal, onIndexed, onError });
  const report = await runJob<typeof job>(context, "indexing/index-job", request, { onProgress, signal });
  onIndexed?.(report);
  if (!given.dryRun) await reembed(context, { onProgress, signal }, queue);
  return report;
}
