import { existsSync } from "node:fs";
import { basename } from "node:path";
import { Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import type { Catalog } from "../../../catalog/catalog.ts";
import { type CatalogFile, filesOf, sourcesOf } from "../../../catalog/files.ts";
import { type NamedKeyword, named } from "../../../catalog/keywords.ts";
import { nameKey } from "../../../catalog/paths.ts";
import { describePicture } from "../../../catalog/refresh.ts";
import type { Skipped } from "../../../catalog/roots.ts";
import { KithError } from "../../../errors.ts";
import { csvLine } from "../../../files/tables/write-cells.ts";
import { AGENCY_NAMES, type Agency } from "../../../stock/categories.ts";
import type { Privacy } from "../../../stock/privacy.ts";
import { RULES, rowFor } from "../../../stock/rows.ts";
import type { Context } from "../../context.ts";
import { categoriesOf } from "../../describing/categories.ts";
import { Categoriser } from "../../describing/categoriser.ts";
import { withVectors } from "../../describing/vectors.ts";
import type { JobControls } from "../../job.ts";
import { save } from "../save.ts";
import { checkPartIsFree, partPath, splitIntoParts } from "./parts.ts";
import { StockWords } from "./words.ts";

export interface StockReport {
  /** Rows that are in the export, but that the agency would refuse until they are completed. */
  incomplete: Skipped[];
  /** Where a row differs from the catalog, and what else to know before uploading. */
  notes: Skipped[];
  /** The keywords that were left out, and from how many pictures. `heading` is the imported one that makes it private. */
  private: (NamedKeyword & { pictures: number; heading?: string[] })[];
  /** How many rows have a category that Kith chose. */
  suggestedCategories: number;
  /** The files that were written: more than one where the agency limits their size. */
  parts: string[];
}

/** The files that can have a row. An agency matches rows to uploads by name alone. */
function uploads(files: CatalogFile[], skipped: Skipped[]): CatalogFile[] {
  const developed = new Set(files.flatMap(({ raw, picture }) => (raw ? [] : picture)));
  const byName = new Map<string, CatalogFile[]>();
  for (const file of files) {
    const name = nameKey(basename(file.path));
    if (!file.raw) byName.get(name)?.push(file) ?? byName.set(name, [file]);
    else if (!developed.has(file.picture)) {
      skipped.push({ file: file.path, reason: "Agencies take no RAW files; export the JPEG that you upload" });
    }
  }
  return [...byName.values()].flatMap((namesakes) => {
    if (namesakes.every(({ picture }) => picture === namesakes[0].picture)) return namesakes[0];
    for (const { path, picture } of namesakes) {
      const other = namesakes.find((one) => one.picture !== picture)?.path;
      skipped.push({
        file: path,
        reason: `Another picture has the same name (${other}); rename one, or export them apart`,
      });
    }
    return [];
  });
}

/** Agencies read the metadata inside an upload, which no CSV file can hold back. */
function privateInside(file: CatalogFile, privacy: Privacy): string | undefined {
  const { keywords = [], captions = [], title = "" } = sourcesOf(file).embedded ?? {};
  const name = [...keywords.flat(), ...captions, title].map((text) => privacy.mentionIn(text)).find(Boolean);
  return name && `The file itself holds the private keyword "${name}"; upload a copy without metadata`;
}

interface Request extends JobControls {
  agency: Agency;
  files: CatalogFile[];
  out?: string;
  to?: Writable;
}

async function gatherRows(context: Context, catalog: Catalog, { agency, files, ...controls }: Request) {
  const skipped: Skipped[] = [];
  const report: StockReport = { incomplete: [], notes: [], private: [], suggestedCategories: 0, parts: [] };
  const lines: string[] = [];
  const words = new StockWords(catalog);
  const categoriser = new Categoriser(context, agency, controls.onProgress);
  for (const batch of withVectors(context, uploads(files, skipped), controls)) {
    const pictures = batch.map(({ file }) => file.picture);
    await words.prepare(pictures, context.texts, controls.onProgress);
    const chosen = pictures.map((picture) => categoriesOf(catalog, picture)[agency]);
    const suggested = await categoriser.suggest(batch.filter((_, at) => !chosen[at]));
    for (const [at, { file, vector }] of batch.entries()) {
      const { title, captions } = describePicture(catalog, file.picture, filesOf(catalog, file.picture));
      const categories = chosen[at] ?? (suggested.shift() as string[]);
      const keywords = words.of(file.picture, vector);
      const submission = { name: basename(file.path), title, caption: captions[0], keywords, categories };
      const { cells, faults, notes } = rowFor(agency, submission, words.privacy);
      if (faults.length > 0) (cells ? report.incomplete : skipped).push({ file: file.path, reason: faults.join(". ") });
      if (!cells) continue;
      lines.push(csvLine(cells));
      if (!chosen[at]) report.suggestedCategories++;
      for (const reason of [...notes, privateInside(file, words.privacy)]) {
        if (reason) report.notes.push({ file: file.path, reason });
      }
    }
  }
  report.private = Array.from(words.withheld, ([keyword, pictures]) => {
    const heading = words.headingOver(keyword)?.path;
    return { ...named(keyword.path), pictures, ...(heading && { heading }) };
  });
  return { lines, skipped, report };
}

/** `catalog` is one unchanging view. Nothing is written until every row is known. */
export async function exportStock(context: Context, catalog: Catalog, request: Request) {
  const { agency, out, to } = request;
  const { lines, skipped, report } = await gatherRows(context, catalog, request);
  const header = csvLine(RULES[agency].header);
  const parts = splitIntoParts(header, lines, RULES[agency].file);
  const result = { files: lines.length, skipped, stock: report };
  if (!out) {
    if (parts.length > 1) {
      const problem = `${AGENCY_NAMES[agency]} takes these ${lines.length.toLocaleString("en")} rows only as ${parts.length} files`;
      throw new KithError("limit", problem, "name the first with --out, or export fewer pictures");
    }
    if (!to) return { ...result, text: parts[0].join("") };
    await pipeline(parts[0], to, { end: false });
    return result;
  }
  report.parts = parts.map((_, part) => partPath(out, part));
  for (const path of report.parts.slice(1)) await checkPartIsFree(path, header);
  for (const [part, path] of report.parts.entries()) await save(path, Readable.from(parts[part]));
  for (let part = parts.length; existsSync(partPath(out, part)); part++) {
    report.notes.push({ file: partPath(out, part), reason: "It is older, and no part of this export" });
  }
  return { ...result, out };
}
