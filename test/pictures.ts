// Generators of picture files for tests.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { exiftoolPath } from "exiftool-vendored";
import sharp from "sharp";
import { onTestFinished } from "vitest";

/** A folder that is removed after the running test, and a function that writes a file into it and gives its path. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "kith-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  const put = (name: string, content: string | Uint8Array = "x") => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  };
  return { folder, put };
}

/** Top left, top right, bottom left, bottom right. */
export const CORNERS = [
  [200, 40, 40],
  [40, 160, 60],
  [50, 60, 190],
  [220, 200, 60],
];

export function drawn(width: number, height: number, colourAt: (x: number, y: number) => number[]) {
  const channels = colourAt(0, 0).length as 3 | 4;
  const data = Buffer.alloc(width * height * channels);
  for (let at = 0; at < width * height; at++) data.set(colourAt(at % width, Math.floor(at / width)), at * channels);
  return sharp(data, { raw: { width, height, channels } });
}

/** A picture with a colour of `CORNERS` in each quarter, which shows any turn or mirroring. */
export function quarters(width = 96, height = 64) {
  return drawn(2, 2, (x, y) => CORNERS[2 * y + x]).resize(width, height, { fit: "fill", kernel: "nearest" });
}

/** The colours at the middle of each quarter of the model's square. */
export function cornersOf(pixels: Uint8Array): number[][] {
  return [56 * 224 + 56, 56 * 224 + 168, 168 * 224 + 56, 168 * 224 + 168].map((at) => [
    ...pixels.subarray(3 * at, 3 * at + 3),
  ]);
}

export function largestDifference(one: ArrayLike<number>, other: ArrayLike<number>): number {
  if (one.length !== other.length) return Infinity;
  return Array.from(one).reduce((most, value, at) => Math.max(most, Math.abs(value - other[at])), 0);
}

/** Runs ExifTool, which edits files in place. */
export async function exiftool(...args: string[]): Promise<string> {
  const options = ["-q", "-q", "-m", "-overwrite_original"];
  return execFileSync(await exiftoolPath(), [...options, ...args], { encoding: "utf8" });
}

/** An XMP packet with a bag for each field, such as `{ "dc:subject": ["heron"] }`. */
export function xmpPacket(fields: Record<string, string[]>): string {
  const item = (text: string) => `<rdf:li>${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</rdf:li>`;
  const bags = Object.entries(fields).map(
    ([name, items]) => `<${name}><rdf:Bag>${items.map(item).join("\n")}</rdf:Bag></${name}>`,
  );
  return `<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:kith="urn:kith:1.0"
 xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/">
${bags.join("\n")}
</rdf:Description></rdf:RDF></x:xmpmeta>`;
}

type Piece = Uint8Array | string;
export const join8 = (...pieces: Piece[]) =>
  Buffer.concat(pieces.map((piece) => (typeof piece === "string" ? Buffer.from(piece, "latin1") : piece)));
export const big = (value: number, bytes = 4) => Buffer.from(value.toString(16).padStart(2 * bytes, "0"), "hex");
export const little = (value: number, bytes = 4) => big(value, bytes).reverse();

export function withSegment(jpeg: Buffer, marker: number, body: Buffer): Buffer {
  return join8(jpeg.subarray(0, 2), big(0xff00 + marker, 2), big(body.length + 2, 2), body, jpeg.subarray(2));
}

export function withXmp(jpeg: Buffer, packet: string | Buffer): Buffer {
  return withSegment(jpeg, 0xe1, join8("http://ns.adobe.com/xap/1.0/\0", Buffer.from(packet)));
}

/** IPTC keywords from their bytes, with no flag for the encoding, and with the digest if one is given. */
export function withIptc(jpeg: Buffer, keywords: Buffer[], digest?: Buffer): Buffer {
  const resource = (id: number, body: Buffer) =>
    join8("8BIM", big(id, 2), "\0\0", big(body.length), body, "\0".repeat(body.length % 2));
  const iptc = join8(...keywords.flatMap((keyword) => ["\x1c\x02\x19", big(keyword.length, 2), keyword]));
  return withSegment(
    jpeg,
    0xed,
    join8("Photoshop 3.0\0", resource(0x404, iptc), digest ? resource(0x425, digest) : ""),
  );
}

/** A 24-bit bitmap, whose width is a multiple of 4. */
export async function bitmap(width = 96, height = 64): Promise<Buffer> {
  const rows = (await quarters(width, height).flop().raw().toBuffer()).reverse();
  const header = [54 + rows.length, 0, 54, 40, width, height, 0x180001, 0, rows.length, 0, 0, 0, 0];
  return join8("BM", ...header.map((value) => little(value)), rows);
}

/** A number, text, bytes in place, the offset of some bytes, or the offsets of other directories. */
type Tags = Record<number, number | string | Buffer | { offsetOf: Buffer } | Tags[]>;

