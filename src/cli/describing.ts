import type { Command } from "commander";
import type { Described, DescribeOptions, Draft } from "../index.ts";
import { counted } from "../numbers.ts";
import { pathsOrPiped } from "./deciding.ts";
import { categoriesText, printField } from "./inspecting.ts";
import { print, printPath, warn, warnSkipped } from "./output.ts";
import { action, examples, repeated } from "./session.ts";

function printDraft({ file, title, categories, suggestedCategories, titles }: Draft): void {
  printPath(file);
  printField("title", title);
  printField("category", categoriesText(categories));
  printField("suggested", categoriesText(suggestedCategories));
  printField("draft", ...titles.map((draft) => `${draft.title} (from ${draft.file})`));
}

function printDescribed({ id, decisions, pictures, dryRun }: Described): void {
  if (decisions === 0) return void print("Nothing changed.");
  print(`${dryRun ? "Would set" : "Set"} ${counted(decisions, "field")} on ${counted(pictures, "picture")}.`);
  if (id) print(`Take it back with: kith undo ${id}`);
}

export function addDescribingCommands(program: Command): void {
  program
    .command("describe")
    .description("set titles, captions, stock categories and keyword order; with none of them, offer drafts")
    .argument("[paths...]", 'pictures or folders; "-", or none at the end of a pipe, reads them from standard input')
    .option("--title <text>", '"" removes it')
    .option("--caption <text>", '"" removes it')
    .option("--category <name>", "Adobe Stock's or Shutterstock's; repeat it for more", repeated)
    .option("--order <keyword>", 'put it first; repeat it for the next ones; "" gives the order back to Kith', repeated)
    .option("--table <file>", "take all four from a table with a file column")
    .option("--separator <text>", "what divides the keywords in the table's cells")
    .option("--dry-run", "count, and change nothing")
    .addHelpText(
      "after",
      examples(
        "kith describe ./upload",
        'kith describe heron.jpg --title "Grey heron fishing at dusk" --order heron --order dusk',
        "kith describe ./upload/birds --category Animals --category Animals/Wildlife",
        "kith describe --table titles.csv",
      ),
    )
    .action(
      action<DescribeOptions & { order?: string[] }, [string[]]>(async (session, options, given) => {
        const paths = options.table && given.length === 0 ? undefined : await pathsOrPiped(given);
        const order = options.order?.filter(Boolean);
        const described = await session.collection.describe({ ...options, ...session.controls, paths, order });
        for (const draft of described.drafts) session.report(draft, printDraft);
        if (described.drafts.length > 0) return;
        described.skipped.forEach(warnSkipped);
        if (described.unknown.length > 0) {
          warn(
            `Not on their pictures, so left out of the order (kith accept adds them): ${described.unknown.join("; ")}`,
          );
        }
        session.report(described, printDescribed);
      }),
    );
}
