import { KithError } from "../../errors.ts";
import { listNames } from "../tables/columns.ts";
import { HEADER_LINES, isWorkbook, textHeaders, workbookHeaders } from "../tables/headers.ts";
import { readText } from "../text.ts";
import { hasOptions, readList } from "./list.ts";
import type { VocabularyTerm } from "./term.ts";
import { readTermTable, termHeader } from "./term-table.ts";

/** Reads a keyword list, a table of terms or SKOS. `language` chooses among SKOS's preferred labels. */
export async function readVocabulary(file: string, language?: string): Promise<VocabularyTerm[]> {
  const terms = await readAnyFormat(file, language);
  if (terms.length === 0)
    throw new KithError("bad-input", `${file} has no keywords`, "check that it is the right file");
  return terms;
}

async function readAnyFormat(file: string, language?: string): Promise<VocabularyTerm[]> {
  if (/\.(xls|ods|numbers|json|jsonl|jsonld|rtf|docx?|pdf|zip|gz|lrcat)$/i.test(file)) {
    const formats = "save it as .txt with one keyword a line, as CSV or .xlsx, or as SKOS in RDF/XML or Turtle";
    throw new KithError("bad-input", `${file} isn't a keyword list`, formats);
  }
  if (isWorkbook(file)) {
    const headers = await workbookHeaders(file);
    const header = termHeader(file, headers, 1);
    if (header) return readTermTable(file, header);
    const problem = `${file} has no column of terms, only ${listNames(headers[0]?.cells ?? [])}`;
    throw new KithError("bad-input", problem, 'name one "term"');
  }
  let start = "";
  for await (start of readText(file)) break;
  const isTurtle = /\.(ttl|nt|n3)$/i.test(file) || /^[ \t]*(@prefix|@base|PREFIX) [^<\n]*<.*>/m.test(start);
  if (isTurtle || /\.(rdf|xml|owl)$/i.test(file) || /^\s*<(\?xml|rdf:|!DOCTYPE)/.test(start)) {
    return (await import("./skos.ts")).readSkos(file, isTurtle ? "Turtle" : "RDF/XML", language);
  }
  const headers = textHeaders(file, start.split(/\r\n?|\n/, HEADER_LINES));
  const exported = headers.find(hasOptions);
  if (exported) return readList(file, exported);
  // Any line of a plain list could be "name" or "subject", so there it takes a second known column to make a header.
  const header = termHeader(
    file,
    headers.filter(({ cells }) => cells.length > 1),
    /\.[ct]sv$/i.test(file) ? 1 : 2,
  );
  return header ? readTermTable(file, header) : readList(file);
}