/** A little-endian TIFF structure that starts with `header`, where "@@@@" stands for the first directory's offset. */
export function tiff(header: string, tags: Tags): Buffer {
  const pieces: Buffer[] = [join8(header)];
  const append = (bytes: Buffer) => {
    const offset = pieces.reduce((sum, piece) => sum + piece.length, 0);
    pieces.push(bytes, Buffer.alloc(bytes.length % 2));
    return offset;
  };
  const fieldOf = (value: Tags[number]): [type: number, count: number, bytes: Buffer] => {
    if (typeof value === "number") return value < 0x10000 ? [3, 1, little(value)] : [4, 1, little(value)];
    if (typeof value === "string") return [2, value.length + 1, join8(value, "\0")];
    if (Buffer.isBuffer(value)) return [7, value.length, value];
    if (Array.isArray(value)) return [4, value.length, join8(...value.map((child) => little(directory(child))))];
    return [4, 1, little(append(value.offsetOf))];
  };
  const directory = (own: Tags): number => {
    const entries = Object.entries(own).map(([tag, value]) => {
      const [type, count, bytes] = fieldOf(value);
      const field = bytes.length > 4 ? little(append(bytes)) : Buffer.concat([bytes], 4);
      return join8(little(Number(tag), 2), little(type, 2), little(count), field);
    });
    return append(join8(little(entries.length, 2), ...entries, little(0)));
  };
  if (header.includes("@@@@")) {
    pieces[0].writeUInt32LE(directory(tags), header.indexOf("@@@@"));
    return join8(...pieces);
  }
  // A maker note has no pointer: its directory comes straight after the header, so room is kept for it there.
  const room = append(Buffer.alloc(6 + 12 * Object.keys(tags).length));
  const offset = directory(tags);
  const bytes = join8(...pieces);
  bytes.copy(bytes, room, offset);
  return bytes;
}

export const RAW_FORMATS = ["cr2", "cr3", "nef", "arw", "raf", "orf", "rw2", "dng"] as const;

/**
 * A RAW file's container with `preview` where that make puts it, mostly beside a smaller black one, and with
 * zeros for sensor data. It was taken by a "ACME One" at 2024-05-06 07:08:09.
 */
export async function rawFile(
  format: (typeof RAW_FORMATS)[number],
  preview: Buffer,
  orientation = 1,
  sensorBytes = 999,
) {
  const small = await drawn(16, 12, () => [0, 0, 0])
    .jpeg()
    .toBuffer();
  const sensorData = Buffer.alloc(sensorBytes);
  const strip = (bytes: Buffer) => ({ 273: { offsetOf: bytes }, 279: bytes.length });
  const pointer = (bytes: Buffer) => ({ 513: { offsetOf: bytes }, 514: bytes.length });
  const sensor = { 254: 0, 256: 6000, 257: 4000, 259: 1, 262: 32803, ...strip(sensorData) };
  const [camera, taken] = [{ 271: "ACME", 272: "One", 274: orientation }, { 36867: "2024:05:06 07:08:09" }];
  const exif = { ...camera, 34665: [taken] };
  const plain = "II*\0@@@@";
  const box = (type: Piece, ...body: Piece[]) => join8(big(4 + join8(type, ...body).length), type, ...body);
  switch (format) {
    case "nef":
      return tiff(plain, { ...exif, 330: [pointer(small), sensor, pointer(preview)] });
    case "arw":
      return tiff(plain, { ...exif, ...pointer(preview), 330: [sensor] });
    case "cr2":
      return tiff(`${plain}CR\x02\0\0\0\0\0`, { ...exif, 259: 6, ...strip(preview), 330: [sensor, pointer(small)] });
    case "dng": {
      const previews = [small, preview].map((bytes) => ({ 254: 1, 259: 7, 262: 6, ...strip(bytes) }));
      return tiff(plain, { ...exif, 330: [sensor, ...previews], 50706: Buffer.from([1, 4, 0, 0]) });
    }
    case "rw2":
      return tiff("IIU\0@@@@\x88\xe7\x74\xd8\xf8\x25\x1d\x4d\x94\x7a\x6e\x77\x82\x2b\x5d\x6a", {
        ...exif,
        46: preview,
        280: { offsetOf: sensorData },
      });
    case "orf": {
      const note = tiff("OLYMPUS\0II\x03\0", { 8224: [{ 257: { offsetOf: preview }, 258: preview.length }] });
      return tiff("IIRO@@@@", { ...camera, ...strip(sensorData), 34665: [{ ...taken, 37500: note }] });
    }
    case "raf": {
      const jpeg = withSegment(preview, 0xe1, join8("Exif\0\0", tiff(plain, exif)));
      return join8(
        "FUJIFILMCCD-RAW 0201".padEnd(84, "\0"),
        big(148),
        big(jpeg.length),
        Buffer.alloc(56),
        jpeg,
        sensorData,
      );
    }
    case "cr3": {
      const head = box("ftyp", "crx \0\0\0\x01crx isom");
      const uuid = (id: string) => join8("uuid", Buffer.from(id, "hex"));
      const sizes = box("stsz", big(0), big(0), big(1), big(preview.length));
      const offsets = box("co64", big(0), big(1), big(head.length + 8, 8));
      const blocks = [box("CMT1", tiff(plain, camera)), box("CMT2", tiff(plain, taken))];
      const track = box("trak", box("mdia", box("minf", box("stbl", sizes, offsets))));
      const movie = box("moov", box(uuid("85c0b687820f11e08111f4ce462b6a48"), ...blocks), track);
      const smallBox = box("PRVW", Buffer.alloc(12), big(small.length), small);
      return join8(
        head,
        box("mdat", preview, sensorData),
        movie,
        box(uuid("eaf42b5e1c984b88b9fbb7dc406e4d16"), big(1, 8), smallBox),
      );
    }
  }
}
