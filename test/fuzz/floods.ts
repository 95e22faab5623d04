// Files that are small, or within the limits, and whose structure asks a careless reader for hours or gigabytes.
import { readFileSync } from "node:fs";
import { crc32, deflateSync } from "node:zlib";
import { packageFile } from "../../src/package-file.ts";
import { big, join8, little, quarters, tiff, withIptc, withSegment, xmpPacket } from "../pictures.ts";
import { WORKBOOK, workbookOf } from "./seeds.ts";

const MB = 1 << 20;
const repeated = (piece: Buffer, count: number) => Buffer.alloc(piece.length * count, piece);
const numbered = (count: number, text: (index: number) => string) =>
  Array.from({ length: count }, (_, index) => text(index));

export const pngChunk = (type: string, body: Buffer) =>
  join8(big(body.length), type, body, big(crc32(join8(type, body))));

/** A black 1-bit PNG whose header says this size, with `rows` of it and more chunks before them. */
export function png(width: number, height: number, { rows = 1, interlaced = 0, chunks = Buffer.of() } = {}): Buffer {
  const header = pngChunk("IHDR", join8(big(width), big(height), Buffer.of(1, 0, 0, 0, interlaced)));
  const data = pngChunk("IDAT", deflateSync(Buffer.alloc(rows * (1 + Math.ceil(width / 8)))));
  return join8("\x89PNG\r\n\x1a\n", header, chunks, data, pngChunk("IEND", Buffer.of()));
}

const packed = (type: string, name: string, text: Buffer | string) =>
  pngChunk(type, join8(name, "\0\0", deflateSync(text)));
const jpeg = () => quarters().jpeg().toBuffer();
const box = (type: string, ...body: (Buffer | string)[]) => join8(big(8 + join8(...body).length), type, ...body);

function heif(locations: Buffer, type: string): Buffer {
  const item = box("infe", "\x02\0\0\0", big(1, 2), "\0\0", type, "\0");
  const size = box(
    "iprp",
    box("ipco", box("ispe", big(0), big(8), big(8))),
    box("ipma", big(0), big(1), "\0\x01\x01\x01"),
  );
  const meta = box(
    "meta",
    big(0),
    box("pitm", big(0), big(1, 2)),
    box("iinf", big(0), big(1, 2), item),
    box("iloc", big(0), locations),
    size,
  );
  return join8(box("ftyp", "heic\0\0\0\0"), meta, box("mdat", Buffer.alloc(MB)));
}
const wholeFileManyTimes = () => join8("\x44\0\0\x01\0\x01\0\0\xff\xff", repeated(join8(big(0), big(MB)), 0xffff));

const withProperties = (xml: string) => xmpPacket({}).replace("</rdf:Description>", `${xml}</rdf:Description>`);
const sheet = (rows: string) => workbookOf(WORKBOOK.with(4, WORKBOOK[4].replace("</s>", `${rows}</s>`)));

/** A file's start, and the length that it has with the zeros after that. */
export type Flood = Buffer | string | [start: Buffer, length: number];
type Floods = Record<string, () => Flood | Promise<Flood>>;

