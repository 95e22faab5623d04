import type { Command } from "commander";
import {
  type EditKeywordsOptions,
  type KeywordEntry,
  type KeywordsEdited,
  type KeywordsOptions,
  KithError,
} from "../index.ts";
import { counted } from "../numbers.ts";
import { keywordText, print, warn } from "./output.ts";
import { action, examples, number, repeated } from "./session.ts";

function printEntry(entry: KeywordEntry): void {
  const notes = [
    ...entry.synonyms.map((synonym) => `{${synonym}}`),
    ...(entry.private ? ["(private)"] : []),
    ...(entry.neverSuggest ? ["(never suggested)"] : []),
  ];
  print([`${entry.pictures.toLocaleString("en").padStart(9)} `, keywordText(entry), ...notes].join(" "));
}

function printEdited({ id, summary, pictures, unwritten }: KeywordsEdited): void {
  if (!id) return void print(`${summary}.`);
  print(`${summary} (${counted(pictures, "picture")}).`);
  if (unwritten > 0) print(`${counted(unwritten, "decision")} to write; see them with: kith write --dry-run`);
  print(`Take it back with: kith undo ${id}`);
}

export function addVocabularyCommands(program: Command): void {
  program
    .command("keywords")
    .description("list the vocabulary; rename, merge or mark a keyword and all below it")
    .argument("[match]", "list only keywords with a word that starts so")
    .option("--branch <keyword>", "list only this keyword and those below it")
    .option("--only <flag>", "list only those that are private or never-suggest")
    .option("--sort <order>", "tree or count (default: tree, or the best match first)")
    .option("--limit <count>", "how many to list (default: all)", number)
    .option("--rename <keyword>", "give it another name or place, with --to")
    .option("--to <name>", 'a name, or a path such as "Birds|heron" to move it')
    .option("--merge <keyword>", "make it one with another, with --into; repeat it for more", repeated)
    .option("--into <keyword>", "the keyword that stays")
    .option("--private <keyword>", "keep it out of stock exports; repeat it for more", repeated)
    .option("--public <keyword>", "take the mark private off", repeated)
    .option("--never-suggest <keyword>", "neither suggest it nor learn from it; repeat it for more", repeated)
    .option("--suggest <keyword>", "take the mark never-suggest off", repeated)
    .addHelpText(
      "after",
      examples(
        "kith keywords --sort count --limit 50",
        "kith keywords --rename herron --to heron",
        "kith keywords --merge dogs --merge doggy --into dog",
        'kith keywords --private "People|Family"',
      ),
    )
    .action(
      action<KeywordsOptions & EditKeywordsOptions, [string | undefined]>(
        async ({ collection, report }, { branch, only, sort, limit, ...change }, match) => {
          const listing = { match, branch, only, sort, limit };
          if (Object.keys(change).length === 0) {
            const entries = await collection.keywords(listing);
            for (const entry of entries) report(entry, printEntry);
            if (entries.length === 0) warn("No keywords found.");
          } else if (Object.values(listing).some((value) => value !== undefined)) {
            const step = "put quotes around a keyword with spaces, and repeat the option for a second keyword";
            throw new KithError("usage", "A change of keywords can't be combined with a listing", step);
          } else report(await collection.editKeywords(change), printEdited);
        },
      ),
    );
}
