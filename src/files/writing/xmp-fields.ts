import { SaxesParser } from "saxes";
import { KithError } from "../../errors.ts";
import { type Field, type Fields, sameItems } from "./fields.ts";
import { appliedPaths, hierarchyXml, MWG_KEYWORDS, nested } from "./keyword-tree.ts";
import { escaped, findProperties, type Property, RDF } from "./xmp-properties.ts";

interface Form {
  uri: string;
  name: string;
  /** By default, Bag. The items of an Alt begin with their language and a line break. */
  container?: "Seq" | "Alt";
  /** For a field that packs its items into one text. */
  packed?: { split(text: string): string[]; join(items: string[]): string };
}

type XmpField = Exclude<Field, `${"iptc" | "windows" | "exif"}${string}`>;

const DUBLIN_CORE = "http://purl.org/dc/elements/1.1/";
const LIGHTROOM = "http://ns.adobe.com/lightroom/1.0/";
const MICROSOFT = "http://ns.microsoft.com/photo/1.0/";
const ACDSEE = "http://ns.acdsee.com/iptc/1.0/";

/** ACDSee keeps a tree as XML inside the text, and marks the categories that the picture has. */
const CATEGORIES: Form["packed"] = {
  split(text) {
    const [assigned, path]: string[][] = [[], []];
    const marks: boolean[] = [];
    const parser = new SaxesParser();
    parser.on("error", () => {});
    parser.on("opentag", ({ attributes }) => marks.push(attributes.Assigned === "1"));
    parser.on("text", (name) => {
      if (marks.length < 2 || !name.trim()) return;
      path.splice(marks.length - 2, Infinity, name);
      if (marks.at(-1)) assigned.push(path.join("|"));
    });
    parser.on("closetag", () => marks.pop());
    // digiKam leaves ampersands bare.
    parser.write(text.replace(/&(?!\w+;|#)/g, "&amp;")).close();
    return assigned;
  },
  join(items) {
    const categories = nested(
      items.map((item) => item.split("|")),
      (name, assigned, below) => `<Category Assigned="${Number(assigned)}">${name}${below}</Category>`,
    );
    return `<Categories>${categories}</Categories>`;
  },
};

const FORMS: Record<XmpField, Form> = {
  title: { uri: DUBLIN_CORE, name: "dc:title", container: "Alt" },
  caption: { uri: DUBLIN_CORE, name: "dc:description", container: "Alt" },
  subject: { uri: DUBLIN_CORE, name: "dc:subject" },
  pipePaths: { uri: LIGHTROOM, name: "lr:hierarchicalSubject" },
  slashPaths: { uri: "http://www.digikam.org/ns/1.0/", name: "digiKam:TagsList", container: "Seq" },
  automatic: { uri: "urn:kith:1.0", name: "kith:Automatic" },
  weighted: { uri: LIGHTROOM, name: "lr:weightedFlatSubject" },
  mwgKeywords: { uri: MWG_KEYWORDS, name: "mwg-kw:Keywords" },
  lastKeywordXmp: { uri: MICROSOFT, name: "MicrosoftPhoto:LastKeywordXMP" },
  lastKeywordIptc: { uri: MICROSOFT, name: "MicrosoftPhoto:LastKeywordIPTC" },
  catalogSets: { uri: "http://ns.iview-multimedia.com/mediapro/1.0/", name: "mediapro:CatalogSets" },
  expressionSets: { uri: "http://ns.microsoft.com/expressionmedia/1.0/", name: "expressionmedia:CatalogSets" },
  acdseeKeywords: { uri: ACDSEE, name: "acdsee:keywords" },
  acdseeCategories: { uri: ACDSEE, name: "acdsee:categories", packed: CATEGORIES },
  pdfKeywords: {
    uri: "http://ns.adobe.com/pdf/1.3/",
    name: "pdf:Keywords",
    packed: {
      split: (text) => text.split(/[;,]/).flatMap((item) => item.trim() || []),
      join: (items) => items.join(", "),
    },
  },
};
const XMP_FIELDS = Object.keys(FORMS) as XmpField[];

/** Writers differ on whether a namespace ends with a slash. */
const identity = (uri: string, local: string) => `${uri.replace(/\/$/, "")} ${local}`;
const BY_IDENTITY = new Map(
  XMP_FIELDS.map((field) => [identity(FORMS[field].uri, FORMS[field].name.split(":")[1]), field]),
);
const fieldOf = ({ uri, local }: Property) => BY_IDENTITY.get(identity(uri, local));

export const EMPTY_PACKET = `<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="${RDF}">
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>`;

function itemIn({ container }: Form, { value, language = "x-default" }: Property["items"][number]): string {
  return container === "Alt" ? `${language}\n${value}` : value;
}

function itemXml({ container }: Form, item: string): string {
  if (container !== "Alt") return `<rdf:li>${escaped(item)}</rdf:li>`;
  const cut = item.indexOf("\n");
  return `<rdf:li xml:lang="${escaped(item.slice(0, cut))}">${escaped(item.slice(cut + 1))}</rdf:li>`;
}

function fieldsIn(properties: Property[]): Fields {
  const fields: Fields = {};
  for (const property of properties) {
    const field = fieldOf(property);
    if (!field) continue;
    const values = property.tree
      ? appliedPaths(property.tree)
      : property.items.flatMap((item) => FORMS[field].packed?.split(item.value) ?? itemIn(FORMS[field], item));
    fields[field] ??= [];
    for (const value of values) fields[field].push(value);
  }
  return fields;
}

export function readXmpFields(packet: string): Fields {
  return fieldsIn(findProperties(packet, MWG_KEYWORDS).properties);
}

export function hasOtherProperties(packet: string): boolean {
  return !findProperties(packet, MWG_KEYWORDS).properties.every(fieldOf);
}

/** A property's XML, whose first line is already indented. Items that it had keep theirs, qualifiers and all. */
function element(form: Form, items: string[], old: Property[], opening: string, newLine: string): string {
  const close = `</${opening.split(" ")[0]}>`;
  if (form.packed) return `<${opening}>${escaped(form.packed.join(items))}${close}`;
  if (form.uri === MWG_KEYWORDS) {
    const prefix = /^[^ :]+:/.exec(opening)?.[0] ?? "";
    return `<${opening} rdf:parseType="Resource">${hierarchyXml(items, prefix)}${close}`;
  }
  const written = new Map(old.flatMap((property) => property.items.map((item) => [itemIn(form, item), item.xml])));
  const list = `rdf:${(form.container === "Alt" ? "Alt" : old[0]?.container) ?? form.container ?? "Bag"}`;
  const lines = items.map((item) => `  ${written.get(item) ?? itemXml(form, item)}`);
  return [`<${opening}>`, ` <${list}>`, ...lines, ` </${list}>`, close].join(newLine);
}

/** The packet with these fields. Only those that differ are rewritten; the rest stays byte for byte. */
export function withXmpFields(packet: string, wanted: Fields): string {
  const { properties, rdf, about } = findProperties(packet, MWG_KEYWORDS);
  const fields = fieldsIn(properties);
  const lineEnd = packet.includes("\r\n") ? "\r\n" : "\n";
  const ownRdf = rdf.name === "rdf:RDF" ? "" : ` xmlns:rdf="${RDF}"`;
  const splices: [start: number, end: number, text: string][] = [];
  const namespaces = new Set<string>();
  const fresh: string[] = [];

  for (const field of XMP_FIELDS.filter((field) => !sameItems(fields[field], wanted[field]))) {
    const [form, items] = [FORMS[field], wanted[field]];
    const old = properties.filter((property) => fieldOf(property) === field);
    const home = items && old.find(({ declarations }) => declarations !== undefined);
    for (const { start, end } of old.filter((property) => property !== home)) splices.push([start, end, ""]);
    if (items && home) {
      const indent = /[ \t]*$/.exec(packet.slice(Math.max(0, home.start - 80), home.start))?.[0] ?? "";
      const opening = `${home.name}${home.declarations}${home.declarations?.includes("xmlns:rdf=") ? "" : ownRdf}`;
      splices.push([home.start, home.end, element(form, items, old, opening, lineEnd + indent)]);
    } else if (items) {
      namespaces.add(`${lineEnd}   xmlns:${form.name.split(":")[0]}="${form.uri}"`);
      fresh.push(`  ${element(form, items, [], form.name, `${lineEnd}  `)}`);
    }
  }
  if (fresh.length > 0) {
    const opening = ` <rdf:Description rdf:about="${escaped(about)}"${ownRdf}${[...namespaces].join("")}>`;
    const description = [opening, ...fresh, " </rdf:Description>", `</${rdf.name}>`].join(lineEnd);
    splices.push([rdf.start, rdf.end, (packet[rdf.start] === "/" ? ">" : "") + description]);
  }
  let [result, copied] = ["", 0];
  for (const [start, end, piece] of splices.sort(([a], [b]) => a - b)) {
    [result, copied] = [result + packet.slice(copied, start) + piece, end];
  }
  result += packet.slice(copied);

  const now = findProperties(result, MWG_KEYWORDS).properties;
  const others = (text: string, all: Property[]) =>
    all.flatMap((one) => (fieldOf(one) ? [] : text.slice(one.start, one.end)));
  const written = fieldsIn(now);
  // A tree keeps each branch together.
  const items = (field: XmpField, { [field]: held }: Fields) =>
    field === "mwgKeywords" ? held && [...new Set(held)].sort() : held;
  const isAsWanted = (field: XmpField) => FORMS[field].packed || sameItems(items(field, written), items(field, wanted));
  if (!sameItems(others(packet, properties), others(result, now)) || !XMP_FIELDS.every(isAsWanted)) {
    throw new KithError("bad-input", "Its XMP has a form in which the keywords can't be changed alone");
  }
  return result;
}
