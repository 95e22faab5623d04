import { KithError } from "../../errors.ts";
import { type KeywordPath, keywordKey, pathKey } from "../description.ts";
import { addSynonyms, distinctNames, LEVELS, type VocabularyTerm } from "./term.ts";

/** A thesaurus entry, which may stand under several others. */
export interface Concept extends Omit<VocabularyTerm, "path"> {
  name: string;
  broader: Set<Concept>;
}

/** Terms with two parents each double their paths at every level. */
const MOST_PATHS = 1_000_000;
const CYCLE_SHOWN = 10;

export const newConcept = (name: string, id?: string): Concept => ({
  name,
  synonyms: [],
  private: false,
  ...(id && { id }),
  broader: new Set(),
});

/** A term for each path of each concept, with parents before their children. */
export function termsOf(file: string, concepts: Concept[]): VocabularyTerm[] {
  const ordered = broaderFirst(file, concepts);
  const names = ownNames(concepts);
  const paths = new Map<Concept, KeywordPath[]>();
  const terms = new Map<string, VocabularyTerm>();
  for (const concept of ordered) {
    const { name: label, broader, ...facts } = concept;
    const name = names.get(concept) ?? label;
    const above = broader.size > 0 ? [...broader].flatMap((parent) => paths.get(parent) ?? []) : [[]];
    paths.set(
      concept,
      above.map((path) => [...path, name]),
    );
    for (const path of paths.get(concept) ?? []) {
      const twin = terms.get(pathKey(path));
      const synonyms = twin?.synonyms ?? [name];
      addSynonyms({ synonyms }, [label, ...facts.synonyms]);
      terms.set(pathKey(path), { path, ...facts, ...twin, synonyms, private: facts.private || Boolean(twin?.private) });
    }
  }
  return Array.from(terms.values(), (term) => ({ ...term, synonyms: distinctNames(term.synonyms).slice(1) }));
}

/** Also refuses a cycle, and a tree past the limits before any path is made. */
function broaderFirst(file: string, concepts: Concept[]): Concept[] {
  const sizes = new Map<Concept, { paths: number; depth: number }>();
  let allPaths = 0;
  const tooDeep = ({ name }: Concept) =>
    new KithError("limit", `In ${file}, "${name}" is over ${LEVELS} levels deep`, "check its broader terms");
  const measure = (concept: Concept, below: Concept[]): { paths: number; depth: number } => {
    const known = sizes.get(concept);
    if (known) return known;
    if (below.includes(concept)) {
      const cycle = [...below.slice(below.indexOf(concept)), concept].map(({ name }) => `"${name}"`);
      const shown = cycle.length > CYCLE_SHOWN ? [...cycle.slice(0, CYCLE_SHOWN), "…"] : cycle;
      const problem = `${file} has a cycle: ${shown.join(" is under ")}`;
      throw new KithError("bad-input", problem, "remove one of these broader terms");
    }
    if (below.length > 10 * LEVELS) throw tooDeep(below[0]);
    const above = Array.from(concept.broader, (parent) => measure(parent, [...below, concept]));
    const paths = above.reduce((sum, one) => sum + one.paths, 0) || 1;
    const depth = above.reduce((most, one) => Math.max(most, one.depth), 0) + 1;
    if (depth > LEVELS) throw tooDeep(concept);
    allPaths += paths;
    if (allPaths > MOST_PATHS) {
      const problem = `The terms of ${file} have over ${MOST_PATHS.toLocaleString("en")} paths`;
      throw new KithError("limit", problem, "load only the branches that the collection uses");
    }
    sizes.set(concept, { paths, depth });
    return { paths, depth };
  };
  for (const concept of concepts) measure(concept, []);
  return [...sizes.keys()];
}

/** Namesakes under one parent would become one keyword and lose an id, so each gets its id after its name. */
function ownNames(concepts: Concept[]): Map<Concept, string> {
  const names = new Map<Concept, string>();
  const children = new Map<Concept | undefined, Map<string, Concept>>();
  for (const concept of concepts.filter(({ id }) => id)) {
    for (const parent of concept.broader.size > 0 ? concept.broader : [undefined]) {
      const siblings = children.get(parent) ?? new Map<string, Concept>();
      const namesake = siblings.get(keywordKey(concept.name));
      children.set(parent, siblings.set(keywordKey(concept.name), concept));
      if (!namesake || namesake.id === concept.id) continue;
      for (const one of [namesake, concept]) names.set(one, `${one.name} (${one.id})`);
    }
  }
  return names;
}
