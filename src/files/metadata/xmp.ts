import type { SaxesTagNS } from "saxes";
import type { KeywordPath } from "../description.ts";
import { xmlParser } from "../xml.ts";

const RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const MOST_SLASHES = 8;
const MOST_LANGUAGES = 1_000;
/** By namespace and name, since prefixes vary from writer to writer. */
const FIELDS = new Map([
  ["http://purl.org/dc/elements/1.1/subject", "subject"],
  ["http://purl.org/dc/elements/1.1/description", "caption"],
  ["http://purl.org/dc/elements/1.1/title", "title"],
  ["http://ns.adobe.com/lightroom/1.0/hierarchicalSubject", "pipePaths"],
  ["http://www.digikam.org/ns/1.0/TagsList", "slashPaths"],
  ["http://ns.adobe.com/exif/1.0/DateTimeOriginal", "taken"],
  ["http://ns.adobe.com/photoshop/1.0/DateCreated", "created"],
  ["urn:kith:1.0Automatic", "automatic"],
] as const);
type Field = typeof FIELDS extends Map<string, infer Name> ? Name : never;

/** The items of each field that is present, with the default language first. */
export type Xmp = Partial<Record<Field, string[]>>;

/** Throws where the text isn't well-formed XML with RDF in it. */
export function parseXmp(packet: string): Xmp {
  const xmp: Xmp = {};
  const itemsOf = (name: { uri: string; local: string }) => {
    const field = (FIELDS as Map<string, Field>).get(name.uri + name.local);
    if (field) xmp[field] ??= [];
    return field && xmp[field];
  };
  // Depth below rdf:RDF: 1 is a description, 2 a property, 3 a list and 4 an item. The same names
  // deeper down belong to something else, such as a picture placed in a Photoshop document.
  let depth = -1;
  let foundRdf = false;
  let items: string[] | undefined;
  let text = "";
  const addText = (piece: string) => {
    if (items) text += piece;
  };
  const open = (tag: SaxesTagNS) => {
    if (depth < 0 && (tag.uri !== RDF || tag.local !== "RDF")) return;
    foundRdf = true;
    depth++;
    if (depth === 1) for (const attribute of Object.values(tag.attributes)) itemsOf(attribute)?.push(attribute.value);
    else if (depth === 2) items = itemsOf(tag);
    if (depth <= 4) text = "";
  };
  const close = (tag: SaxesTagNS) => {
    if (depth < 0) return;
    if (depth === 2 || depth === 4) {
      const goesFirst = tag.attributes["xml:lang"]?.value === "x-default" && Number(items?.length) < MOST_LANGUAGES;
      if (text.trim()) items?.[goesFirst ? "unshift" : "push"](text);
      text = "";
    }
    if (depth-- === 2) items = undefined;
  };
  xmlParser({ open, close, text: addText }).write(withoutControls(packet).trim()).close();
  if (!foundRdf) throw new SyntaxError("it holds no XMP");
  return xmp;
}

/** XML forbids control characters, but cameras pad with them and editors copy them from EXIF. */
function withoutControls(packet: string): string {
  return packet.replace(/[^\t\n\r -\ufffd]|&#(?:x0*1?[\da-f]|0*(?:[12]?\d|3[01]));/gi, (found) =>
    /^&#(x0*[9ad]|0*(9|10|13));$/i.test(found) ? found : " ",
  );
}

/** The flat keywords, then the paths of both hierarchical fields. */
export function xmpKeywords({ subject = [], pipePaths = [], slashPaths = [] }: Xmp): KeywordPath[] {
  const paths = pipePaths.map((path) => path.split("|"));
  // digiKam's field can't tell the slash in AC/DC from one between levels, but the other fields can.
  const spelledWithPipes = new Set(paths.map((path) => path.join("/")));
  const leaves = new Set([...subject, ...paths.flat()]);
  const others = slashPaths.filter((path) => !spelledWithPipes.has(path));
  return [...subject.map((name) => [name]), ...paths, ...others.map((path) => splitAtSlashes(path, leaves))];
}

function splitAtSlashes(path: string, leaves: Set<string>): KeywordPath {
  const levels = path.split("/");
  const leaf = levels.findIndex(
    (_, from) => levels.length - from <= MOST_SLASHES && leaves.has(levels.slice(from).join("/")),
  );
  return leaf < 0 ? levels : [...levels.slice(0, leaf), levels.slice(leaf).join("/")];
}
