import type { Command } from "commander";
import type { FileChange, WriteOptions, WriteReport } from "../index.ts";
import { counted } from "../numbers.ts";
import { pathsOrPiped } from "./deciding.ts";
import { keywordText, print, warn, warnSkipped } from "./output.ts";
import { action, examples } from "./session.ts";

function printChange({ target, created, added, removed, confirmed, title, caption, order }: FileChange): void {
  print(`${target}${created ? " (new)" : ""}`);
  for (const keyword of added) print(`  + ${keywordText(keyword)}`);
  for (const keyword of removed) print(`  - ${keywordText(keyword)}`);
  for (const keyword of confirmed) print(`  = ${keywordText(keyword)} (no longer automatic)`);
  if (order) print(`  order: ${order.map(keywordText).join("; ")}`);
  for (const [name, text] of Object.entries({ title, caption }))
    if (text !== undefined) print(`  ${name}: ${text ?? "(none)"}`);
}

function printReport({ id, dryRun, changes, skipped, unwritten }: WriteReport): void {
  if (dryRun) changes.forEach(printChange);
  if (changes.length + skipped.length === 0) return void print("Nothing to write.");
  const left = skipped.length > 0 ? `, and ${dryRun ? "skip" : "skipped"} ${skipped.length.toLocaleString("en")}` : "";
  print(`${dryRun ? "Would write" : "Wrote"} ${counted(changes.length, "file")}${left}.`);
  if (!dryRun && unwritten > 0) print(`Still to write: ${counted(unwritten, "decision")}.`);
  if (id) print(`Take it back with: kith undo ${id}`);
}

export function addWritingCommands(program: Command): void {
  program
    .command("write")
    .description("put pending decisions into XMP sidecars, or into the pictures themselves")
    .argument(
      "[paths...]",
      'pictures or folders (default: all with pending decisions); "-" reads them from standard input',
    )
    .option("--embed", "write into the pictures, except a camera's RAW")
    .option("--no-embed", "write sidecars only, whatever the app")
    .option("--for <app>", "lightroom, digikam, darktable, immich or any: write where it reads; remembered")
    .option("--dry-run", "show each change, and make none")
    .addHelpText("after", examples("kith write --dry-run", "kith write --for lightroom", "kith write ./upload --embed"))
    .action(
      action<WriteOptions, [string[]]>(async ({ collection, controls, report }, options, given) => {
        const paths = given.length > 0 ? await pathsOrPiped(given) : undefined;
        const result = await collection.write({ ...options, ...controls, paths });
        result.skipped.forEach(warnSkipped);
        report(result, printReport);
        for (const note of result.notes) warn(note);
      }),
    );
}
