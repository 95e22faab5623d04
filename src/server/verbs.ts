import { z } from "zod";
import { browseOptions } from "../collection/browsing/browse.ts";
import type { Collection } from "../collection/collection.ts";
import { acceptOptions, rejectOptions } from "../collection/deciding/decide.ts";
import { dismissOptions } from "../collection/deciding/dismiss.ts";
import { historyOptions } from "../collection/deciding/history.ts";
import { restoreOptions } from "../collection/deciding/restore.ts";
import { undoOptions } from "../collection/deciding/undo.ts";
import { describeOptions } from "../collection/describing/describe.ts";
import { duplicatesOptions } from "../collection/duplicates/duplicates.ts";
import { exportOptions } from "../collection/exporting/export.ts";
import { forgetOptions } from "../collection/forget.ts";
import { indexOptions } from "../collection/indexing/options.ts";
import { auditOptions } from "../collection/keywording/audit.ts";
import { evaluateOptions } from "../collection/keywording/evaluate.ts";
import { suggestOptions } from "../collection/keywording/suggest.ts";
import { searchOptions } from "../collection/searching/search.ts";
import { themesOptions } from "../collection/searching/themes.ts";
import { showOptions } from "../collection/show.ts";
import { syncOptions } from "../collection/sync.ts";
import { learnOptions } from "../collection/tuning/options.ts";
import { editKeywordsOptions } from "../collection/vocabulary/edit.ts";
import { keywordsOptions } from "../collection/vocabulary/list.ts";
import { writeOptions } from "../collection/writing/options.ts";

/**
 * On a server that reaches only some folders: the option that is set to them when it is left out, or "catalog" for a
 * request that can't be kept to them, and is refused.
 */
type Scope = "paths" | "folders" | "under" | "catalog" | undefined;

export interface Verb {
  summary: string;
  options: z.ZodObject;
  /** The library's type for the answer. One that ends in [] is a list, and can be paged. */
  answer: string;
  /** It alters the catalog or files, and so goes on when its client has gone. */
  changes?: true;
  /** Options that make no sense from another process, besides callbacks and the signal. */
  local?: string[];
  scope?: Scope | ((options: Record<string, unknown>) => Scope);
}

const none = z.strictObject({});

/** The methods that aren't verbs have routes of their own. The type makes sure that no verb is left out. */
export type VerbName = Exclude<keyof Collection, "catalog" | "close" | "preview" | "shapes">;

export const VERBS: Record<VerbName, Verb> = {
  index: {
    summary: "Add folders, or refresh all known ones",
    options: indexOptions,
    answer: "IndexReport",
    changes: true,
    local: ["watch", "queue"],
    // A table or a vocabulary may speak of any picture.
    scope: ({ table, lightroom, vocabulary, closed }) =>
      (table ?? lightroom ?? vocabulary ?? closed) === undefined ? "folders" : "catalog",
  },
  search: {
    summary: "Find pictures by text, by example or both",
    options: searchOptions,
    answer: "Hit[]",
    scope: "under",
  },
  browse: { summary: "List pictures without a query", options: browseOptions, answer: "Listed[]", scope: "under" },
  folders: { summary: "List the folders that hold pictures", options: none, answer: "Folder[]" },
  suggest: { summary: "Suggest keywords", options: suggestOptions, answer: "Suggestions[]" },
  accept: { summary: "Give pictures keywords", options: acceptOptions, answer: "Decided", changes: true },
  reject: { summary: "Say that keywords don't fit pictures", options: rejectOptions, answer: "Decided", changes: true },
  history: { summary: "List decisions and writes", options: historyOptions, answer: "HistoryEntry[]", scope: "paths" },
  undo: { summary: "Take back a decision or a write", options: undoOptions, answer: "Undone", changes: true },
  restore: {
    summary: "Bring decisions back from a snapshot",
    options: restoreOptions,
    answer: "Restored",
    changes: true,
    scope: "catalog",
  },
  learn: { summary: "Refit all that is learned", options: learnOptions, answer: "LearnReport", changes: true },
  export: {
    summary: "Keywords and decisions as a table, in the field text",
    options: exportOptions,
    answer: "Exported",
    local: ["out"],
    scope: "paths",
  },
  duplicates: {
    summary: "Groups of copies, edits and bursts",
    options: duplicatesOptions,
    answer: "DuplicateGroup[]",
    scope: "paths",
  },
  themes: { summary: "Groups of pictures, named by their keywords", options: themesOptions, answer: "Theme[]" },
  evaluate: { summary: "How good suggestions and search are here", options: evaluateOptions, answer: "Evaluation" },
  audit: {
    summary: "Keywords that are probably missing or wrong",
    options: auditOptions,
    answer: "Finding[]",
    scope: "paths",
  },
  describe: {
    summary: "Set titles, captions, categories and keyword order",
    options: describeOptions,
    answer: "Described",
    scope: ({ table }) => (table ? "paths" : undefined),
    changes: true,
  },
  keywords: { summary: "List the vocabulary", options: keywordsOptions, answer: "KeywordEntry[]" },
  editKeywords: {
    summary: "Rename, merge or mark keywords",
    options: editKeywordsOptions,
    answer: "KeywordsEdited",
    changes: true,
    scope: "catalog",
  },
  write: {
    summary: "Put pending decisions into files",
    options: writeOptions,
    answer: "WriteReport",
    changes: true,
    scope: "paths",
  },
  dismiss: {
    summary: "Dismiss findings of the audit",
    options: dismissOptions,
    answer: "Dismissed",
    changes: true,
    scope: ({ paths }) => ((paths as string[] | undefined)?.length ? undefined : "catalog"),
  },
  show: { summary: "What the catalog knows of pictures", options: showOptions, answer: "Picture[]" },
  sync: {
    summary: "Bring the search cluster up to date, rebuild its indexes or remove them",
    options: syncOptions,
    answer: "Synced",
    changes: true,
    scope: ({ rebuild, remove }) => (rebuild || remove ? "catalog" : undefined),
  },
  status: { summary: "What the catalog holds", options: none, answer: "Status" },
  forget: { summary: "Drop a folder from the catalog", options: forgetOptions, answer: "Forgotten", changes: true },
};

/** A verb's options as a request may give them. */
export function requestSchema({ options, local = [] }: Verb): z.ZodObject {
  const remote = ([name]: [string, unknown]) => !/^(on[A-Z]|signal$)/.test(name) && !local.includes(name);
  return z.strictObject(Object.fromEntries(Object.entries(options.shape).filter(remote)));
}

export function jsonSchemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...json } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return json;
}
