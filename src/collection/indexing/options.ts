import { z } from "zod";
import type { NamedKeyword } from "../../catalog/keywords.ts";
import type { Conflict } from "../../catalog/outside-edits.ts";
import type { Skipped } from "../../catalog/roots.ts";
import type { QueueAddress } from "../../cluster/queue/address.ts";
import type { KeywordPath } from "../../files/description.ts";
import { callbackOption, jobOptions, pathOption } from "../options.ts";

const columnName = z.string().trim().min(1);
const columnNames = z.preprocess((value: string | string[]) => [value].flat(), z.array(columnName));

/** Anything is taken as text here, since the complaint about a wrong type would quote it, password and all. */
export const queueOption = z.preprocess((value: string | URL) => value && String(value), z.string());

export const indexOptions = z.strictObject({
  /** Folders, or s3://bucket/prefix, to add or refresh. With none, every known folder is refreshed. */
  folders: z.array(pathOption).default([]),
  /** A table of keywords, captions and titles. */
  table: pathOption.optional(),
  /** The table's columns by name, where Kith doesn't recognise them. `record` holds object numbers or record ids. */
  columns: z
    .strictObject({
      file: columnName.optional(),
      record: columnName.optional(),
      keywords: columnNames.optional(),
      captions: columnNames.optional(),
      title: columnName.optional(),
    })
    .optional(),
  /** The table's sheet, in a workbook with several. */
  sheet: z.string().min(1).optional(),
  /** What divides the keywords in the table's cells, where that can't be worked out. */
  separator: z.string().min(1).optional(),
  /** A .npy file with one ready vector for each row of `table`. */
  vectors: pathOption.optional(),
  /** A Lightroom Classic catalog. With no `folders`, its own are indexed. */
  lightroom: pathOption.optional(),
  /** Where Lightroom's root folders are now, by the paths that it has for them. */
  lightroomRoots: z.record(z.string().min(1), pathOption).optional(),
  /** A keyword list, a table of terms, or SKOS. */
  vocabulary: pathOption.optional(),
  /** Whether only the vocabulary's terms may be suggested or accepted from now on. */
  closed: z.boolean().optional(),
  /** The language of the SKOS labels that become keywords, such as "de". By default the commonest. */
  language: z.string().min(1).optional(),
  /** Report what would match, and change nothing. No picture is opened. */
  dryRun: z.boolean().optional(),
  /** Valkey or Redis, as redis://host:6379. Workers on that queue then read the files. */
  queue: queueOption.optional(),
  /** Keeps indexing whatever changes, until `signal` aborts or the collection closes. */
  watch: z.boolean().optional(),
  /** Hears of each pass. */
  onIndexed: callbackOption<(report: IndexReport) => void>().optional(),
  /** Hears of a pass that failed while watching. It is tried again. */
  onError: callbackOption<(error: Error) => void>().optional(),
  ...jobOptions,
});

export type IndexOptions = z.input<typeof indexOptions>;

/** What the job gets. Its paths are absolute. */
export type IndexRequest = Omit<z.output<typeof indexOptions>, "signal" | "watch" | "queue" | `on${string}`> & {
  queue?: QueueAddress;
};

/** Counts of files in one run. */
export interface Tally {
  added: number;
  changed: number;
  moved: number;
  unchanged: number;
  /** Found deleted in this run. */
  missing: number;
  skipped: Skipped[];
}

/** What a dry run found. The rows that match nothing are in `skipped`. */
export interface DryRun {
  /** The table's columns, by what they are taken to hold. */
  columns?: Record<string, string[]>;
  /** `row` is the file or object number that a row gives. Lightroom's have no `line`. */
  matched: { line?: number; row: string; files: string[] }[];
  /** Pictures that no row describes. */
  unmatchedFiles: string[];
  /** How many paths the given vocabulary has. */
  terms?: number;
  /** The rows' keywords that the vocabulary doesn't settle, each with the terms that it could mean. */
  unlisted: (NamedKeyword & { rows: number; terms: KeywordPath[] })[];
}

export interface IndexReport extends Tally {
  /** In the whole catalog. Copies, and a RAW with its JPEG, count once. */
  pictures: number;
  /** How many of those have keywords. */
  keyworded: number;
  /** Folders whose drive is away. Their pictures stay in the catalog. */
  offline: string[];
  /** Written keywords that vanished from many files at once. */
  conflicts: Conflict[];
  /** Only from a dry run, whose `added` counts new files, and whose other counts are 0. */
  dryRun?: DryRun;
}
