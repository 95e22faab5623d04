import { partOf, piecesOf, readCode, readSpan, type Source, type Span } from "../source.ts";
import { damaged, type Layout, NO_CHUNK } from "./layout.ts";

const IMAGE_CHUNKS = new Set(["VP8 ", "VP8L", "ALPH", "ANMF"]);

export function readWebp(source: Source): Layout {
  const spans: Span[] = [];
  const imageData = piecesOf(source, spans);
  const layout: Layout = { format: "webp", codec: "webp", ...sizeOf(source), imageData, exif: [], xmp: [] };
  for (let at = 12; at + 8 <= source.size; ) {
    const type = readCode(source, at);
    if (type === NO_CHUNK) break;
    const body = { start: at + 8, length: source.read(at + 4, 4).readUInt32LE(0) };
    if (IMAGE_CHUNKS.has(type)) spans.push(body);
    else if (type === "ICCP") layout.profile = readSpan(source, body);
    else if (type === "EXIF") layout.exif.push(partOf(source, body));
    else if (type.startsWith("XMP")) layout.xmp.push(partOf(source, body));
    at = body.start + body.length + (body.length % 2);
  }
  if (spans.length === 0) throw damaged("WebP", "it has no image data");
  return layout;
}

/** The first chunk gives the size, in a form of its own for extended, lossless and lossy files. */
function sizeOf(source: Source): { width: number; height: number } {
  const [type, body] = [readCode(source, 12), source.read(20, 10)];
  if (type === "VP8X") return { width: body.readUIntLE(4, 3) + 1, height: body.readUIntLE(7, 3) + 1 };
  if (type !== "VP8L") return { width: body.readUInt16LE(6) & 0x3fff, height: body.readUInt16LE(8) & 0x3fff };
  const bits = body.readUInt32LE(1);
  return { width: (bits & 0x3fff) + 1, height: ((bits >>> 14) & 0x3fff) + 1 };
}
