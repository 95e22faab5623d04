import { inflateSync } from "node:zlib";
import { LIMITS } from "../../limits.ts";
import { memorySource, partOf, piecesOf, readCode, readSpan, type Source, type Span } from "../source.ts";
import { damaged, type Layout, NO_CHUNK } from "./layout.ts";

const IMAGE_CHUNKS = new Set(["IHDR", "PLTE", "tRNS", "IDAT", "fdAT"]);
const TEXT_CHUNKS = new Set(["tEXt", "zTXt", "iTXt"]);

export function readPng(source: Source): Layout {
  const header = source.read(16, 13);
  const [spans, ballast]: Span[][] = [[], []];
  const layout: Layout = {
    format: "png",
    codec: "png",
    width: header.readUInt32BE(0),
    height: header.readUInt32BE(4),
    decodedWhole: header[12] !== 0,
    imageData: piecesOf(source, spans),
    exif: [],
    xmp: [],
  };
  let profile: Span | undefined;
  for (let at = 8; at + 8 <= source.size; ) {
    const type = readCode(source, at + 4);
    const body = { start: at + 8, length: source.read(at, 4).readUInt32BE(0) };
    if (type === "IEND" || type === NO_CHUNK) break;
    if (IMAGE_CHUNKS.has(type)) spans.push(body);
    else if (type === "eXIf") layout.exif.push(partOf(source, body));
    else if (type === "iCCP") profile = body;
    else if (TEXT_CHUNKS.has(type)) addText(layout, type, partOf(source, body));
    if (type === "zTXt" || type === "iTXt") ballast.push({ start: at, length: body.length + 12 });
    at += body.length + 12;
  }
  if (spans.length < 2) throw damaged("PNG", "it has no image data");
  return { ...layout, ballast, profile: profile && profileOf(readSpan(source, profile)) };
}

/** Inflated, because editors compress it afresh. Decoders pass over one that is broken. */
function profileOf(body: Buffer): Buffer | undefined {
  try {
    return inflate(body.subarray(body.indexOf(0) + 2));
  } catch {
    return undefined;
  }
}

function addText(layout: Layout, type: string, chunk: Source): void {
  const [name] = readCode(chunk, 0, 80).split("\0");
  const text = () => textOf(type, chunk.read(name.length + 1, chunk.size));
  if (name === "XML:com.adobe.xmp") layout.xmp.push(lazySource(text));

  // ImageMagick's form, which Exiv2 and ExifTool write too: a name, a length, then lines of hex digits.
  const kind = /^Raw profile type (\w+)$/.exec(name)?.[1].toLowerCase();
  const profile = lazySource(() => {
    const all = text().toString("latin1");
    const heading = /^\s*\D.*\n\s*\d+\n/.exec(all.slice(0, 200))?.[0] ?? "";
    return Buffer.from(all.slice(heading.length).replace(/\s+/g, ""), "hex");
  });
  if (kind === "exif" || kind === "app1") layout.exif.push(profile);
  else if (kind === "xmp") layout.xmp.push(profile);
  else if (kind === "iptc" || kind === "8bim") layout.photoshop = profile;
}

function textOf(type: string, afterName: Buffer): Buffer {
  if (type === "tEXt") return afterName;
  if (type === "zTXt") return inflate(afterName.subarray(1));
  const afterLanguage = afterName.indexOf(0, 2) + 1;
  const text = afterName.subarray(afterName.indexOf(0, afterLanguage) + 1);
  return afterName[0] ? inflate(text) : text;
}

function inflate(bytes: Buffer): Buffer {
  return inflateSync(bytes, { maxOutputLength: LIMITS.sidecarBytes });
}

/** Puts off unpacking until the metadata is parsed, where a failure is only a warning. */
function lazySource(unpack: () => Buffer): Source {
  let source: Source | undefined;
  const unpacked = () => (source ??= memorySource(unpack()));
  return {
    get size() {
      return unpacked().size;
    },
    read: (start, length) => unpacked().read(start, length),
  };
}
