import type { Command } from "commander";
import type { ExportOptions } from "../collection/exporting/export.ts";
import type { StockReport } from "../collection/exporting/stock/export-stock.ts";
import { counted } from "../numbers.ts";
import { pathsOrPiped } from "./deciding.ts";
import { keywordText, print, warn, warnSkipped } from "./output.ts";
import { action, examples } from "./session.ts";

function warnOfStock({ incomplete, notes, private: withheld, suggestedCategories }: StockReport): void {
  for (const { file, reason } of incomplete) warn(`Would be refused: ${file}: ${reason}`);
  for (const { file, reason } of notes) warn(`Note: ${file}: ${reason}`);
  for (const one of withheld) warn(`Private, so left out: ${keywordText(one)} (${counted(one.pictures, "picture")})`);
  for (const heading of new Set(withheld.flatMap(({ heading }) => heading?.join("|") ?? []))) {
    warn(`If "${heading}" is only a heading, name it in kith keywords --public, and what is under it is exported`);
  }
  if (suggestedCategories > 0) {
    warn(
      `Kith chose the category of ${counted(suggestedCategories, "row")}; set another with: kith describe --category`,
    );
  }
}

export function addExportCommand(program: Command): void {
  program
    .command("export")
    .description("write keywords, captions, titles and decisions as a table, for index --table or a stock agency")
    .argument("[paths...]", "pictures or folders, or - for a list on standard input (default: all)")
    .option("--format <format>", "csv, jsonl, adobe-stock or shutterstock (default: by the name of --out, or csv)")
    .option("--changes", "only the keywords that Kith added or removed, with record and term ids")
    .option("--out <file>", "the file to write (default: standard output)")
    .addHelpText(
      "after",
      examples(
        "kith export --out keywords.csv",
        "kith export ./shoot --format jsonl > shoot.jsonl",
        "kith export ./upload --format adobe-stock --out adobe.csv",
      ),
    )
    .action(
      action<ExportOptions, [string[]]>(async ({ collection, controls, json, report }, options, given) => {
        const paths = given.includes("-") ? await pathsOrPiped(given) : given;
        if (given.length > 0 && paths.length === 0) return warn("No picture was given, so nothing was exported.");
        const toFile = options.out !== undefined && options.out !== "-";
        const format = options.format ?? (json ? "jsonl" : undefined);
        const result = await collection.export(
          toFile
            ? { ...options, ...controls, paths }
            : { ...options, out: undefined, format, paths, signal: controls.signal, to: process.stdout },
        );
        result.skipped.forEach(warnSkipped);
        if (result.stock) warnOfStock(result.stock);
        if (toFile)
          report(result, ({ files, out, stock }) =>
            print(
              `Exported ${options.changes ? "the changes to " : ""}${counted(files, "file")} to ${stock?.parts.join(", ") ?? out}.`,
            ),
          );
      }),
    );
}
