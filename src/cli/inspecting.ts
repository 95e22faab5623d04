import type { Command } from "commander";
import type { Picture, Reembedding, Status } from "../index.ts";
import { counted } from "../numbers.ts";
import { AGENCIES, AGENCY_NAMES } from "../stock/categories.ts";
import { keywordText, print, printPath } from "./output.ts";
import { action, examples } from "./session.ts";

export function printField(label: string, ...values: (string | undefined)[]): void {
  for (const value of values) if (value) print(`  ${label.padEnd(10)}${value}`);
}

export function categoriesText(categories: Picture["categories"] = {}): string {
  return AGENCIES.flatMap((agency) => categories[agency]?.join(", ").concat(` (${AGENCY_NAMES[agency]})`) ?? []).join(
    "; ",
  );
}

function printPicture(picture: Picture): void {
  const { file, state, keywords, rejected, captions, title, categories, takenAt, camera, copies } = picture;
  printPath(file);
  printField("state", state === "online" ? undefined : state);
  printField("title", title);
  printField("caption", ...captions);
  printField("category", categoriesText(categories));
  const origins = keywords.map(
    (keyword) => keywordText(keyword) + (keyword.origin === "file" ? "" : ` (${keyword.origin})`),
  );
  printField("keywords", origins.join("; ") || "none");
  printField("rejected", rejected.map(keywordText).join("; "));
  printField("taken", takenAt?.replace("T", " "));
  printField("camera", camera);
  printField("also", ...copies);
}

function printReembedding({ done, total, offline, waitsFor }: Reembedding): void {
  printField(
    "model",
    `a newer one has read ${done.toLocaleString("en")} of ${counted(total, "file")}; run: kith index`,
  );
  if (offline > 0)
    printField("waiting", `for ${counted(offline, "offline file")}; connect the drive, or forget its folder`);
  if (waitsFor) printField("unread", total - done > 1 ? `${waitsFor} and others` : waitsFor);
}

function printStatus({
  catalog,
  pictures,
  keyworded,
  outdated,
  reembedding,
  keywords,
  files,
  unwritten,
  conflicts,
  folders,
  tables,
  skipped,
}: Status): void {
  print(`Catalog in ${catalog}`);
  printField("pictures", `${pictures.toLocaleString("en")}, ${keyworded.toLocaleString("en")} with keywords`);
  printField("keywords", keywords.toLocaleString("en"));
  const states = Object.entries(files).filter(([, count]) => count > 0);
  printField("files", states.map(([state, count]) => `${count.toLocaleString("en")} ${state}`).join(", "));
  if (outdated > 0) printField("outdated", `${counted(outdated, "picture")} read by an earlier model; run: kith index`);
  if (reembedding) printReembedding(reembedding);
  for (const { path, state, files } of folders) {
    printField("folder", `${path} (${counted(files, "file")}${state === "online" ? "" : `, ${state}`})`);
  }
  if (unwritten > 0) printField("unwritten", `${counted(unwritten, "decision")}; run: kith write`);
  for (const { message } of conflicts) printField("conflict", message);
  printField("table", ...tables);
  for (const { file, reason } of skipped) printField("skipped", `${file}: ${reason}`);
  if (pictures === 0) print("Add pictures with: kith index FOLDER");
}

export function addInspectingCommands(program: Command): void {
  program
    .command("show")
    .description("print what the catalog knows of pictures")
    .argument("<paths...>", "pictures or folders")
    .addHelpText("after", examples("kith show heron.jpg", "kith show ./shoot --json"))
    .action(
      action<object, [string[]]>(async ({ collection, report }, _, paths) => {
        for (const picture of await collection.show({ paths })) report(picture, printPicture);
      }),
    );

  program
    .command("status")
    .description("print what the catalog holds, and what was skipped")
    .addHelpText("after", examples("kith status", "kith status --catalog ./catalog --json"))
    .action(action(async ({ collection, report }) => report(await collection.status(), printStatus)));
}
