import { homedir } from "node:os";
import { type Command, InvalidArgumentError, Option } from "commander";
import { type WorkOptions, work } from "../index.ts";
import { counted } from "../numbers.ts";
import { print, printJson, warn } from "./output.ts";
import { ProgressBar } from "./progress-bar.ts";
import { address, examples, number } from "./session.ts";

/** Parses OLD=NEW, which may be given several times. `old` says whose path the first is. */
export function movedFolder(old: string) {
  return (text: string, earlier: Record<string, string> = {}) => {
    const [, from, to] = /^(.+?)=(.+)$/s.exec(text) ?? [];
    if (!from) throw new InvalidArgumentError(`It must be ${old} path, then = and the folder's path here.`);
    // A shell leaves a ~ alone in the middle of a word.
    return { ...earlier, [from]: to.replace(/^~(?=\/|$)/, homedir) };
  };
}

export function queueFlag(description: string): Option {
  return new Option("--queue <url>", description).env("KITH_QUEUE").argParser(address);
}

export function addWorkerCommand(program: Command): void {
  program
    .command("worker")
    .description("read pictures for kith index --queue, until Ctrl-C")
    .addOption(queueFlag("Valkey or Redis, as redis://host:6379 or rediss://…").makeOptionMandatory())
    .option(
      "--mount <theirs=ours>",
      "where a folder of the coordinator's is here; repeats",
      movedFolder("the coordinator's"),
    )
    .option("--cores <number>", "how many to use (default: all)", number)
    .addHelpText(
      "after",
      examples(
        "kith worker --queue redis://queue:6379",
        "kith worker --queue redis://queue --mount /archive=/mnt/archive",
      ),
    )
    .action(async ({ mount: mounts, ...flags }: WorkOptions & { mount?: WorkOptions["mounts"] }) => {
      const { json, modelFolder, device } = program.opts();
      const [bar, stop] = [new ProgressBar(), new AbortController()];
      // The batches under way are finished first. A second signal doesn't wait.
      for (const signal of ["SIGINT", "SIGTERM"] as const) process.once(signal, () => stop.abort());
      const controls = { onProgress: bar.show, onNotice: warn, signal: stop.signal };
      const result = await work({ ...flags, mounts, modelFolder, device, ...controls }).finally(() => bar.clear());
      if (json) printJson(result);
      else print(`Read ${counted(result.files, "file")}.`);
    });
}
