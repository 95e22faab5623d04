import type { Command } from "commander";
import type { LearnOptions, LearnReport, TuningReport } from "../index.ts";
import { counted } from "../numbers.ts";
import { print } from "./output.ts";
import { action, examples, number } from "./session.ts";

const points = (share: number) => (100 * share).toFixed(1);

function verdict({ won, adopted, unread }: TuningReport): string {
  if (adopted) return "It wins, so suggestions and search by example now use it.";
  if (!won) return "That is no clear win, so only `kith suggest --method vote` uses it.";
  return `It wins, but ${counted(unread, "picture")} couldn't be read again. \`kith index\` adopts it once all files are at hand.`;
}

function printReport({ keyworded, tuning }: LearnReport): void {
  print(
    keyworded > 0
      ? `Learned from ${counted(keyworded, "keyworded picture")}.`
      : "No picture has keywords yet, so suggestions come from the word list alone.",
  );
  if (!tuning) return;
  const { blocks, trained, classes, loss, heldOut, shoots, frozen, tuned, error } = tuning;
  const clusters = counted(classes, "tag cluster");
  print(
    `Fine-tuned ${counted(blocks, "block")} on ${counted(trained, "picture")} in ${clusters}, to a loss of ${loss.toFixed(2)}.`,
  );
  const unseen = `${counted(heldOut, "held-out picture")}${shoots > 0 ? ` from ${counted(shoots, "shoot")}` : ""}`;
  print(
    `F1 on ${unseen}: ${points(frozen)} with the original network, ${points(tuned)} ± ${points(error)} with the tuned one.`,
  );
  print(verdict(tuning));
}

export function addLearningCommands(program: Command): void {
  program
    .command("learn")
    .description("refit everything that is learned from the collection")
    .option("--fine-tune", "also train the network on the collection's tag clusters, and adopt it if it wins")
    .option("--blocks <count>", "how many of the last blocks to train; 12 is the whole network (default: 2)", number)
    .option("--epochs <count>", "passes over the pictures (default: 3)", number)
    .option("--batch-size <count>", "pictures a step (default: 32)", number)
    .option("--rate <rate>", "the first epoch's learning rate, which then falls tenfold (default: 0.00005)", number)
    .addHelpText("after", examples("kith learn", "kith learn --fine-tune", "kith learn --fine-tune --blocks 4"))
    .action(
      action<LearnOptions>(async ({ collection, controls, report }, options) => {
        report(await collection.learn({ ...options, ...controls }), printReport);
      }),
    );
}
