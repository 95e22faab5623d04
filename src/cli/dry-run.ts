import type { IndexReport } from "../index.ts";
import { counted } from "../numbers.ts";
import { keywordText, print } from "./output.ts";

/** All of it goes to standard output, since here the rows that fail are results. */
export function printDryRun({ added, skipped, dryRun }: IndexReport): void {
  const { columns = {}, matched = [], unmatchedFiles = [], unlisted = [], terms } = dryRun ?? {};
  for (const [role, names] of Object.entries(columns)) print(`Column for ${role}: ${names.join(", ") || "none"}`);
  for (const { line, row, files } of matched)
    print(`Matched ${line ? `line ${line}, ` : ""}${row}: ${files.join(", ")}`);
  for (const { reason } of skipped) print(`Not matched: ${reason}`);
  for (const file of unmatchedFiles) print(`No row: ${file}`);
  for (const keyword of unlisted) {
    const choices = keyword.terms.map((path) => `"${path.join(" > ")}"`).join(" or ");
    const fault = choices ? `could be ${choices}` : "isn't in the vocabulary";
    print(`Keyword "${keywordText(keyword)}", in ${counted(keyword.rows, "row")}, ${fault}`);
  }
  const files = new Set(matched.flatMap((match) => match.files)).size;
  if (terms !== undefined) print(`The vocabulary has ${counted(terms, "term")}.`);
  if (matched.length + skipped.length > 0) {
    print(`${counted(matched.length, "row")} matched ${counted(files, "file")}, and ${skipped.length} didn't.`);
  }
  print(`${counted(added, "new file")} would be indexed. Nothing has changed.`);
}
