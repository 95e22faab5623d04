import type { Command } from "commander";
import type {
  AuditOptions,
  Evaluation,
  Finding,
  Reasons,
  SuggestionEvaluation,
  Suggestions,
  SuggestOptions,
} from "../index.ts";
import { counted } from "../numbers.ts";
import { keywordText, print, printPath, warn, warnSkipped } from "./output.ts";
import { printSearchEvaluation } from "./searching.ts";
import { action, examples, number, repeated } from "./session.ts";

const percent = (share: number) => `${Math.round(100 * share)}%`;

function printReasons({ neighbours, pictures, textMatch = 0, inCaption }: Reasons): void {
  const reasons = [
    neighbours > 0 ? `on ${counted(neighbours, "similar picture")}` : "on no similar picture",
    textMatch >= 0.01 && `the word fits the picture (${percent(textMatch)} among all words)`,
    inCaption && "in the caption",
  ];
  print(`          ${reasons.filter(Boolean).join("; ")}`);
  for (const { file, similarity } of pictures) print(`          ${similarity.toFixed(2)}  ${file}`);
}

function printSuggestions({ file, suggestions }: Suggestions): void {
  printPath(file);
  for (const suggestion of suggestions) {
    print(`  ${percent(suggestion.confidence).padStart(4)}  ${keywordText(suggestion)}`);
    if (suggestion.why) printReasons(suggestion.why);
  }
  if (suggestions.length === 0) print("  nothing likely enough");
}

const METHODS = { auto: "Kith", vote: "the paper's vote", text: "text alone" } as const;

function printRow(label: string, ...cells: (string | number)[]): void {
  print(`${cells.map((cell) => String(cell).padStart(12)).join("")}   ${label}`.trimEnd());
}

function printSuggestionScores({
  heldOut,
  pictures,
  depth,
  methods,
  keywords,
  unlearnable,
}: SuggestionEvaluation): void {
  const unit = heldOut === "shoots" ? "whole shoots" : "groups of near-duplicates, as there are under five shoots";
  print(`The best ${depth} suggestions for each of ${counted(pictures, "picture")}, hiding ${unit}`);
  printRow("", "precision", "recall", "F1", "keyword F1");
  for (const [method, label] of Object.entries(METHODS)) {
    const { perPicture, perKeyword } = methods[method as keyof typeof METHODS];
    printRow(label, ...[perPicture.precision, perPicture.recall, perPicture.f1, perKeyword.f1].map(percent));
  }
  print("Confidence");
  printRow("", "a picture", "promised", "right");
  for (const { from, suggestions, perPicture, confidence, right } of methods.auto.calibration) {
    const shares = suggestions > 0 ? [confidence, right].map(percent) : ["-", "-"];
    printRow(`from ${percent(from)} up`, perPicture.toFixed(1), ...shares);
  }
  print("By keyword");
  printRow("", "pictures", "recall", "promised", "right");
  for (const score of keywords) {
    const shares = score.suggested > 0 ? [score.confidence, score.precision].map(percent) : ["-", "-"];
    printRow(keywordText(score), score.pictures, percent(score.recall), ...shares);
  }
  if (unlearnable.length > 0) print(`These can't be learned from pixels: ${unlearnable.map(keywordText).join("; ")}`);
}

function printEvaluation({ suggestions, search }: Evaluation): void {
  if (suggestions) printSuggestionScores(suggestions);
  else warn("Too few pictures are fully keyworded to evaluate suggestions.");
  if (search) printSearchEvaluation(search);
}

function printFinding(finding: Finding): void {
  const start = `${percent(finding.confidence).padStart(4)}  ${finding.kind.padEnd(8)}  "${keywordText(finding)}" on`;
  if ("file" in finding) print(`${start} ${finding.file}`);
  else if ("other" in finding) {
    const { pictures, other } = finding;
    print(`${start} ${counted(pictures, "picture")} may be "${keywordText(other)}", on ${other.pictures}`);
  } else {
    const meant = finding.terms.map((path) => `"${path.join(" > ")}"`).join(" or ");
    print(
      `${start} ${counted(finding.pictures, "picture")} isn't in the vocabulary${meant && `; it may mean ${meant}`}`,
    );
  }
}

export function addKeywordingCommands(program: Command): void {
  program
    .command("suggest")
    .description("suggest keywords, surest first")
    .argument("[paths...]", "pictures or folders, in the catalog or not (default: all that still need keywords)")
    .option("--limit <count>", "the most for one picture (default: 10)", number)
    .option("--min-confidence <chance>", "from 0 to 1; 0 fills the limit (default: 0.1)", number)
    .option("--why", "show the evidence for each")
    .option("--method <method>", "auto, or vote for the paper's vote of 75 neighbours (default: auto)")
    .addHelpText(
      "after",
      examples("kith suggest", "kith suggest heron.jpg --why", "kith suggest ./shoot --min-confidence 0.9 --json"),
    )
    .action(
      action<SuggestOptions, [string[]]>(async ({ collection, controls, report }, options, given) => {
        const paths = given.length > 0 ? given : undefined;
        let pictures = 0;
        for await (const result of collection.suggest({ ...options, ...controls, paths, onSkipped: warnSkipped })) {
          report(result, printSuggestions);
          pictures++;
        }
        if (pictures > 0) return;
        warn(paths ? "There is no picture there." : "No picture needs keywords. Name some, or run: kith index FOLDER");
      }),
    );

  program
    .command("evaluate")
    .description("measure suggestions and search on this collection, by hiding known keywords")
    .addHelpText("after", examples("kith evaluate", "kith evaluate --json"))
    .action(
      action(async ({ collection, controls, report }) => report(await collection.evaluate(controls), printEvaluation)),
    );

  program
    .command("audit")
    .description("list keywords that are probably missing, wrong or doubled, surest first; `dismiss` silences one")
    .argument("[paths...]", "pictures or folders in the catalog (default: all, and the vocabulary)")
    .option("--kind <kind>", "only missing, wrong, spelling, synonym or unlisted; repeat for more", repeated)
    .option("--limit <count>", "how many to print (default: 200)", number)
    .option("--min-confidence <chance>", "from 0 to 1 (default: 0.5)", number)
    .addHelpText("after", examples("kith audit", "kith audit ./2019 --kind wrong", "kith audit --kind spelling --json"))
    .action(
      action<AuditOptions, [string[]]>(async ({ collection, controls, report }, options, paths) => {
        const findings = await collection.audit({
          ...options,
          ...controls,
          paths: paths.length > 0 ? paths : undefined,
        });
        for (const finding of findings) report(finding, printFinding);
        if (findings.length === 0) warn("Nothing looks amiss.");
      }),
    );
}
