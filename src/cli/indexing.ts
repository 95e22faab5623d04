import { type Command, InvalidArgumentError } from "commander";
import type { IndexOptions, IndexReport } from "../index.ts";
import { counted } from "../numbers.ts";
import { printDryRun } from "./dry-run.ts";
import { print, warn, warnSkipped } from "./output.ts";
import { action, examples } from "./session.ts";
import { movedFolder, queueFlag } from "./working.ts";

/** More would bury the summary; `status` lists them all. */
const SKIPPED_SHOWN = 100;

function printReport(report: IndexReport): void {
  const counts = { ...report, skipped: report.skipped.length };
  const kinds = ["added", "changed", "moved", "unchanged", "missing", "skipped"] as const;
  const parts = kinds.filter((kind) => counts[kind] > 0).map((kind) => `${counts[kind].toLocaleString("en")} ${kind}`);
  print(parts.length > 0 ? `${parts.join(", ")}.` : "No pictures found.");
  const { keyworded, pictures } = report;
  print(
    `${keyworded.toLocaleString("en")} of ${counted(pictures, "picture")} ${keyworded === 1 || pictures === 1 ? "has" : "have"} keywords.`,
  );
}

function warnOfGaps({ skipped, offline, conflicts }: IndexReport): void {
  skipped.slice(0, SKIPPED_SHOWN).forEach(warnSkipped);
  if (skipped.length > SKIPPED_SHOWN)
    warn(`…and ${skipped.length - SKIPPED_SHOWN} more; see them all with: kith status`);
  for (const { message } of conflicts) warn(`Conflict: ${message}`);
  for (const folder of offline) warn(`${folder} is offline or empty, so its pictures stay as they were.`);
}

/** A watch tells of each gap once, though every pass meets it. */
function newGaps(report: IndexReport, earlier: IndexReport): IndexReport {
  const fresh = <Gap>(now: Gap[], before: Gap[]) => {
    const told = new Set(before.map((gap) => JSON.stringify(gap)));
    return now.filter((gap) => !told.has(JSON.stringify(gap)));
  };
  return {
    ...report,
    skipped: fresh(report.skipped, earlier.skipped),
    conflicts: fresh(report.conflicts, earlier.conflicts),
    offline: fresh(report.offline, earlier.offline),
  };
}

type Flags = IndexOptions & { column?: IndexOptions["columns"]; lightroomRoot?: Record<string, string> };

function column(text: string, earlier: Record<string, string | string[]> = {}) {
  const [, given = "", name] = /^(\w+)=(.+)$/s.exec(text) ?? [];
  const role = given
    .toLowerCase()
    .replace(/^(keyword|caption)$/, "$1s")
    .replace(/^(id|object)$/, "record");
  if (/^(keywords|captions)$/.test(role)) return { ...earlier, [role]: [earlier[role] ?? [], name].flat() };
  if (/^(file|record|title)$/.test(role)) return { ...earlier, [role]: name };
  throw new InvalidArgumentError("It must be file, record, keywords, captions or title, then = and the column's name.");
}

export function addIndexingCommands(program: Command): void {
  program
    .command("index")
    .description("add folders, or refresh all known ones, and learn from their keywords")
    .argument("[folders...]", "on disk, or as s3://bucket/prefix")
    .option("--table <file>", "read keywords, captions and titles from CSV, TSV, .xlsx, JSON Lines or COCO")
    .option("--column <role=name>", "the table's column for file, record, keywords, captions or title; repeats", column)
    .option("--sheet <name>", "the table's sheet, in a workbook with several")
    .option("--separator <text>", "what divides the keywords in the table's cells")
    .option("--vectors <file>", "a .npy file with a ready vector for each row of the table; no picture is opened")
    .option("--lightroom <file>", "read keywords, captions and titles from a copy of a Lightroom Classic catalog")
    .option("--lightroom-root <old=new>", "where one of its root folders is now; repeats", movedFolder("Lightroom's"))
    .option("--vocabulary <file>", "a keyword list, plain or from Lightroom; a table of terms; or SKOS")
    .option("--closed", "from now on, suggest and accept only the vocabulary's terms")
    .option("--no-closed", "allow any keyword again")
    .option("--language <code>", "which of SKOS's preferred labels to use (default: the commonest)")
    .option("--dry-run", "list what would match and what wouldn't, and change nothing")
    .option("--watch", "keep going, and index whatever changes, until Ctrl-C")
    .addOption(queueFlag("have the workers on this Valkey or Redis read the files; see kith worker"))
    .addHelpText(
      "after",
      examples(
        "kith index ~/Pictures",
        "kith index ~/Pictures --watch",
        "kith index ./archive --table keywords.csv",
        'kith index ./scans --table objects.xlsx --column "record=Object no." --dry-run',
        "kith index --vocabulary thesaurus.ttl --closed",
        "kith index --lightroom Catalog.lrcat --lightroom-root D:/Photos=/mnt/photos",
        "kith index s3://archive/2026 --queue redis://queue:6379",
        "kith index",
      ),
    )
    .action(
      action<Flags, [string[]]>(async ({ collection, controls, report }, flags, folders) => {
        const { column: columns, lightroomRoot: lightroomRoots, ...options } = flags;
        let earlier: IndexReport | undefined;
        const onIndexed = (result: IndexReport) => {
          if (result.dryRun) return report(result, printDryRun);
          warnOfGaps(earlier ? newGaps(result, earlier) : result);
          report(result, printReport);
          for (const folder of earlier?.offline ?? []) if (!result.offline.includes(folder)) warn(`${folder} is back.`);
          if (options.watch && !earlier) warn("Watching for changes. Stop with Ctrl-C.");
          earlier = result;
        };
        const onError = ({ message }: Error) => warn(`Indexing failed, and will be tried again. ${message}`);
        await collection.index({ ...options, ...controls, folders, columns, lightroomRoots, onIndexed, onError });
      }),
    );

  program
    .command("forget")
    .description("drop a folder from the catalog; its files and your decisions are kept")
    .argument("<folder>")
    .addHelpText("after", examples("kith forget ~/Pictures/Screenshots"))
    .action(
      action<object, [string]>(async ({ collection, controls, report }, _, folder) => {
        const forgotten = await collection.forget({ folder, ...controls });
        report(forgotten, ({ files, folder }) => print(`Forgot ${counted(files, "file")} under ${folder}.`));
      }),
    );
}
