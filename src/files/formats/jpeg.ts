import { memorySource, piecesOf, type Source } from "../source.ts";
import { damaged, type Layout } from "./layout.ts";

export const MARKER = {
  baseline: 0xc0,
  progressive: 0xc2,
  huffmanTables: 0xc4,
  end: 0xd9,
  scan: 0xda,
  quantisers: 0xdb,
  restartInterval: 0xdd,
  adobe: 0xee,
} as const;
const [APP0, APP1, APP2, APP13] = [0xe0, 0xe1, 0xe2, 0xed];
const STRAY_STEP_BYTES = 4096;
const END_MARKER = Buffer.from([0xff, MARKER.end]);
const EXTENDED_XMP = "http://ns.adobe.com/xmp/extension/\0";

export interface Segment {
  marker: number;
  body: Buffer;
  /** Where the bytes after it begin. */
  end: number;
}

function strayBytes(source: Source, at: number): number {
  const next = source.read(at, STRAY_STEP_BYTES).indexOf(0xff);
  return next < 0 ? STRAY_STEP_BYTES : next;
}

/** The segments up to and including the next scan's header. Stray bytes between them are passed over, as viewers do. */
export function segmentsToScan(source: Source, from: number): Segment[] {
  const segments: Segment[] = [];
  for (let at = from; at + 4 <= source.size; ) {
    const head = source.read(at, 4);
    const marker = head[1];
    if (head[0] !== 0xff || marker < MARKER.baseline || marker === 0xff || (marker >= 0xd0 && marker <= MARKER.end)) {
      at += head[0] === 0xff ? 1 : strayBytes(source, at);
      continue;
    }
    const length = Math.max(head.readUInt16BE(2), 2);
    segments.push({ marker, body: source.read(at + 4, length - 2), end: at + 2 + length });
    if (marker === MARKER.scan) return segments;
    at += 2 + length;
  }
  throw damaged("JPEG", "it ends before its image data");
}

export function readJpeg(source: Source): Layout {
  const segments = segmentsToScan(source, 2);
  const frame = segments.find(({ marker }) => marker < 0xd0 && marker !== MARKER.huffmanTables && marker !== 0xcc);
  if (!frame || frame.body.length < 6) throw damaged("JPEG", "it has no frame header");
  // Lossless JPEG holds the sensor data of RAW files, and no viewer shows it.
  if ((frame.marker & 3) === 3) throw damaged("JPEG", "it uses the lossless coding, which can't be decoded");

  const payloads = (marker: number, signature: string, skip = 0) =>
    segments
      .filter((segment) => segment.marker === marker)
      .filter(({ body }) => body.toString("latin1", 0, signature.length) === signature)
      .map(({ body }) => body.subarray(signature.length + skip));
  // An extended packet's pieces each begin with a 32-byte id, the full length and their own offset.
  const pieces = payloads(APP1, EXTENDED_XMP, 36).sort((a, b) => a.compare(b, 0, 4, 0, 4));
  const extendedXmp = joined(pieces.map((piece) => piece.subarray(4)));
  const photoshop = joined(payloads(APP13, "Photoshop 3.0\0"));
  return {
    format: "jpeg",
    codec: "jpeg",
    height: frame.body.readUInt16BE(1),
    width: frame.body.readUInt16BE(3),
    decodedWhole: frame.marker === MARKER.progressive,
    imageData: imageData(source, segments),
    profile: joined(payloads(APP2, "ICC_PROFILE\0", 2)),
    exif: payloads(APP1, "Exif\0", 1).map(memorySource),
    xmp: payloads(APP1, "http://ns.adobe.com/xap/1.0/\0")
      .concat(extendedXmp ?? [])
      .map(memorySource),
    photoshop: photoshop && memorySource(photoshop),
  };
}

function joined(pieces: Buffer[]): Buffer | undefined {
  return pieces.length > 1 ? Buffer.concat(pieces) : pieces[0];
}

/** Stops at the end marker: some editors keep their metadata in a trailer. */
function* imageData(source: Source, segments: Segment[]): Generator<Buffer> {
  for (const { marker, body } of segments) if (marker < APP0) yield body;
  // Adobe's segment names the colour space. Editors may move it among the others.
  for (const { marker, body } of segments) if (marker === MARKER.adobe) yield body;
  for (let at = segments[segments.length - 1].end; at < source.size; ) {
    const [piece] = piecesOf(source, [{ start: at, length: source.size - at }]);
    const end = piece.indexOf(END_MARKER);
    // The last byte is read again with the next piece, in case the marker straddles the two.
    const last = end >= 0 || at + piece.length >= source.size || piece.length < 2;
    yield piece.subarray(0, end >= 0 ? end : piece.length - (last ? 0 : 1));
    if (last) return;
    at += piece.length - 1;
  }
}