export const PICTURE_FLOODS: Floods = {
  "zeros.jpg": () => [join8("\xff\xd8"), 1000 * MB],
  "zeros.png": () => [png(8, 1).subarray(0, 33), 1000 * MB],
  "zeros.webp": async () => [(await quarters().webp().toBuffer()).subarray(0, 30), 1000 * MB],
  "fill-bytes.jpg": () => join8("\xff\xd8", Buffer.alloc(100 * MB, 0xff)),
  "empty-segments.jpg": () => join8("\xff\xd8", repeated(join8("\xff\xfe\0\x02"), 7 * MB)),
  "many-scans.jpg": async () => {
    const bytes = await quarters(8, 4000).toColourspace("b-w").jpeg({ progressive: true }).toBuffer();
    const scan = bytes.indexOf("\xff\xda", 0, "latin1");
    const end = bytes.indexOf("\xff\xc4", scan, "latin1");
    return join8(bytes.subarray(0, end), repeated(bytes.subarray(scan, end), 100_000), bytes.subarray(end));
  },
  "many-exif-blocks.jpg": async () => {
    const entries = repeated(join8(little(34665, 2), little(3, 2), little(16), little(60_010)), 5_000);
    for (let at = 12; at < entries.length; at += 12) entries.writeUInt16LE(at / 12, at);
    const exif = join8("Exif\0\0II*\0", little(8), little(5_000, 2), entries, repeated(little(8, 2), 16));
    return join8(
      "\xff\xd8",
      repeated(withSegment(join8("\xff\xd8"), 0xe1, exif).subarray(2), 400),
      (await jpeg()).subarray(2),
    );
  },
  "cut-iptc-keywords.jpg": async () => {
    const packet = xmpPacket({ "dc:subject": numbered(200_000, (index) => `a${index}`) });
    const piece = (at: number) =>
      join8("http://ns.adobe.com/xmp/extension/\0", Buffer.alloc(36), big(at), packet.slice(at, at + 60_000));
    const segments = Array.from({ length: 1 + packet.length / 60_000 }, (_, index) =>
      withSegment(Buffer.of(0, 0), 0xe1, piece(index * 60_000)).subarray(2),
    );
    const iptc = withIptc(await jpeg(), Array(900).fill(Buffer.alloc(64, "b")), Buffer.alloc(16));
    return join8("\xff\xd8", ...segments, iptc.subarray(2));
  },
  "many-profiles.png": () => png(8, 1, { chunks: repeated(packed("iCCP", "p", Buffer.alloc(15 * MB)), 1_000) }),
  "many-packets.png": () =>
    png(8, 1, { chunks: repeated(packed("zTXt", "XML:com.adobe.xmp", Buffer.alloc(15 * MB, " ")), 1_000) }),
  "blank-profile.png": () => png(8, 1, { chunks: packed("zTXt", "Raw profile type exif", `\n${" ".repeat(15 * MB)}`) }),
  "wide.png": () => png(50_000_000, 20, { rows: 20 }),
  "tall.png": () => png(1, 50_000_000, { rows: 50_000_000 }),
  "frame-past-the-screen.gif": () =>
    join8(
      "GIF89a\x08\0\x08\0\x80\0\0",
      Buffer.alloc(6),
      ",\0\0\0\0",
      little(30_000, 2),
      little(30_000, 2),
      "\0\x02\x02\x44\x01\0;",
    ),
  "overlapping-strips.tif": () => {
    const bytes = tiff("II*\0@@@@", { 256: 8, 257: 8, 273: Buffer.alloc(4 * MB), 279: Buffer.alloc(4 * MB, 0x7f) });
    // Both lists become 32-bit numbers.
    for (const at of [-28, -16]) bytes.set(join8(little(4, 2), little(MB)), bytes.length + at + 2);
    return bytes;
  },
  "byte-sized-strips.tif": () =>
    tiff("II*\0@@@@", { 256: 8, 257: 8, 273: Buffer.alloc(15 * MB), 279: Buffer.alloc(15 * MB) }),
  "one-huge-tile.tif": () => {
    const tile = deflateSync(Buffer.alloc(MB));
    return tiff("II*\0@@@@", {
      256: 20_000,
      257: 20_000,
      258: 16,
      259: 8,
      262: 2,
      277: 3,
      322: 20_000,
      323: 20_000,
      324: { offsetOf: tile },
      325: tile.length,
    });
  },
  "empty-extents.heic": () => heif(join8("\0\0\xff\xff", repeated(join8("\0\x01\0\0\xff\xff"), 0xffff)), "hvc1"),
  "overlapping-extents.heic": () => heif(wholeFileManyTimes(), "hvc1"),
  "overlapping-exif.heic": () => heif(wholeFileManyTimes(), "Exif"),
  "empty-boxes.heic": () =>
    join8(readFileSync(packageFile("test/fixtures/quarters.heic")), repeated(box("free"), 12 * MB)),
  "endless-filter.svg": () => {
    const filter = `<filter id="f">${'<feMorphology operator="dilate" radius="500"/>'.repeat(50)}</filter>`;
    return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 999 999">${filter}${'<rect width="999" height="999" filter="url(#f)"/>'.repeat(2_000)}</svg>`;
  },
};

export const SIDECAR_FLOODS: Floods = {
  "deep.xmp": () => withProperties(`${"<a>".repeat(MB)}${"</a>".repeat(MB)}`),
  "default-languages.xmp": () =>
    withProperties(
      `<dc:title><rdf:Alt>${'<rdf:li xml:lang="x-default">a</rdf:li>'.repeat(200_000)}</rdf:Alt></dc:title>`,
    ),
  "deep-keyword.xmp": () => xmpPacket({ "lr:hierarchicalSubject": ["a|".repeat(MB)] }),
  "many-keywords.xmp": () => xmpPacket({ "dc:subject": numbered(500_000, (index) => `k${index}`) }),
  "many-tags.txt": () => numbered(1_000_000, (index) => `k${index}`).join(),
  "blank-tag.xmp": () => xmpPacket({}).replace('1.0/">', `1.0/"${" ".repeat(8 * MB)}>`),
  "many-fields.xmp": () => withProperties("<dc:subject>a</dc:subject>".repeat(200_000)),
};

export const TABLE_FLOODS: Floods = {
  "far-columns.xlsx": () => sheet('<row><c r="ZZZ1"><v>1</v></c></row>'.repeat(100_000)),
  "many-first-rows.xlsx": () => sheet('<row r="1"><c r="XFD1"><v>1</v></c></row>'.repeat(100_000)),
  "open-quotes.csv": () => `file,keywords\na.jpg,b\n${'a,"b\n'.repeat(100_000)}`,
  "chained-quotes.csv": () => `file,keywords\na.jpg,b\n${'a","b\n'.repeat(100_000)}`,
  "long-list.csv": () => `file,keywords\na.jpg,"['${"a".repeat(12 * MB)}']"\n`,
  "deep.json": () => `[{"file": "a.jpg", "keywords": ${"[".repeat(MB)}${"]".repeat(MB)}}]`,
  "deep.jsonl": () => `{"file": "a.jpg", "keywords": ${"[".repeat(MB)}${"]".repeat(MB)}}`,
  "deep-keyword.csv": () => `file,hierarchicalSubject\na.jpg,${"a|".repeat(MB)}\n`,
};

const SKOS =
  '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">';

export const VOCABULARY_FLOODS: Floods = {
  "blank-lines.txt": () => `${"\n".repeat(65_000)}a`,
  "many-synonyms.csv": () => `term,synonyms\na,${numbered(300_000, (index) => `s${index}`).join(";")}\n`,
  "deep-broader.csv": () => `term,broader\na,${"b > ".repeat(200)}c\n`,
  "namesakes.csv": () => `term,broader,synonyms\n${numbered(30_000, (index) => `a,b,s${index}\n`).join("")}`,
  "deep.rdf": () => `${SKOS}${"<Concept><broader>".repeat(100_000)}`,
  "entities.rdf": () =>
    `<!DOCTYPE r [<!ENTITY e "${"a".repeat(MB)}">]>${SKOS}${`<Concept><prefLabel>&e;&e;&e;&e;</prefLabel></Concept>`.repeat(2_000)}</rdf:RDF>`,
  "deep.ttl": () => `<a> <b> ${"[ <b> ".repeat(500_000)}`,
};
