#!/usr/bin/env node
import { Command, CommanderError, Option } from "commander";
import { explained, KithError } from "../errors.ts";
import { DEVICES } from "../model/location.ts";
import { PACKAGE } from "../package-file.ts";
import { addDecidingCommands } from "./deciding.ts";
import { addDescribingCommands } from "./describing.ts";
import { addDismissCommand } from "./dismissing.ts";
import { addDuplicatesCommand } from "./duplicates.ts";
import { addExportCommand } from "./exporting.ts";
import { addIndexingCommands } from "./indexing.ts";
import { addInspectingCommands } from "./inspecting.ts";
import { addKeywordingCommands } from "./keywording.ts";
import { addLearningCommands } from "./learning.ts";
import { warn } from "./output.ts";
import { addSearchingCommands } from "./searching.ts";
import { addServingCommands } from "./serving.ts";
import { address, examples } from "./session.ts";
import { addSyncCommand } from "./syncing.ts";
import { addVocabularyCommands } from "./vocabulary.ts";
import { addWorkerCommand } from "./working.ts";
import { addWritingCommands } from "./writing.ts";

const EXIT = { failed: 1, usage: 2, cancelled: 130 };

const program = new Command("kith")
  .description(PACKAGE.description)
  .version(PACKAGE.version)
  .option("--catalog <folder>", "the catalog to use (default: KITH_CATALOG, or one in your data directory)")
  .option("--model-folder <folder>", "take the model from a folder, not from the Hugging Face hub")
  .addOption(
    new Option("--device <name>", "where pictures go through the network (default: KITH_DEVICE, or auto)").choices(
      DEVICES,
    ),
  )
  .option("--search-url <url>", "search through an OpenSearch cluster (default: KITH_SEARCH_URL, or none)", address)
  .option("--search-ca <file>", "the certificate authority of that cluster (default: KITH_SEARCH_CA)")
  .option("--json", "print one JSON object a line")
  .addHelpText(
    "after",
    examples("kith index ~/Pictures", 'kith search "a heron at dusk"', "kith suggest ~/Pictures/new-shoot"),
  )
  .configureHelp({ showGlobalOptions: true })
  .showHelpAfterError("Add --help to see the options.")
  .exitOverride();

addIndexingCommands(program);
addSearchingCommands(program);
addKeywordingCommands(program);
addDecidingCommands(program);
addDescribingCommands(program);
addVocabularyCommands(program);
addDismissCommand(program);
addLearningCommands(program);
addExportCommand(program);
addDuplicatesCommand(program);
addWritingCommands(program);
addInspectingCommands(program);
addSyncCommand(program);
addServingCommands(program);
addWorkerCommand(program);

// A reader such as `head` may stop listening.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") warn(`kith: ${(explained(error) as Error).message}`);
  process.exit(error.code === "EPIPE" ? 0 : EXIT.failed);
});

try {
  await program.parseAsync();
} catch (thrown) {
  const error = explained(thrown);
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : EXIT.usage;
  else if (error instanceof KithError) {
    warn(`kith: ${error.message}`);
    process.exitCode = error.code === "usage" || error.code === "cancelled" ? EXIT[error.code] : EXIT.failed;
  } else throw error;
}
