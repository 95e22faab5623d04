import type { Catalog } from "./catalog.ts";
import { type Origin, STANDINGS, type Standing } from "./decisions.ts";
import { underBounds } from "./paths.ts";

/** Which pictures a query may return. Every part given must hold. */
export interface PictureFilter {
  /** For each list of keyword ids: it has one of them, or a keyword below one. */
  keywords?: number[][];
  /** It has none of these, and nothing below them. */
  without?: number[];
  /** The `keywords` have one of these origins; with no `keywords`, any keyword has. */
  origins?: Origin[];
  /** It has a keyword to learn from, or a rejection. */
  teaches?: boolean;
  /** One of its files is in one of these folders, or below. */
  under?: string[];
  /** Its date is this or later, in milliseconds. */
  after?: number;
  /** Its date is earlier than this. */
  before?: number;
  /** It has this iIBP feature, or belongs to this tag cluster, in the given fit of the retrieval model. */
  theme?: { fit: number; kind: "feature" | "cluster"; number: number };
  /** It is one of these. */
  only?: number[];
}

export interface Condition {
  sql: string;
  values: unknown[];
}

/** One part of a filter: as a test of one picture, and if possible as a query for all that pass, and perhaps more. */
export interface FilterPart {
  test: Condition;
  list?: Condition & { isExact: boolean };
}

const ORIGINS: Origin[] = ["file", "accepted", "automatic"];
const AMONG = "IN (SELECT value FROM json_each(?))";
const IN_BRANCH = `IN (WITH RECURSIVE branch (id) AS (
  SELECT value FROM json_each(?) UNION SELECT keywords.id FROM keywords JOIN branch ON parent = branch.id
) SELECT id FROM branch)`;

/** `rows` names a table with a `picture`, and ends with a condition. `own` is the same, planned for one picture. */
function having(rows: string, values: unknown[], own = rows): FilterPart {
  return {
    test: { sql: `EXISTS (SELECT 1 FROM ${own} AND picture = pictures.id)`, values },
    list: { sql: `SELECT picture FROM ${rows}`, values, isExact: true },
  };
}

/** Pictures that stand in one of these ways to a keyword in one of these branches, or with none given to any. */
function withKeyword(standings: Standing[], branches?: number[]): FilterPart {
  const numbers = standings.map((standing) => STANDINGS.indexOf(standing)).join();
  const rows = (keywords: string) => `standings WHERE ${keywords} AND standing IN (${numbers})`;
  // Naming every keyword lets SQLite go by their index, and the plus keeps it from doing so for one picture.
  if (!branches) return having(rows("keyword IN (SELECT id FROM keywords)"), [], rows("true"));
  return having(rows(`keyword ${IN_BRANCH}`), [JSON.stringify(branches)], rows(`+keyword ${IN_BRANCH}`));
}

function inFolders(folders: string[]): FilterPart {
  const inside = "folders.key >= bounds.value ->> 0 AND folders.key < bounds.value ->> 1 AND state != 'missing'";
  return having(
    `json_each(?) bounds CROSS JOIN folders CROSS JOIN files ON folder = folders.id
     JOIN contents ON contents.id = files.content WHERE ${inside}`,
    [JSON.stringify(folders.map(underBounds))],
    `contents CROSS JOIN files ON files.content = contents.id CROSS JOIN folders ON folders.id = folder
     CROSS JOIN json_each(?) bounds WHERE ${inside}`,
  );
}

function dated(after = -Number.MAX_VALUE, before = Number.MAX_VALUE): FilterPart {
  const [within, values] = ["date >= ? AND date < ?", [after, before]];
  return {
    test: { sql: `(SELECT ${within} FROM files WHERE id = pictures.file)`, values },
    list: {
      sql: `SELECT picture FROM files CROSS JOIN contents ON contents.id = content WHERE ${within}`,
      values,
      isExact: false,
    },
  };
}

export function partsOf(filter: PictureFilter): FilterPart[] {
  const { keywords = [], without = [], origins, teaches, under, after, before, theme, only } = filter;
  const parts: FilterPart[] = [];
  if (only) {
    const values = [JSON.stringify(only)];
    const list = { sql: "SELECT value FROM json_each(?)", values, isExact: true };
    parts.push({ test: { sql: `+pictures.id ${AMONG}`, values }, list });
  }
  for (const ids of keywords) parts.push(withKeyword(origins ?? ORIGINS, ids));
  if (under !== undefined) parts.push(inFolders(under));
  if (after !== undefined || before !== undefined) parts.push(dated(after, before));
  if (theme) {
    const test = theme.kind === "feature" ? "(features >> ?) & 1" : "cluster = ?";
    parts.push(having(`codes WHERE fit = ? AND ${test}`, [theme.fit, theme.number]));
  }
  if (origins && keywords.length === 0) parts.push(withKeyword(origins));
  if (teaches) parts.push(TEACHES);
  if (without.length > 0) {
    const { sql, values } = withKeyword(ORIGINS, without).test;
    parts.push({ test: { sql: `NOT ${sql}`, values } });
  }
  return parts;
}

const TEACHES = withKeyword(["file", "accepted", "rejected"]);

/** The parts as one condition on `pictures`. SQLite lists the pictures of `leading`, and tests each for the rest. */
export function conditionOf(parts: FilterPart[], leading?: FilterPart): Condition {
  const list = leading?.list;
  const all = [
    { sql: "pictures.file IS NOT NULL", values: [] },
    ...(list ? [{ sql: `pictures.id IN (${list.sql})`, values: list.values }] : []),
    ...parts.filter((part) => part !== leading || !list?.isExact).map(({ test }) => test),
  ];
  return { sql: all.map(({ sql }) => sql).join(" AND "), values: all.flatMap(({ values }) => values) };
}

/** The filter as an SQL condition on `pictures`. With `only`, it costs no more than testing those. */
export function filterCondition(filter: PictureFilter): Condition {
  const parts = partsOf(filter);
  return conditionOf(
    parts,
    parts.find((part) => part !== TEACHES),
  );
}

export function picturesPassing(catalog: Catalog, filter: PictureFilter): number[] {
  const { sql, values } = filterCondition(filter);
  return catalog.column(`SELECT id FROM pictures WHERE ${sql} ORDER BY id`, ...values);
}

export function passesAll(filter: PictureFilter): boolean {
  return partsOf(filter).length === 0;
}
