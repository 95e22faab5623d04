import { KithError } from "../../errors.ts";
import { keywordKey, pathKey } from "../description.ts";
import { nameKey } from "../tables/columns.ts";
import { bestHeader, type PossibleHeader } from "../tables/headers.ts";
import { type Concept, newConcept, termsOf } from "./concepts.ts";
import { addSynonyms, LEVELS, tidyNames, type VocabularyTerm } from "./term.ts";

/** Matched against a column's name in lower case, without spaces, punctuation or a "skos:" before it. */
const COLUMNS = {
  preferred: /^(pref(erred)?(term|label|name)?s?|descriptor|use|useinstead)$/,
  term: /^(term(name|label|text)?|label|name|keyword|tag|subject|heading|concept)s?$/,
  id: /^((term|concept|subject|keyword)?(id|uri|identifier|number|code)|notation)$/,
  broader: /^((broader|parent)(term|concept|keyword)?(id|uri|label|name|code)?s?|bt)\d*$/,
  synonyms:
    /^((synonym|variant|alt(ernat(e|ive))?(label|term|name)|hiddenlabel|nonpreferred(term)?)s?|alias(es)?|uf|used?for)\d*$/,
  path: /^(full|term|keyword)?(path|hierarchy)$/,
  levels: /^(level|tier)\d+$/,
  private: /^private$/,
};
type Kind = keyof typeof COLUMNS;
type Row = Record<Kind, string[]> & { line: number };
const KINDS = Object.keys(COLUMNS) as Kind[];
const LEVEL_MARK = /\|| > /;

function columnsOf({ cells }: PossibleHeader): Record<Kind, number[]> {
  const keys = cells.map((name) => nameKey(name.replace(/^\s*skos:|@[a-z-]+\s*$|\(.{0,40}\)\s*$/gi, "")));
  const positions = (kind: Kind) => keys.flatMap((key, at) => (COLUMNS[kind].test(key) ? at : []));
  return Object.fromEntries(KINDS.map((kind) => [kind, positions(kind)])) as Record<Kind, number[]>;
}

/** The header of a table of terms, if it has at least `fewest` columns that Kith knows. */
export function termHeader(file: string, headers: PossibleHeader[], fewest: number): PossibleHeader | undefined {
  const scoreOf = (header: PossibleHeader) => {
    const columns = columnsOf(header);
    const known = Object.values(columns).flat().length;
    const hasTerms = [columns.preferred, columns.term, columns.path, columns.levels].flat().length > 0;
    return hasTerms && known >= fewest ? known : 0;
  };
  return bestHeader(file, headers, scoreOf, "save the vocabulary's sheet as a file of its own");
}

const refuse = (file: string, line: number, fault: string, nextStep?: string) =>
  new KithError("bad-input", `Line ${line} of ${file} ${fault}`, nextStep);

/** Unlike a table of pictures, a vocabulary is refused for one bad row: all the terms under it would move. */
async function readRows(file: string, header: PossibleHeader): Promise<Row[]> {
  const columns = columnsOf(header);
  const rows: Row[] = [];
  for await (const records of header.below()) {
    for (const record of records) {
      if ("reason" in record) throw refuse(file, record.line, "can't be read", record.reason.toLowerCase());
      const cells = record.cells.map((cell) => cell.trim());
      if (header.delimiter && cells.slice(header.cells.length).some(Boolean)) {
        throw refuse(
          file,
          record.line,
          "has more cells than the header",
          "put quotation marks around a term with a comma",
        );
      }
      if (cells[0].startsWith("```") || header.cells.every((name, at) => name.trim() === cells[at])) continue;
      const values = KINDS.map((kind) => [kind, columns[kind].flatMap((at) => cells[at] || [])]);
      if (values.some(([, some]) => some.length > 0)) rows.push({ line: record.line, ...Object.fromEntries(values) });
    }
  }
  return rows;
}

/** The concepts of a table, as its rows make and mention them. */
class Thesaurus {
  readonly all: Concept[] = [];
  readonly byId = new Map<string, Concept>();
  readonly byName = new Map<string, Concept[]>();
  readonly #byPath = new Map<string, Concept>();

  add(name: string, id?: string): Concept {
    const concept = newConcept(name, id);
    this.all.push(concept);
    if (!this.byName.get(keywordKey(name))?.push(concept)) this.byName.set(keywordKey(name), [concept]);
    return concept;
  }

  /** The concept at a path, made with its ancestors if need be. */
  at(path: string[], id?: string): Concept {
    const known = this.#byPath.get(pathKey(path));
    if (known && (!id || (known.id ?? id) === id)) return Object.assign(known, id && { id });
    const concept = this.add(path[path.length - 1], id);
    if (path.length > 1) concept.broader.add(this.at(path.slice(0, -1)));
    if (!known) this.#byPath.set(pathKey(path), concept);
    return concept;
  }
}

