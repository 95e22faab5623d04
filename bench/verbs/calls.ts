import { dirname, join } from "node:path";
import type { VerbName } from "../../src/server/verbs.ts";

interface Step {
  verb: VerbName;
  options: Record<string, unknown>;
}

export interface Call extends Step {
  label: string;
  /** The same as a command, if there is one. */
  args?: string[];
  /** Untimed, so that each run meets the same catalog. */
  before?: Step;
  after?: Step;
  /** It goes through the whole catalog, or learns from it. */
  whole?: true;
}

const TEXT = "a dog on a beach";

/** What to time on a blended collection in `folder`, to which a new shoot can be added. */
export function callsOn(
  folder: string,
  { shoot, table, vectors }: Record<"shoot" | "table" | "vectors", string>,
): Call[] {
  const [one, some, out] = [join(folder, "1/210.jpg"), join(folder, "2"), join(dirname(shoot), "export.csv")];
  const call = (
    label: string,
    verb: VerbName,
    options: Step["options"],
    args?: string[],
    more?: Partial<Call>,
  ): Call => ({
    label,
    verb,
    options,
    args,
    ...more,
  });
  const undo: Step = { verb: "undo", options: {} };
  const accept: Step = { verb: "accept", options: { paths: [one], keyword: "checked" } };
  const add: Step = { verb: "index", options: { table, vectors } };
  const forget: Step = { verb: "forget", options: { folder: shoot } };
  const [undone, whole] = [{ after: undo }, { whole: true } as const];
  return [
    call("status", "status", {}, ["status"]),
    call("folders", "folders", {}),
    call("show a picture", "show", { paths: [one] }, ["show", one]),
    call("browse the newest 1,000", "browse", {}),
    call("browse a common keyword", "browse", { keyword: "man" }),
    call("browse 200 that need keywords", "browse", { paths: [folder], needsKeywords: true, limit: 200 }),
    call("keywords", "keywords", {}, ["keywords"]),
    call("keywords that start so", "keywords", { match: "ri", limit: 10 }, ["keywords", "ri", "--limit", "10"]),
    call("search by text", "search", { text: TEXT }, ["search", TEXT]),
    call("search by text and keyword", "search", { text: TEXT, keyword: "man" }, ["search", TEXT, "--keyword", "man"]),
    call("search by example", "search", { like: [one] }, ["search", "--like", one]),
    call("themes", "themes", {}, ["themes"]),
    call("suggest for a picture", "suggest", { paths: [one] }, ["suggest", one]),
    call("suggest for a picture, after a decision", "suggest", { paths: [one] }, undefined, {
      before: accept,
      ...undone,
    }),
    call("suggest for 200", "suggest", { paths: [some] }, ["suggest", some]),
    call("accept on a picture", "accept", accept.options, ["accept", one, "--keyword", "checked"], undone),
    call("reject on 200", "reject", { paths: [some], keyword: "man" }, ["reject", some, "--keyword", "man"], undone),
    call(
      "describe a picture",
      "describe",
      { paths: [one], title: "Dawn" },
      ["describe", one, "--title", "Dawn"],
      undone,
    ),
    call("dismiss", "dismiss", { paths: [one], keyword: "man" }, ["dismiss", one, "--keyword", "man"], undone),
    call(
      "rename a rare keyword",
      "editKeywords",
      { rename: "blessing", to: "benison" },
      ["keywords", "--rename", "blessing", "--to", "benison"],
      undone,
    ),
    call("undo", "undo", {}, ["undo"], { before: accept }),
    call("history", "history", { limit: 50 }, ["history", "--limit", "50"]),
    call("write, a dry run", "write", { dryRun: true }, ["write", "--dry-run"], { before: accept, ...undone }),
    call("export 200", "export", { paths: [some], out }, ["export", some, "--out", out]),
    call("export the changes", "export", { changes: true, out }, ["export", "--changes", "--out", out], {
      before: accept,
      ...undone,
    }),
    call("index with nothing changed", "index", {}, ["index"]),
    call("import 200", "index", add.options, ["index", "--table", table, "--vectors", vectors], {
      after: forget,
      ...whole,
    }),
    call("forget 200", "forget", forget.options, ["forget", shoot], { before: add, ...whole }),
    call("export all", "export", { out }, ["export", "--out", out], whole),
    call("duplicates", "duplicates", {}, ["duplicates"], whole),
    call("audit", "audit", {}, ["audit"], whole),
    call("evaluate", "evaluate", {}, ["evaluate"], whole),
    call("learn", "learn", {}, ["learn"], whole),
  ];
}
