import type { Command } from "commander";
import type { DismissOptions } from "../index.ts";
import { counted } from "../numbers.ts";
import { print } from "./output.ts";
import { action, examples, repeated } from "./session.ts";

export function addDismissCommand(program: Command): void {
  program
    .command("dismiss")
    .description("keep kith audit from reporting a finding again; no keyword changes")
    .argument("[paths...]", "the pictures or folders that it is about; none for a finding about the vocabulary")
    .requiredOption("-k, --keyword <keyword>", "its keyword; repeat it for a pair of near-synonyms", repeated)
    .addHelpText(
      "after",
      examples(
        "kith dismiss N00530.jpg --keyword horse",
        "kith dismiss --keyword ship --keyword boat",
        'kith dismiss --keyword "to be photographed"',
      ),
    )
    .action(
      action<DismissOptions, [string[]]>(async ({ collection, report }, options, paths) => {
        report(await collection.dismiss({ ...options, paths }), ({ id, findings }) => {
          print(
            id ? `Dismissed ${counted(findings, "finding")}. Take it back with: kith undo ${id}` : "Nothing changed.",
          );
        });
      }),
    );
}
