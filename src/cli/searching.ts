import type { Command } from "commander";
import type { SearchEvaluation, SearchOptions, ThemesOptions } from "../index.ts";
import { counted } from "../numbers.ts";
import { print, printPath, warn } from "./output.ts";
import { action, examples, number, repeated } from "./session.ts";

export function addSearchingCommands(program: Command): void {
  program
    .command("search")
    .description("find pictures by text, by example or both")
    .argument("[text...]")
    .option("--like <file>", "a picture like those wanted; repeat for more", repeated)
    .option("--unlike <file>", "a picture unlike those wanted; repeat for more", repeated)
    .option("--keyword <keyword>", "only pictures with this keyword; repeat for more", repeated)
    .option("--without <keyword>", "only pictures without this keyword; repeat for more", repeated)
    .option("--origin <origin>", "only keywords from: file, accepted or automatic", repeated)
    .option("--under <folder>", "only pictures in this folder")
    .option("--after <date>", "only pictures from this date on: 2026, 2026-05 or 2026-05-01")
    .option("--before <date>", "only pictures from before this date")
    .option("--theme <id>", "only pictures of this theme; see: kith themes")
    .option("--matches", "print every match, and nothing else")
    .option("--limit <count>", "how many to print (default: 20, or with --matches all)", number)
    .option("--sort <order>", "relevance, or date with the newest first (default: relevance)")
    .option("--method <method>", "auto, dense or iibp (default: auto)")
    .addHelpText(
      "after",
      examples(
        'kith search "two dogs on a beach"',
        "kith search boats --matches --sort date",
        "kith search --like heron.jpg --unlike stork.jpg --after 2024",
      ),
    )
    .action(
      action<SearchOptions, [string[]]>(async ({ collection, controls, report, json }, options, words) => {
        const hits = await collection.search({ ...options, text: words.join(" "), onProgress: controls.onProgress });
        const matches = hits.filter(({ match }) => match).length;
        if (!json && matches === 0) warn(hits.length > 0 ? "No matches. These come closest:" : "No matches.");
        // Only on a terminal, and only where the matches come first, does a line between them and the rest make sense.
        const end = process.stdout.isTTY && !json && hits.slice(0, matches).every(({ match }) => match) ? matches : 0;
        hits.forEach((hit, at) => {
          if (at > 0 && at === end) warn("End of the matches. These come next:");
          report(hit, ({ file }) => printPath(file));
        });
      }),
    );

  program
    .command("themes")
    .description("list the groups of pictures that Kith has found, with their most telling keywords")
    .option("--kind <kind>", "only feature (learned from pictures and text) or cluster (of keywords)")
    .option("--examples <count>", "example pictures for each (default: 4)", number)
    .addHelpText("after", examples("kith themes --examples 0", "kith search --theme cluster-3 --matches"))
    .action(
      action<ThemesOptions>(async ({ collection, report }, options) => {
        const themes = await collection.themes(options);
        if (themes.length === 0) warn("There are no themes yet. They appear as more pictures are indexed.");
        for (const theme of themes) {
          report(theme, ({ id, keywords, pictures, files }) => {
            print(`${id.padEnd(11)} ${keywords.join(", ")} (${counted(pictures, "picture")})`);
            for (const file of files) print(`  ${file}`);
          });
        }
      }),
    );
}

export function printSearchEvaluation({ pictures, keywords, byFolder, methods }: SearchEvaluation): void {
  const where = `${counted(pictures, "picture")}${byFolder ? " from folders that were not learned from" : ""}`;
  print(`Search for ${counted(keywords, "keyword")} among ${where}, with their words hidden:`);
  const line = (label: string, cells: string[]) =>
    print(`  ${label.padEnd(18)}${cells.map((cell) => cell.padStart(12)).join("")}`);
  line("", ["mAP", "first 10", "match F1"]);
  for (const [way, label] of [
    ["byText", "by text"],
    ["byPicture", "by picture"],
  ] as const) {
    for (const [method, { [way]: quality }] of Object.entries(methods)) {
      const { meanAveragePrecision, precisionAt10, matchF1 } = quality;
      line(
        `${label}, ${method}`,
        [meanAveragePrecision, precisionAt10, matchF1].map((share) => `${(100 * share).toFixed(0)}%`),
      );
    }
  }
}
