import { type Command, Option } from "commander";
import type { DuplicateGroup, DuplicatesOptions } from "../collection/duplicates/duplicates.ts";
import { counted } from "../numbers.ts";
import { print, printPath, warn } from "./output.ts";
import { action, examples } from "./session.ts";

const HEADINGS = { copies: "exact copies", edits: "versions of one picture", burst: "files of a burst" };

function printGroup({ files, kind }: DuplicateGroup): void {
  // In a pipe there are only paths, and an empty line after each group.
  if (process.stdout.isTTY) print(`${files.length} ${HEADINGS[kind]}, the best first:`);
  files.forEach(printPath);
  print();
}

export function addDuplicatesCommand(program: Command): void {
  program
    .command("duplicates")
    .description("list groups of copies, edits and bursts, the best of each first; nothing is deleted")
    .argument("[paths...]", "only groups with one of these pictures, or a picture in one of these folders")
    .addOption(new Option("--kind <kind>", "only groups of this kind").choices(Object.keys(HEADINGS)))
    .addHelpText(
      "after",
      examples("kith duplicates", "kith duplicates ./import --kind copies", "kith duplicates --json"),
    )
    .action(
      action<DuplicatesOptions, [string[]]>(async ({ collection, controls, report }, options, paths) => {
        const groups = await collection.duplicates({ ...options, ...controls, paths });
        for (const group of groups) report(group, printGroup);
        warn(groups.length > 0 ? `${counted(groups.length, "group")}.` : "No duplicates found.");
      }),
    );
}
