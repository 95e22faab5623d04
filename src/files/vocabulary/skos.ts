import { Readable, type Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { type Quad, StreamParser } from "n3";
import { RdfXmlParser } from "rdfxml-streaming-parser";
import { KithError, reasonOf } from "../../errors.ts";
import { readText } from "../text.ts";
import { checkDepth } from "../xml.ts";
import { type Concept, newConcept, termsOf } from "./concepts.ts";
import { addSynonyms, tidyNames, type VocabularyTerm } from "./term.ts";

const SKOS = "http://www.w3.org/2004/02/skos/core#";
const SKOS_XL = "http://www.w3.org/2008/05/skos-xl#";
const PROPERTIES = new Map([
  ["http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "type"],
  [`${SKOS}prefLabel`, "preferred"],
  [`${SKOS}altLabel`, "other"],
  [`${SKOS}hiddenLabel`, "other"],
  [`${SKOS_XL}prefLabel`, "preferred"],
  [`${SKOS_XL}altLabel`, "other"],
  [`${SKOS_XL}hiddenLabel`, "other"],
  [`${SKOS_XL}literalForm`, "form"],
  [`${SKOS}broader`, "broader"],
  [`${SKOS}narrower`, "narrower"],
  [`${SKOS}notation`, "notation"],
  ["http://www.w3.org/2002/07/owl#deprecated", "deprecated"],
  ["http://purl.org/dc/terms/isReplacedBy", "replacement"],
] as const);
type Property = typeof PROPERTIES extends Map<string, infer Name> ? Name : never;

/** A literal has a language, which may be empty; a link to another resource has none. */
type Value = { value: string; language?: string };
type Resource = Partial<Record<Property, Value[]>>;

/** Stands in where a file has relative ids and no base, so that the ids don't depend on where the file is. */
const NO_BASE = "file:///vocabulary/";

/** The parser doesn't look at how a document ends, and would take a download that was cut short. */
class WholeRdfXmlParser extends RdfXmlParser {
  override _flush(done: (error?: Error) => void): void {
    (this as unknown as { saxParser: { close(): void } }).saxParser.close();
    done();
  }

  protected override onTag(tag: Parameters<RdfXmlParser["onTag"]>[0]): void {
    checkDepth((this as unknown as { activeTagStack: unknown[] }).activeTagStack.length);
    super.onTag(tag);
  }
}

async function readResources(file: string, syntax: "RDF/XML" | "Turtle"): Promise<Map<string, Resource>> {
  const parser =
    syntax === "Turtle"
      ? new StreamParser({ baseIRI: NO_BASE })
      : new WholeRdfXmlParser({ baseIRI: NO_BASE, validateUri: false, trackPosition: true });
  const resources = new Map<string, Resource>();
  const keyOf = ({ termType, value }: Quad["object"]) => (termType === "BlankNode" ? `_:${value}` : value);
  try {
    await pipeline(Readable.from(readText(file)), parser as Transform, async (quads) => {
      for await (const { subject, predicate, object } of quads as AsyncIterable<Quad>) {
        const property = (PROPERTIES as Map<string, Property>).get(predicate.value);
        if (!property) continue;
        const resource = resources.get(keyOf(subject)) ?? {};
        resources.set(keyOf(subject), resource);
        resource[property] ??= [];
        resource[property].push({
          value: keyOf(object),
          language: object.termType === "Literal" ? object.language.toLowerCase() : undefined,
        });
      }
    });
  } catch (cause) {
    if (cause instanceof KithError) throw cause;
    const problem = `${file} isn't valid ${syntax} (${reasonOf(cause).replace(/\.$/, "").slice(0, 200)})`;
    throw new KithError("bad-input", problem, "export it again", { cause });
  }
  return resources;
}

/** The language of the most preferred labels, or English among equals. */
function mainLanguage(labels: Value[]): string {
  const counts = new Map([["en", 0]]);
  for (const { language = "" } of labels) {
    const main = language.split("-")[0];
    counts.set(main, (counts.get(main) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0][0];
}

/** Reads SKOS or SKOS-XL. A concept's name is its preferred label in one language, and its other labels are synonyms. */
export async function readSkos(
  file: string,
  syntax: "RDF/XML" | "Turtle",
  language?: string,
): Promise<VocabularyTerm[]> {
  const resources = await readResources(file, syntax);
  const labels = (values: Value[] = []) =>
    values.flatMap((one) => (one.language === undefined ? (resources.get(one.value)?.form ?? []) : one));
  const isConcept = ({ type = [], preferred }: Resource) =>
    preferred && !type.some(({ value }) => /#(ConceptScheme|(Ordered)?Collection|Ontology)$/.test(value));
  const entries = [...resources].filter(([, resource]) => isConcept(resource));
  const preferred = entries.flatMap(([, resource]) => labels(resource.preferred));
  const wanted = language?.toLowerCase() ?? mainLanguage(preferred);
  const rank = ({ language = "" }: Value) =>
    language === wanted ? 4 : language.startsWith(`${wanted}-`) ? 3 : language === "" ? 2 : Number(language === "en");
  if (language && preferred.length > 0 && !preferred.some((label) => rank(label) > 2)) {
    const problem = `${file} has no preferred label in the language "${language}"`;
    throw new KithError("bad-input", problem, `most are in "${mainLanguage(preferred)}"`);
  }
  const namesOf = (key: string, resource: Resource) => {
    const all = [...labels(resource.preferred).sort((a, b) => rank(b) - rank(a)), ...labels(resource.other)];
    return tidyNames(
      all.map(({ value }) => value),
      `${key} in ${file}`,
    );
  };

  const concepts = new Map<string, Concept>();
  for (const [key, resource] of entries) {
    const [name, ...synonyms] = namesOf(key, resource);
    if (!name || resource.deprecated?.some(({ value }) => value === "true" || value === "1")) continue;
    const id = key.startsWith("_:") ? resource.notation?.[0].value : key.replace(NO_BASE, "");
    concepts.set(key, { ...newConcept(name, id), synonyms });
  }
  // Links to concepts of other thesauri lead nowhere, and are left out.
  const linked = (values: Value[] = []) => values.flatMap(({ value }) => concepts.get(value) ?? []);
  for (const [key, resource] of entries) {
    const concept = concepts.get(key);
    if (concept) {
      for (const parent of linked(resource.broader)) concept.broader.add(parent);
      for (const child of linked(resource.narrower)) child.broader.add(concept);
    } else for (const heir of linked(resource.replacement)) addSynonyms(heir, namesOf(key, resource));
  }
  if (concepts.size === 0) {
    throw new KithError("bad-input", `${file} has no SKOS concept with a prefLabel`, "export the thesaurus as SKOS");
  }
  return termsOf(file, [...concepts.values()]);
}
