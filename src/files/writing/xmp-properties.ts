import type { SaxesTagNS } from "saxes";
import { xmlParser } from "../xml.ts";

// Finds where an XMP packet's properties stand in its text, so that one can change while every other byte stays.

export const RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";

/** An element or an attribute, which then counts as a child of its element. */
export interface Element {
  local: string;
  text: string;
  children: Element[];
}

export interface Property {
  uri: string;
  local: string;
  /** As written, with its prefix. */
  name: string;
  start: number;
  end: number;
  /** For an element, its own namespace declarations as written. An attribute has none. */
  declarations?: string;
  /** Bag, Seq or Alt; absent for a simple value. */
  container?: string;
  /** Each item's value, and its XML as written. A simple value is one item without XML. */
  items: { value: string; language?: string; xml?: string }[];
  /** All that is inside it, where that was asked for. */
  tree?: Element;
}

export interface Packet {
  properties: Property[];
  /** rdf:RDF's name as written, and the span of its end tag, or of the "/>" that ends it. */
  rdf: { name: string; start: number; end: number };
  /** What every description in the packet must be about. */
  about: string;
}

export function escaped(text: string): string {
  return text.replace(
    /[&<>"\r]/g,
    (sign) => `&${{ "&": "amp", "<": "lt", ">": "gt", '"': "quot", "\r": "#13" }[sign]};`,
  );
}

/** Blanks what XML forbids and real packets hold, without moving anything: control characters, and a stale tail. */
function masked(text: string): string {
  const end = text.indexOf("<?xpacket end");
  return (end < 0 ? text : text.slice(0, end)).replace(
    /[^\t\n\r -\ufffd]|^[\s\ufeff]*<\?xml\s[^>]*>|&#(?:x0*(?:1[\da-f]|[0-8bcef])|0*(?:[0-8]|1[124-9]|2\d|3[01]));/gi,
    (found) => " ".repeat(found.length),
  );
}

/** XML's white space is these four alone; the others of Unicode can be part of a name. */
const ATTRIBUTE = /(?<![ \t\r\n])[ \t\r\n]+([^ \t\r\n=]+)[ \t\r\n]*=[ \t\r\n]*(?:"[^"]*"|'[^']*')/g;

function attributesIn(text: string, start: number, end: number, tag: SaxesTagNS): Property[] {
  return [...text.slice(start, end).matchAll(ATTRIBUTE)].flatMap((found) => {
    const { uri, local, name, value } = tag.attributes[found[1]];
    if (uri === RDF || uri === "" || name.startsWith("xml")) return [];
    const from = start + found.index;
    return { uri, local, name, start: from, end: from + found[0].length, items: [{ value }] };
  });
}

function elementOf({ local, attributes }: SaxesTagNS): Element {
  const children = Object.values(attributes).map(({ local, value }) => ({ local, text: value, children: [] }));
  return { local, text: "", children };
}

/** Throws where the text isn't well-formed XML with RDF in it. Properties of the namespace `whole` get their `tree`. */
export function findProperties(packet: string, whole: string): Packet {
  const text = masked(packet);
  const tagStart = () => text.lastIndexOf("<", parser.position - 1);
  const properties: Property[] = [];
  let rdf: Packet["rdf"] | undefined;
  let about = "";
  let property: Property;
  // Depth below rdf:RDF: 1 is a description, 2 a property, 3 a list and 4 an item.
  let [depth, itemStart, value] = [-1, 0, ""];
  const branch: Element[] = [];
  const addText = (piece: string) => {
    value += piece;
    if (branch.length > 0) branch[branch.length - 1].text += piece;
  };
  const open = (tag: SaxesTagNS) => {
    if (depth < 0 && (tag.uri !== RDF || tag.local !== "RDF")) return;
    if (++depth <= 4) value = "";
    if (depth === 1) {
      about ||= Object.values(tag.attributes).find(({ local }) => local === "about")?.value ?? "";
      for (const attribute of attributesIn(text, tagStart(), parser.position, tag)) properties.push(attribute);
    } else if (depth === 2) {
      const own = Object.values(tag.attributes).filter(({ name }) => name.startsWith("xmlns"));
      const declarations = own.map(({ name, value }) => ` ${name}="${escaped(value)}"`).join("");
      property = { uri: tag.uri, local: tag.local, name: tag.name, start: tagStart(), end: 0, declarations, items: [] };
      properties.push(property);
    } else if (depth === 3) property.container = tag.local;
    else if (depth === 4) itemStart = tagStart();
    if (branch.length > 0 || (depth === 2 && tag.uri === whole)) {
      const element = elementOf(tag);
      branch.at(-1)?.children.push(element);
      property.tree ??= element;
      branch.push(element);
    }
  };
  const close = (tag: SaxesTagNS) => {
    if (depth < 0) return;
    branch.pop();
    const end = parser.position;
    if (depth === 4)
      property.items.push({ value, language: tag.attributes["xml:lang"]?.value, xml: packet.slice(itemStart, end) });
    else if (depth === 2) {
      property.end = end;
      if (!property.container && value.trim()) property.items.push({ value });
    } else if (depth === 0) rdf = { name: tag.name, start: tag.isSelfClosing ? end - 2 : tagStart(), end };
    depth--;
  };
  const parser = xmlParser({ open, close, text: addText });
  parser.write(text).close();
  if (!rdf) throw new SyntaxError("it holds no XMP");
  return { properties, rdf, about };
}
