import { type Element, escaped } from "./xmp-properties.ts";

// The Metadata Working Group's tree of keywords. Its items are the applied paths, with a line break between levels.

export const MWG_KEYWORDS = "http://www.metadataworkinggroup.com/schemas/keywords/";

/** RDF lets a structure's fields be attributes or elements, and lie on it or on a description inside it. */
function fieldOf(structure: Element, name: string): Element | undefined {
  const fields = structure.children.flatMap((child) => (child.local === "Description" ? child.children : child));
  return fields.find(({ local }) => local === name);
}

const itemsOf = (list?: Element) =>
  list?.children.flatMap(({ children }) => children.filter(({ local }) => local === "li")) ?? [];

export function appliedPaths(property: Element): string[] {
  const applied = (node: Element, above: string): string[] => {
    const path = above + (fieldOf(node, "Keyword")?.text.replace(/\s+/g, " ") ?? "");
    const children = itemsOf(fieldOf(node, "Children"));
    // Unless it says otherwise, a leaf is applied and an ancestor isn't.
    const mark = fieldOf(node, "Applied")?.text.trim().toLowerCase();
    const isApplied = mark ? mark === "true" : children.length === 0;
    return [...(isApplied ? [path] : []), ...children.flatMap((child) => applied(child, `${path}\n`))];
  };
  return itemsOf(fieldOf(property, "Hierarchy")).flatMap((node) => applied(node, ""));
}

/** Writes nested XML for paths. `node` gets a name, whether a path ends there, and the XML of what is below it. */
export function nested(paths: string[][], node: (name: string, applied: boolean, below: string) => string): string {
  const branches = new Map<string, string[][]>();
  for (const [name, ...rest] of paths) if (!branches.get(name)?.push(rest)) branches.set(name, [rest]);
  const write = ([name, rests]: [string, string[][]]) => {
    const children = rests.filter((rest) => rest.length > 0);
    return node(escaped(name), children.length < rests.length, nested(children, node));
  };
  return Array.from(branches, write).join("");
}

/** What goes inside the property, whose namespace has `prefix` (with its colon). */
export function hierarchyXml(items: string[], prefix: string): string {
  const tag = (name: string, inside: string) => `<${prefix}${name}>${inside}</${prefix}${name}>`;
  const bag = (name: string, nodes: string) => tag(name, `<rdf:Bag>${nodes}</rdf:Bag>`);
  const nodes = nested(
    items.map((item) => item.split("\n")),
    (name, applied, below) => {
      const fields = tag("Keyword", name) + tag("Applied", applied ? "True" : "False");
      return `<rdf:li rdf:parseType="Resource">${fields}${below && bag("Children", below)}</rdf:li>`;
    },
  );
  return bag("Hierarchy", nodes);
}
