// Small, well-formed files of every kind that Kith parses, with as many of their features as fit.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { packageFile } from "../../src/package-file.ts";
import { writeNpy } from "../npy.ts";
import { bitmap, exiftool, quarters, RAW_FORMATS, rawFile, xmpPacket } from "../pictures.ts";

const texts = (...all: string[]) => all.map((text) => Buffer.from(text));
const fixture = (name: string) => readFileSync(packageFile(`test/fixtures/${name}`));

export async function jpegs(): Promise<Buffer[]> {
  const options = [{}, { progressive: true }, { chromaSubsampling: "4:4:4" }];
  return [
    ...(await Promise.all(options.map((one) => quarters().jpeg(one).toBuffer()))),
    await quarters().toColourspace("b-w").jpeg().toBuffer(),
    ...["plain", "restarts", "restarts-progressive"].map((kind) => fixture(`quarters-422-${kind}.jpg`)),
  ];
}

export async function pictures(folder: string): Promise<Buffer[]> {
  const small = () => quarters(16, 12);
  const tagged = {
    jpg: await small().withIccProfile("p3").jpeg().toBuffer(),
    png: await small().ensureAlpha().withIccProfile("p3").png().toBuffer(),
    webp: await small().webp().toBuffer(),
    gif: await small().gif().toBuffer(),
    tif: await small().tiff({ compression: "lzw" }).toBuffer(),
    avif: await small().avif({ effort: 0 }).toBuffer(),
    heic: fixture("quarters.heic"),
  };
  const files = Object.entries(tagged).map(([type, bytes]) => {
    writeFileSync(join(folder, `seed.${type}`), bytes);
    return join(folder, `seed.${type}`);
  });
  const tags = ["-XMP:Subject=heron", "-HierarchicalSubject=Birds|heron", "-IPTC:Keywords=heron", "-IPTCDigest=new"];
  const exif = ["-EXIF:Orientation#=6", "-XPKeywords=a;b", "-EXIF:DateTimeOriginal=2024:05:06 07:08:09"];
  await exiftool("-api", "Compact=NoPadding", ...tags, ...exif, ...files);
  const preview = await small().jpeg().toBuffer();
  return [
    ...files.map((file) => readFileSync(file)),
    await small().tiff({ bigtiff: true, tile: true, tileWidth: 16, tileHeight: 16 }).toBuffer(),
    await bitmap(8, 4),
    ...texts(
      '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="6" viewBox="0 0 9 6"><path d="M1 1h5v4z"/></svg>',
    ),
    ...(await Promise.all(RAW_FORMATS.map((format) => rawFile(format, preview, 6, 16)))),
  ];
}

export function sidecars(): Buffer[] {
  const plain = xmpPacket({
    "dc:subject": ["Birds", "heron", "AC/DC"],
    "lr:hierarchicalSubject": ["Birds|heron"],
    "digiKam:TagsList": ["Birds/heron", "AC/DC"],
    "kith:Automatic": ["AC/DC"],
  });
  const more = `<dc:title><rdf:Alt><rdf:li xml:lang="de">Reiher</rdf:li><rdf:li xml:lang="x-default">A <![CDATA[heron]]></rdf:li></rdf:Alt></dc:title>
    </rdf:Description><rdf:Description xmlns:a="http://ns.acdsee.com/iptc/1.0/" xmlns:pdf="http://ns.adobe.com/pdf/1.3/" pdf:Keywords='heron; x'
    a:categories="&lt;Categories>&lt;Category Assigned=&quot;1&quot;>heron&lt;/Category>&lt;/Categories>">
    <Keywords xmlns="http://www.metadataworkinggroup.com/schemas/keywords/" rdf:parseType="Resource"><Hierarchy><rdf:Bag>
    <rdf:li rdf:parseType="Resource"><Keyword>heron</Keyword></rdf:li></rdf:Bag></Hierarchy></Keywords></rdf:Description>`;
  const rich = `<?xpacket begin=""?>${plain.replace("</rdf:Description>", more)}<?xpacket end="w"?>`;
  return [...texts(plain, rich, xmpPacket({})), Buffer.from(`\ufeff${plain}`, "utf16le")];
}

export const captionFiles = () => texts("heron, dusk，lake\r\nA grey heron stands in a lake.\n");

