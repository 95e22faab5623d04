import type { Action } from "../../catalog/actions.ts";
import type { DismissDetails } from "../../catalog/findings.ts";
import type { OutsideDetails } from "../../catalog/outside-edits.ts";
import type { Skipped } from "../../catalog/roots.ts";
import { counted } from "../../numbers.ts";
import type { Context } from "../context.ts";
import { type JobControls, runJob } from "../job.ts";
import { VOCABULARY_KINDS } from "../vocabulary/kinds.ts";
import type { job as undoWrite } from "../writing/undo-job.ts";
import type { VerdictDetails } from "./decide.ts";

export interface Counts {
  decisions: number;
  pictures: number;
  /** Files that it replaced. */
  files: number;
}

/** What `history` and `undo` need to know of one kind of action. */
export interface Kind<Details> {
  /** What the action did, as a sentence without a full stop. */
  summary(details: Details, counts: Counts): string;
  /** Kith only noticed it, so `undo` takes it back by its id alone. */
  noticed?: true;
  /** Why it can't be undone, and what to do instead. */
  final?: string;
  /** For a kind that is more than its decisions. It ends with `markUndone`, unless it returns files that it left. */
  undo?(context: Context, action: Action<Details>, controls: JobControls): Promise<Skipped[]>;
}

const verdictKind = (verb: string): Kind<VerdictDetails> => ({
  summary({ keywords, minConfidence }, { decisions, pictures }) {
    const what =
      minConfidence === undefined
        ? keywords.map((path) => `"${path.join(" > ")}"`).join(", ")
        : `${counted(decisions, "suggestion")} with a confidence of ${minConfidence} or more`;
    return `${verb} ${what} on ${counted(pictures, "picture")}`;
  },
});

export const KINDS: Record<string, Kind<never>> = {
  accept: verdictKind("Accepted"),
  reject: verdictKind("Rejected"),
  write: {
    summary: (_, { files }) => `Wrote to ${counted(files, "file")}`,
    undo: (context, { id }, controls) => runJob<typeof undoWrite>(context, "writing/undo-job", id, controls),
  },
  ...VOCABULARY_KINDS,
  describe: {
    summary: ({ fields, table }: { fields: string[]; table?: string }, { pictures }) =>
      `Set the ${new Intl.ListFormat("en-GB").format(fields)} of ${counted(pictures, "picture")}${table ? ` from ${table}` : ""}`,
  },
  import: {
    summary: ({ table }: { table: string }, { decisions }) => `Read ${counted(decisions, "decision")} from ${table}`,
  },
  dismiss: {
    summary: ({ keywords, inVocabulary }: DismissDetails, { pictures }) =>
      `Dismissed findings about ${keywords.map((path) => `"${path.join(" > ")}"`).join(", ")}` +
      (inVocabulary ? "" : ` on ${counted(pictures, "picture")}`),
  },
  edit: {
    summary: (_, { decisions, pictures }) =>
      `Another app overruled ${counted(decisions, "decision")} on ${counted(pictures, "picture")}`,
    noticed: true,
  },
  loss: {
    summary: ({ keywords, files }: OutsideDetails) =>
      `${counted(keywords, "written keyword")} went with the sidecars of ${counted(files, "file")}`,
    noticed: true,
    final: "put the keywords back with: kith write",
  },
  undo: {
    summary: ({ action }: { action: number }) => `Undid ${action}`,
    final: "make the first change again",
  },
};
