import { type KeywordPath, keywordKey, pathKey } from "../files/description.ts";
import type { Catalog } from "./catalog.ts";
import { type Flag, markedPaths } from "./marks.ts";
import { carried, isWithin, movesOf } from "./moves.ts";

export interface Keyword {
  id: number;
  /** 0 at the top of the tree. */
  parent: number;
  /** In the collection's commonest spelling. */
  path: KeywordPath;
  synonyms: string[];
  /** The paths that were renamed or merged into it. */
  formerly: KeywordPath[];
  /** It is in a vocabulary that the user gave. */
  listed: boolean;
  /** Both flags hold for the whole branch, and are set only at its top; see `flagHolder`. */
  private: boolean;
  neverSuggest: boolean;
  /** Whether a stock export adds its ancestors, and its synonyms. */
  exportsParents: boolean;
  exportsSynonyms: boolean;
}

/** A keyword as results show it. */
export interface NamedKeyword {
  keyword: string;
  /** Only where it has ancestors. */
  path?: KeywordPath;
}

export function named(path: KeywordPath): NamedKeyword {
  return { keyword: path[path.length - 1], ...(path.length > 1 && { path }) };
}

type Row = Record<
  "id" | "parent" | "listed" | "private" | "never_suggest" | "exports_parents" | "exports_synonyms",
  number
> &
  Record<"name" | "synonyms", string>;

/** As one text, which takes a third of the time that the driver needs to make these objects. */
const ALL_ROWS = `SELECT json_group_array(json_object('id', id, 'parent', parent, 'name', name, 'listed', listed,
  'private', private, 'never_suggest', never_suggest, 'synonyms', synonyms, 'exports_parents', exports_parents,
  'exports_synonyms', exports_synonyms) ORDER BY id) FROM keywords`;

/** Every row with its path, those of keywords that were renamed or merged away included. */
export function keywordRows(catalog: Catalog): (Row & { path: KeywordPath })[] {
  const paths = new Map<number, KeywordPath>();
  // A parent is always older than its children.
  return (JSON.parse(catalog.value(ALL_ROWS) as string) as Row[]).map((row) => {
    const path = [...(paths.get(row.parent) ?? []), row.name];
    paths.set(row.id, path);
    return Object.assign(row, { path });
  });
}

/** The whole tree by id, after renames, merges and marks. Keywords that no picture has are included. */
export function readKeywords(catalog: Catalog): Map<number, Keyword> {
  const rows = keywordRows(catalog);
  const moves = movesOf(catalog);
  const marked = (flag: Flag, column: keyof Row) => {
    const imported = rows.flatMap((row) => (row[column] ? [row.path] : []));
    const keys = markedPaths(catalog, flag, imported);
    return (path: KeywordPath) => keys.size > 0 && keys.has(pathKey(path));
  };
  const [isPrivate, isNeverSuggested] = [marked("private", "private"), marked("neverSuggest", "never_suggest")];
  const tree = new Map<number, Keyword>();
  const moved = new Set(rows.filter(({ path }) => moves.trace(path)));
  for (const row of rows) {
    if (moved.has(row)) continue;
    const { id, parent, path } = row;
    tree.set(id, {
      id,
      parent,
      path,
      synonyms: JSON.parse(row.synonyms),
      formerly: [],
      listed: row.listed === 1,
      private: isPrivate(path),
      neverSuggest: isNeverSuggested(path),
      exportsParents: row.exports_parents === 1,
      exportsSynonyms: row.exports_synonyms === 1,
    });
  }
  for (const row of moved) {
    const heir = tree.get(findKeyword(catalog, row.path) ?? 0);
    if (!heir) continue;
    heir.formerly.push(row.path);
    heir.synonyms = [...new Set([...heir.synonyms, ...JSON.parse(row.synonyms)])];
    heir.listed ||= row.listed === 1;
    heir.exportsParents &&= row.exports_parents === 1;
    heir.exportsSynonyms &&= row.exports_synonyms === 1;
  }
  return tree;
}

/** The keyword or its nearest ancestor that has a flag. */
export function flagHolder(tree: Map<number, Keyword>, keyword: Keyword | undefined, flag: Flag): Keyword | undefined {
  return keyword && (keyword[flag] ? keyword : flagHolder(tree, tree.get(keyword.parent), flag));
}

export function keywordPath(catalog: Catalog, id: number): KeywordPath {
  const row = id && catalog.get<{ parent: number; name: string }>("SELECT parent, name FROM keywords WHERE id = ?", id);
  return row ? [...keywordPath(catalog, row.parent), row.name] : [];
}

function childOf(catalog: Catalog, parent: number, name: string): number | undefined {
  return catalog.value("SELECT id FROM keywords WHERE key = ? AND parent = ?", keywordKey(name), parent);
}

/** The row with exactly this path, even if its keyword has been renamed. */
export function rowAt(catalog: Catalog, path: KeywordPath): number | undefined {
  return path.reduce<number | undefined>(
    (parent, name) => (parent === undefined ? parent : childOf(catalog, parent, name)),
    0,
  );
}

