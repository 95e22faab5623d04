import { basename } from "node:path";
import type { Catalog } from "../../catalog/catalog.ts";
import { TermFinder } from "../../catalog/terms.ts";
import { KithError } from "../../errors.ts";
import { tidyKeywords } from "../../files/description.ts";
import { hasPictureName } from "../../files/formats/format.ts";
import { readTable, type TableOptions, type TableProblem, type TableRow } from "../../files/tables/read-table.ts";
import { walk } from "../../files/walk.ts";
import type { OnProgress } from "../../progress.ts";
import { numbersOf, RecordMatcher, recordKey } from "./match-record.ts";
import { EXACT, matchRow } from "./match-row.ts";
import { CHUNK, Staging } from "./staging.ts";

export interface Table {
  path: string;
  options: TableOptions;
}

/** Refuses a table that can't be read, or whose rows name neither files nor the object of any picture in `folders`. */
export async function checkTable(catalog: Catalog, { path, options }: Table, folders: string[]): Promise<void> {
  const keys = new Set<string>();
  let example: string | undefined;
  for await (const row of readTable(path, options)) {
    if ("reason" in row) continue;
    // Imported vectors may stand for files of any name.
    if (
      hasPictureName(row.file) ||
      catalog.value("SELECT 1 FROM files WHERE state = 'imported' AND key = lower(?)", basename(row.file))
    )
      return;
    keys.add(recordKey(row.file));
    example ??= row.file;
  }
  const matches = (folder: string, name: string) =>
    numbersOf(folder, name).some(({ spelling }) => keys.has(recordKey(spelling)));
  for (const folder of catalog.all<{ id: number; path: string }>("SELECT id, path FROM folders")) {
    const names = catalog.column<string>("SELECT name FROM files WHERE folder = ?", folder.id);
    if (names.some((name) => matches(folder.path, name))) return;
  }
  for (const root of folders) {
    for await (const { folder, pictures } of walk(root)) {
      if (pictures.some((picture) => matches(folder, basename(picture.path)))) return;
    }
  }
  const problem = `${path} has no usable file column: no picture's name starts with "${example}", or with any other row's`;
  throw new KithError("bad-input", problem, "choose the column with --column file=NAME or record=NAME");
}

/** Matches a table's rows to files, and its keywords to the vocabulary's terms. */
export async function stageTable(
  catalog: Catalog,
  table: Table & { id: number },
  roots: string[],
  onProgress: OnProgress,
): Promise<Staging> {
  const staging = new Staging(catalog, table);
  const { options } = table;
  let namesAreRelative = Boolean(options.filesSuffice) || /^metadata\./i.test(basename(table.path));
  for await (const row of namesAreRelative ? [] : rowsInTerms(catalog, table)) {
    if ("reason" in row) continue;
    namesAreRelative = /^[^/:]+\//.test(row.file);
    if (namesAreRelative || row.file === row.record) break;
  }

  let records: RecordMatcher | undefined;
  const stage = (row: TableRow) => {
    const linked = staging.linked(row.file);
    if (hasPictureName(row.file) || options.filesSuffice || row.file !== row.record) {
      const stays = linked.length > 0 && (hasPictureName(row.file) || options.filesSuffice);
      const match = stays
        ? { files: linked, fit: EXACT }
        : matchRow(catalog, row.file, { table: table.path, roots, namesAreRelative });
      if ("files" in match)
        return staging.add(
          row,
          match.files.map((file) => ({ file, fit: match.fit })),
        );
      if (hasPictureName(row.file)) return staging.skip(row.line, match.reason);
    }
    staging.openEnded = true;
    records ??= new RecordMatcher(catalog);
    const found = records.match(row.file);
    // A file that was renamed stays with its object, unless its new name is another's.
    const renamed = linked.filter((id) => !found.some(({ file }) => file === id)).map((file) => ({ file, fit: 0 }));
    if (found.length + renamed.length === 0)
      staging.skip(row.line, `No picture's name or folder has the number "${row.file}"`);
    staging.add({ record: row.file, ...row }, [...found, ...renamed]);
  };

  let done = 0;
  const rows: TableRow[] = [];
  const flush = () => catalog.read(() => rows.splice(0).forEach(stage));
  for await (const row of rowsInTerms(catalog, table)) {
    if ("reason" in row) {
      staging.whole = false;
      staging.skip(row.line, row.reason);
    } else if (rows.push(row) === CHUNK) flush();
    if (++done % CHUNK === 0) onProgress({ stage: `Reading ${basename(table.path)}`, done, unit: "rows" });
  }
  flush();
  return staging;
}

/** A table's rows, with their keywords in the vocabulary's preferred terms. */
export async function* rowsInTerms(
  catalog: Catalog,
  { path, options }: Table,
): AsyncGenerator<TableRow | TableProblem> {
  const terms = new TermFinder(catalog);
  for await (const row of readTable(path, { ...options, isTerm: (text) => terms.meant([text]).length > 0 })) {
    if (!terms.isEmpty && !("reason" in row)) row.description.keywords = inPreferredTerms(terms, row);
    yield row;
  }
}

/** A keyword that the vocabulary doesn't settle stays as written, and so does one that a decision is about. */
function inPreferredTerms(terms: TermFinder, { description, verdicts = [] }: TableRow) {
  const decided = new Set(verdicts.map(({ path }) => String(path)));
  return tidyKeywords(
    description.keywords.flatMap((path) => {
      const preferred = decided.has(String(path)) ? [] : terms.preferred(path);
      return preferred.length > 0 ? preferred : [path];
    }),
  );
}
