import { fstatSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { decodeText } from "../files/text.ts";
import { type AcceptOptions, type Decided, type HistoryEntry, KithError, type Undone } from "../index.ts";
import { counted } from "../numbers.ts";
import { keywordText, print, warnSkipped } from "./output.ts";
import { action, examples, number, repeated } from "./session.ts";

const PATHS = 'pictures or folders; "-", or none at the end of a pipe, reads them from standard input';
const KEYWORD = 'a keyword, or a path such as "Birds|crane"; repeat it for more';

/** Lines of standard input: paths, or the JSON that other commands print. NUL ends a path too, as from `find -print0`. */
async function pipedPaths(): Promise<string[]> {
  const bytes = await buffer(process.stdin);
  const lines =
    bytes.at(-1) === 0 && bytes[0] !== 0xff
      ? bytes.toString().split("\0")
      : decodeText(bytes, "Standard input").split(/\r\n?|\n/);
  return lines
    .filter((line) => line.trim())
    .map((line) => JSON.parse(/^\{"file":("(?:[^"\\]|\\.)*")/.exec(line)?.[1] ?? "null") ?? line);
}

/** An empty pipe gives no paths, so that a search without results keywords nothing. */
export async function pathsOrPiped(given: string[]): Promise<string[]> {
  if (given.length === 0 && (process.stdin.isTTY || fstatSync(0).isCharacterDevice())) {
    throw new KithError("usage", "No picture was given", "name pictures or folders, or pipe their paths in");
  }
  if (given.length > 0 && !given.includes("-")) return given;
  return given.filter((path) => path !== "-").concat(await pipedPaths());
}

function printDecided({ id, verdict, decisions, pictures, keywords, dryRun }: Decided): void {
  if (decisions === 0) return void print("Nothing changed.");
  const verb = (verdict === "rejected" ? ["Rejected", "Would reject"] : ["Accepted", "Would accept"])[Number(dryRun)];
  print(`${verb} ${counted(decisions, "keyword")} on ${counted(pictures, "picture")}.`);
  for (const keyword of keywords)
    print(`  ${keyword.pictures.toLocaleString("en").padStart(7)}  ${keywordText(keyword)}`);
  if (id) print(`Take it back with: kith undo ${id}`);
}

function printEntry({ id, time, summary, undone }: HistoryEntry): void {
  // Swedish dates are written 2026-05-01 14:30.
  const when = new Date(time).toLocaleString("sv").slice(0, 16);
  print(`${String(id).padStart(5)}  ${when}  ${summary}${undone ? " (undone)" : ""}`);
}

function printUndone({ id, summary, undone, unwritten }: Undone): void {
  print(`${undone ? "Undid" : "Partly undid"} ${id}: ${summary}.`);
  if (!undone) print(`Try the skipped files again with: kith undo ${id}`);
  else if (unwritten > 0) print(`${counted(unwritten, "decision")} to write; see them with: kith write --dry-run`);
}

export function addDecidingCommands(program: Command): void {
  program
    .command("accept")
    .description("give pictures keywords, in the catalog; kith write puts them into files")
    .argument("[paths...]", PATHS)
    .option("-k, --keyword <keyword>", KEYWORD, repeated)
    .option("--min-confidence <chance>", "take every suggestion this sure, from 0 to 1, as automatic", number)
    .option("--dry-run", "count, and change nothing")
    .addHelpText(
      "after",
      examples(
        "kith accept heron.jpg --keyword heron --keyword dusk",
        'kith search "a lighthouse" --matches | kith accept --keyword lighthouse',
        "kith accept ./shoot --min-confidence 0.9 --dry-run",
      ),
    )
    .action(
      action<AcceptOptions, [string[]]>(async ({ collection, controls, report }, options, paths) => {
        report(await collection.accept({ ...options, ...controls, paths: await pathsOrPiped(paths) }), printDecided);
      }),
    );

  program
    .command("reject")
    .description("say that keywords don't fit pictures; kith write removes them from files that have them")
    .argument("[paths...]", PATHS)
    .option("-k, --keyword <keyword>", KEYWORD, repeated)
    .option("--dry-run", "count, and change nothing")
    .addHelpText("after", examples("kith reject crane.jpg --keyword heron"))
    .action(
      action<AcceptOptions, [string[]]>(async ({ collection, report }, options, paths) => {
        report(await collection.reject({ ...options, paths: await pathsOrPiped(paths) }), printDecided);
      }),
    );

  program
    .command("history")
    .description("list decisions and writes, newest first")
    .argument("[paths...]", "only those that touched these pictures or folders")
    .option("--limit <count>", "how many to list (default: all)", number)
    .addHelpText("after", examples("kith history --limit 10", "kith history heron.jpg"))
    .action(
      action<{ limit?: number }, [string[]]>(async ({ collection, report }, options, paths) => {
        for (const entry of await collection.history({ ...options, paths })) report(entry, printEntry);
      }),
    );

  program
    .command("undo")
    .description("take back a decision or a write")
    .argument("[id]", "from kith history (default: the last)", number)
    .addHelpText("after", examples("kith undo", "kith undo 12"))
    .action(
      action<object, [number | undefined]>(async ({ collection, controls, report }, _, id) => {
        const undone = await collection.undo({ id, ...controls });
        undone.skipped.forEach(warnSkipped);
        report(undone, printUndone);
      }),
    );

  program
    .command("restore")
    .description("bring decisions back from a snapshot, into a catalog that has none")
    .argument("[snapshot]", "default: the newest in the catalog's snapshots folder")
    .addHelpText("after", examples("kith restore", "kith restore old/snapshots/2026-05-01-1777000000000.sqlite"))
    .action(
      action<object, [string | undefined]>(async ({ collection, report }, _, snapshot) => {
        report(await collection.restore({ snapshot }), (restored) => {
          print(`Restored ${counted(restored.decisions, "decision")} from ${restored.snapshot}.`);
          print("Each applies again once its picture is indexed.");
        });
      }),
    );
}