/** The keyword that has exactly this path, or had it before a rename or merge. */
export function findKeyword(catalog: Catalog, path: KeywordPath): number | undefined {
  return rowAt(catalog, movesOf(catalog).apply(path));
}

/** The keyword that another has become through renames and merges; mostly itself. */
export function currentKeyword(catalog: Catalog, id: number): number {
  return movesOf(catalog).isEmpty ? id : (findKeyword(catalog, keywordPath(catalog, id)) ?? id);
}

/**
 * Every keyword that typed text could mean: a name anywhere in the tree, or the end of a path such as `Birds|crane`,
 * now or before a rename. Failing that, those that have it as a synonym.
 */
export function keywordsMeant(catalog: Catalog, text: string): number[] {
  const key = keywordKey(text.trim());
  const withKey = (one: string) => catalog.column<number>("SELECT id FROM keywords WHERE key = ?", one);
  const current = (ids: number[]) => [...new Set(ids.map((id) => currentKeyword(catalog, id)))];
  const [first, ...rest] = key.split(/\|| > /).map((name) => name.trim());
  const whole = withKey(key);
  const byName =
    whole.length > 0
      ? whole
      : rest.reduce((ids, name) => ids.flatMap((id) => childOf(catalog, id, name) ?? []), withKey(first));
  // An accept that was undone, or a word that was only ever rejected, leaves a row that must not hide a synonym.
  if (current(byName).some((id) => catalog.value(IS_ALIVE, { id }))) return current(byName);
  const bySynonym = catalog
    .all<{ id: number; value: string }>(
      "SELECT keywords.id, value FROM keywords, json_each(synonyms) WHERE synonyms != '[]'",
    )
    .flatMap(({ id, value }) => (keywordKey(value) === key ? id : []));
  return current([...byName, ...bySynonym]);
}

const IS_ALIVE = `SELECT 1 FROM keywords WHERE id = :id AND listed OR parent = :id
  UNION ALL SELECT 1 FROM picture_keywords WHERE keyword = :id AND origin != 'rejected' LIMIT 1`;

/** Adds keywords within one transaction, and keeps each under the spelling that most files use. */
export class KeywordWriter {
  readonly #catalog: Catalog;
  /** By parent id and spelling. */
  readonly #levels = new Map<number, Map<string, { id: number; name: string; uses: number }>>();
  readonly #otherNames = new Map<number, string[]>();

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  /**
   * The id of the row with this path, made if it is new; `currentKeyword` follows renames from there.
   * `uses` is the change in the number of files that spell it this way.
   */
  id(path: KeywordPath, uses = 0): number {
    let parent = 0;
    let isFirstSight = false;
    for (const name of path) {
      let level = this.#levels.get(parent)?.get(name);
      if (!level) {
        const id =
          childOf(this.#catalog, parent, name) ??
          this.#catalog.insert(
            "INSERT INTO keywords (parent, key, name) VALUES (?, ?, ?)",
            parent,
            keywordKey(name),
            name,
          );
        level = { id, name, uses: 0 };
        this.#levels.set(parent, (this.#levels.get(parent) ?? new Map()).set(name, level));
        isFirstSight = true;
      }
      level.uses += uses;
      parent = level.id;
    }
    const moved = isFirstSight && movesOf(this.#catalog).trace(path);
    if (moved) this.id(moved.to);
    return parent;
  }

  /** The other words that find a keyword: the synonyms and earlier names of it and its ancestors. */
  otherNames(id: number): string[] {
    let names = this.#otherNames.get(id);
    if (!names) {
      const catalog = this.#catalog;
      const rowOf = (one?: number) => catalog.get<Row>("SELECT * FROM keywords WHERE id = ?", one ?? 0);
      const own = rowOf(id);
      if (!own) return [];
      const { rules } = movesOf(catalog);
      const path = rules.length > 0 ? keywordPath(catalog, id) : [];
      const earlier = rules.flatMap(({ from, to }) =>
        isWithin(path, to) ? (rowOf(rowAt(catalog, carried(path, to, from))) ?? []) : [],
      );
      names = [
        ...[own, ...earlier].flatMap(({ synonyms }): string[] => JSON.parse(synonyms)),
        ...earlier.flatMap(({ name }) => (name === own.name ? [] : name)),
        ...this.otherNames(own.parent),
      ];
      this.#otherNames.set(id, names);
    }
    return names;
  }

  settleSpellings(): void {
    for (const level of [...this.#levels.values()].flatMap((children) => [...children.values()])) {
      if (level.uses === 0) continue;
      this.#catalog.run(
        "INSERT INTO spellings VALUES (:id, :name, :uses) ON CONFLICT DO UPDATE SET uses = uses + :uses",
        level,
      );
      this.#catalog.run(
        `UPDATE keywords SET name = (SELECT name FROM spellings WHERE keyword = :id ORDER BY uses DESC, name)
         WHERE id = :id`,
        level,
      );
    }
    for (const path of movesOf(this.#catalog).spellings) {
      const sql = "UPDATE keywords SET name = :name WHERE id = :id AND name != :name";
      this.#catalog.run(sql, { name: path.at(-1), id: rowAt(this.#catalog, path) ?? 0 });
    }
  }
}
