import type { Catalog } from "./catalog.ts";
import type { Edit } from "./edit.ts";

/** Where a picture's keyword comes from. Kith learns from the first two, and never from its own guesses. */
export type Origin = "file" | "accepted" | "automatic";
export type Standing = Origin | "rejected";
/** In the order of their numbers in the table `standings`. */
export const STANDINGS: Standing[] = ["file", "accepted", "automatic", "rejected"];

/** What a decision is about. The field "keyword" takes a `Standing`; see verdicts.ts. */
export interface Topic {
  picture: number;
  field: string;
  /** 0 where the field isn't about a keyword. */
  keyword: number;
}

/** A row of the log. The rows on one topic are read in order, leaving out those of undone actions. */
export interface Decision extends Topic {
  id: number;
  /**
   * "set" is a decision proper. "revert" follows the undoing of one that had reached the files, and asks for them to
   * be put right. "yield" follows an edit in another app, and gives the last word back to the files.
   */
  role: "set" | "revert" | "yield";
  /** Null says that there should be none. */
  value: string | null;
  /** What the files said before Kith had a say. */
  prior: string | null;
  pending: 0 | 1;
  inFiles: 0 | 1;
  /** Its action's, in milliseconds. */
  time: number;
}

const LIVE = `SELECT decisions.id, picture, field, keyword, role, value, prior, pending, in_files AS inFiles, time
  FROM decisions JOIN actions ON actions.id = action WHERE undone_by IS NULL`;
const COLUMNS = "action, field, keyword, role, value, prior, pending, in_files";

/** What holds after the rows of one topic, under the id and marks of the last row. */
function outcome(rows: Decision[]): Decision | undefined {
  const last = rows.at(-1);
  const decided = rows.findLast(({ role }) => role !== "revert");
  if (last && decided?.role === "set") return { ...decided, id: last.id, pending: last.pending, inFiles: last.inFiles };
  return last?.role === "revert" && last.pending ? last : undefined;
}

/** Whether the log has any row on a picture, standing or not. */
export function hasDecisions(catalog: Catalog, picture: number): boolean {
  return catalog.value("SELECT 1 FROM decisions WHERE picture = ?", picture) !== undefined;
}

/** The decisions that hold for a picture, one for each topic, in the order of their first making. */
export function decisionsOf(catalog: Catalog, picture: number): Decision[] {
  const topics = new Map<string, Decision[]>();
  for (const row of catalog.all<Decision>(`${LIVE} AND picture = ? ORDER BY action, decisions.id`, picture)) {
    const topic = `${row.keyword} ${row.field}`;
    topics.set(topic, [...(topics.get(topic) ?? []), row]);
  }
  return [...topics.values()].flatMap((rows) => outcome(rows) ?? []);
}

function rowsOn(catalog: Catalog, { picture, field, keyword }: Topic): Decision[] {
  const sql = `${LIVE} AND picture = ? AND field = ? AND keyword = ? ORDER BY action, decisions.id`;
  return catalog.all(sql, picture, field, keyword);
}

export function decisionOn(catalog: Catalog, topic: Topic): Decision | undefined {
  return outcome(rowsOn(catalog, topic));
}

export function appendDecision(catalog: Catalog, action: number, row: Omit<Decision, "id" | "time">): void {
  catalog.run(
    `INSERT INTO decisions (picture, ${COLUMNS})
     VALUES (:picture, :action, :field, :keyword, :role, :value, :prior, :pending, :inFiles)`,
    { ...row, action },
  );
}

/** Records `value` for a topic on which the files now say `inFiles`. False if that decision already holds. */
export function decide(
  changes: Edit,
  action: { id: number },
  topic: Topic,
  value: string | null,
  inFiles: string | null,
): boolean {
  const held = decisionOn(changes.catalog, topic);
  if (held?.role === "set" && held.value === value) return false;
  const prior = held ? held.prior : inFiles;
  appendDecision(changes.catalog, action.id, { ...topic, role: "set", value, prior, pending: 1, inFiles: 0 });
  changes.touch(topic.picture);
  return true;
}

/** For an action that is being undone: what its decisions did to files is left pending, to be put right. */
export function revertDecisions(changes: Edit, action: number, undo: number): void {
  const { catalog } = changes;
  for (const row of catalog.all<Decision>(`${LIVE} AND action = ?`, action)) {
    changes.touch(row.picture);
    if (!row.inFiles || rowsOn(catalog, row).some(({ id, role }) => id > row.id && role === "yield")) continue;
    appendDecision(catalog, undo, { ...row, role: "revert", value: row.prior, pending: 1, inFiles: 0 });
  }
}

/** For a picture that splits off from another. */
export function copyDecisions(catalog: Catalog, from: number, to: number): void {
  const rows = `SELECT ?, ${COLUMNS} FROM decisions WHERE picture = ? ORDER BY id`;
  catalog.run(`INSERT INTO decisions (picture, ${COLUMNS}) ${rows}`, to, from);
}

/** For two pictures that turn out to be one. Where they disagree, the later decision holds. */
export function moveDecisions(catalog: Catalog, from: number, to: number): void {
  catalog.run("UPDATE decisions SET picture = ? WHERE picture = ?", to, from);
}