/** Reads a row for each term, with its place given by broader terms, by a path, or by a column for each level. */
export async function readTermTable(file: string, header: PossibleHeader): Promise<VocabularyTerm[]> {
  const rows = await readRows(file, header);
  const thesaurus = new Thesaurus();
  const tidy = (names: string[], { line }: Row) => tidyNames(names, `line ${line} of ${file}`);
  const tidyPath = (levels: string[], row: Row) => {
    if (levels.length > LEVELS) throw refuse(file, row.line, `is nested over ${LEVELS} levels deep`);
    return tidy(levels, row);
  };
  // A "Preferred" column may only say yes or no.
  for (const row of rows)
    if (row.term[0] && /^(y|yes|true|x|1|n|no|false|0)$/i.test(row.preferred[0])) row.preferred = [];
  const isLeadIn = ({ term, preferred, id }: Row) =>
    term[0] && preferred[0] && keywordKey(term[0]) !== keywordKey(preferred[0]) && preferred[0] !== id[0];
  // Commas divide synonyms only in a table that has no other divider, and no comma inside a term.
  const hasCommas = rows.some(({ term, preferred, path }) => [...term, ...preferred, ...path].join("").includes(","));
  const divider = hasCommas || rows.some(({ synonyms }) => /[;|\n]/.test(synonyms.join(""))) ? /[;|\n]/ : ",";

  const placed: [Row, Concept][] = [];
  for (const row of rows.filter((row) => !isLeadIn(row))) {
    const [label, ...otherLabels] = [...row.preferred.filter((one) => one !== row.id[0]), ...row.term];
    const given = row.path[0]?.split(LEVEL_MARK) ?? row.levels;
    const path = tidyPath(given.length > 0 ? given : (label?.split("|") ?? []), row);
    const [leaf] = given.length > 0 && label ? tidy([label], row) : [];
    if (leaf && keywordKey(leaf) !== keywordKey(path.at(-1) ?? "")) path.push(leaf);
    if (path.length === 0) throw refuse(file, row.line, "has no term", "fill it in, or remove the row");
    const [id, name] = [row.id[0], path[path.length - 1]];
    const earlier = thesaurus.byId.get(id);
    if (earlier && keywordKey(earlier.name) !== keywordKey(name)) {
      throw refuse(file, row.line, `gives "${name}" the id ${id}, which "${earlier.name}" has`, "change one of them");
    }
    const byLinks = path.length === 1 && row.broader.length > 0;
    const concept = byLinks ? (earlier ?? thesaurus.add(name, id)) : thesaurus.at(path, id);
    if (id) thesaurus.byId.set(id, earlier ?? concept);
    addSynonyms(concept, tidy([...otherLabels, ...row.synonyms.flatMap((cell) => cell.split(divider))], row));
    concept.private ||= /^(y|yes|true|x|1|private)$/i.test(row.private[0]);
    if (byLinks) placed.push([row, concept]);
  }

  // Where broader terms are given by name, one that has no row of its own is at the top. An unknown id is a fault.
  const usesIds = placed.some(([row]) => row.broader[0].split(/[;|\n]/).some((one) => thesaurus.byId.has(one.trim())));
  const find = (text: string, row: Row, child?: Concept): Concept | undefined => {
    const namesakes = thesaurus.byName.get(keywordKey(tidy([text], row)[0] ?? "")) ?? [];
    const others = namesakes.length > 1 ? namesakes.filter((one) => one !== child) : namesakes;
    if (thesaurus.byId.has(text) || others.length < 2) return thesaurus.byId.get(text) ?? others[0];
    throw refuse(file, row.line, `names "${text}", and several terms are called that`, "give its id instead");
  };
  for (const [row, concept] of placed) {
    // With both an id and a name for the broader term, the id says more.
    const cells = row.broader.some((cell) => thesaurus.byId.has(cell))
      ? row.broader.filter((cell) => !thesaurus.byName.has(keywordKey(cell)) || thesaurus.byId.has(cell))
      : row.broader;
    for (const text of cells.flatMap((cell) => (find(cell, row, concept) ? cell : tidy(cell.split(/[;|\n]/), row)))) {
      const parent = find(text, row, concept);
      if (!parent && /^(0|-|null|none)$/i.test(text)) continue;
      if (!parent && (usesIds || (/^\d+$/.test(text) && thesaurus.byId.size > 0))) {
        throw refuse(file, row.line, `has the broader term "${text}", which no row defines`, "add its row");
      }
      concept.broader.add(parent ?? thesaurus.at(tidyPath(text.split(" > "), row)));
    }
  }
  for (const row of rows.filter(isLeadIn)) {
    const preferred = find(row.preferred[0], row) ?? thesaurus.at(tidy([row.preferred[0]], row), row.id[0]);
    preferred.synonyms.push(...tidy([row.term[0]], row));
  }
  return termsOf(file, thesaurus.all);
}