export const tables = () =>
  texts(
    'My pictures\nfile,keywords,caption,title\na.jpg,"sea; Birds|heron","Two\nlines",T\nb.jpg,"[\'a\', \'b\']",="007",\n',
    "sep=;\r\nFilename;Keywords;Accepted keywords;Rejected keywords\r\nC:\\a.jpg;sea, sand;sea;fog\r\n",
    'Object number\tSubjects\tDescription\nN1\ta|b|c\t"Sunset" by Ana\nN2\tb|a\t\n',
    '{"file": "a.jpg", "keywords": [1.10, ["Birds", "heron"]], "captions": ["x"]}\n{"file_name": "b.jpg", "text": "y"}\n',
    '[{"SourceFile": "a.jpg", "XMP:Subject": ["a", 7], "Directory": "d"}, {"SourceFile": "b.jpg", "Title": true}]',
    `{"images": [{"id": 1, "file_name": "a.jpg"}], "categories": [{"id": 2, "name": "dog"}],
      "annotations": [{"image_id": 1, "caption": "A dog", "segments_info": [{"category_id": 2}]}]}`,
  );

/** A ZIP archive of uncompressed files. */
function zip(files: [name: string, text: string][]): Buffer {
  const numbers = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
  const [bodies, directory]: Buffer[][] = [[], []];
  for (const [name, text] of files) {
    const facts = [
      Buffer.alloc(10),
      numbers(crc32(text), Buffer.byteLength(text), Buffer.byteLength(text), name.length),
    ];
    const offset = numbers(Buffer.concat(bodies).length);
    directory.push(...texts("PK\x01\x02\0\0"), ...facts, Buffer.alloc(10), offset, ...texts(name));
    bodies.push(...texts("PK\x03\x04"), ...facts, ...texts(name, text));
  }
  const sizes = [directory, bodies].map((pieces) => Buffer.concat(pieces).length);
  const end = [...texts("PK\x05\x06"), numbers(0, files.length * 0x10001, ...sizes), Buffer.alloc(2)];
  return Buffer.concat([...bodies, ...directory, ...end]);
}

/** The XML of a workbook's parts, one a line. */
export const WORKBOOK = [
  '<R><Relationship Id="1" Target="s.xml"/><Relationship Type="/styles" Target="y.xml"/><Relationship Type="/sharedStrings" Target="t.xml"/></R>',
  '<w><workbookPr date1904="1"/><sheet name="One" r:id="1"/></w>',
  '<y><numFmt numFmtId="164" formatCode="[$-409]d mmm yyyy;0.00"/><cellXfs><xf numFmtId="164"/><xf numFmtId="12"/></cellXfs></y>',
  "<t><si><t>file</t></si><si><t>key</t><t>words</t></si><si><t>a_x000D_.jpg</t></si></t>",
  '<s><row r="1"><c r="A1" t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row><c t="s"><v>2</v></c><c r="B2" s="0"><v>4.5</v></c></row></s>',
];

export function workbookOf(parts: string[]): Buffer {
  const names = ["_rels/workbook.xml.rels", "workbook.xml", "y.xml", "t.xml", "s.xml"];
  return zip(names.map((name, index) => [`xl/${name}`, parts[index] ?? ""]));
}

export const vocabularies = () =>
  texts(
    'Keywords\nBirds\n\theron\n\t\t{Ardea}\n[Family]\n\t"Doe, Jo"\n- a|b\n# note\n',
    "Include On Export,Export Containing Keywords,Export Synonyms,Person Type Keyword,\nN,Y,Y,N,People\nY,N,N,Y,\tJo\n,,,,\t\t{J}\n",
    "id,term,broader,synonyms,private,use\nT1,animals,,,,\nT2,transport,,,y,\nT3,horse,T1;T2,steed|Equus,,\n,nag,,,,horse\n",
    "term;broader;path\ndog;animals > pets;\ncat;dog;\n;;a|b > c\n",
    "level 1\tlevel 2\tid\na\tb\t1\na\tB\t2\n",
    `@prefix s: <http://www.w3.org/2004/02/skos/core#> .\n@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
      <a> s:prefLabel "animal"@en, "Tier"@de ; s:narrower <b> .\n<b> xl:prefLabel [ xl:literalForm "dog" ] ; s:altLabel "hound" .
      [] s:prefLabel "x" ; s:notation "7" ; s:broader <b> .`,
    `<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e "http://e/">]>
      <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
      <Concept rdf:about="&e;a"><prefLabel xml:lang="en">animal</prefLabel></Concept>
      <Concept rdf:about="b"><prefLabel>dog</prefLabel><broader rdf:resource="&e;a"/></Concept></rdf:RDF>`,
  );

export function matrices(folder: string): Buffer[] {
  writeNpy(join(folder, "seed.npy"), [
    [1, 2],
    [3, 4],
  ]);
  const bytes = readFileSync(join(folder, "seed.npy"));
  return [bytes, Buffer.from(bytes.toString("latin1").replace("<f4", ">f2").replace("2, 2", "4, 2"), "latin1")];
}

export const queries = () =>
  texts("all my pictures of boats", "two sports cars on a beach!", "a pair of old scissors", "just one sheep, grazing");
