import type { Command } from "commander";
import type { SyncOptions } from "../index.ts";
import { counted } from "../numbers.ts";
import { print } from "./output.ts";
import { action, examples } from "./session.ts";

export function addSyncCommand(program: Command): void {
  program
    .command("sync")
    .description("bring the search cluster up to date with the catalog, rebuild its indexes, or remove them")
    .option("--rebuild", "delete the catalog's indexes, and send everything again")
    .option("--remove", "delete them, to go back to the embedded index")
    .option("--dry-run", "count the changes that the cluster lacks")
    .addHelpText("after", examples("kith sync --search-url https://search:9200", "kith sync --rebuild"))
    .action(
      action<SyncOptions>(async ({ collection, controls, report }, options) => {
        report(await collection.sync({ ...options, ...controls }), ({ changes, indexes }) => {
          if (!indexes) print(`The search cluster lacks ${counted(changes, "change")}.`);
          else if (options.remove) print("The search cluster holds nothing of this catalog now.");
          else print(`Sent ${counted(changes, "change")}. Up to date: ${indexes.join(", ")}.`);
        });
      }),
    );
}
