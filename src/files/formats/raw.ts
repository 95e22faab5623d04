import { KithError } from "../../errors.ts";
import { partOf, readCode, type Source, type Span } from "../source.ts";
import { boxesIn, fieldsOf, findBox } from "./boxes.ts";
import { readJpeg } from "./jpeg.ts";
import type { Layout, MetadataBlocks } from "./layout.ts";
import { readTiff, stripsOf, tiffMetadata } from "./tiff.ts";
import { TAG, TiffDirectory } from "./tiff-directory.ts";

/** Photometric interpretations of sensor data: a colour filter array, and DNG's linear form. */
const SENSOR_DATA = new Set([32803, 34892]);
const RGB = 2;
const MOST_DIRECTORIES = 64;
const OLYMPUS = { cameraSettings: 0x2020, previewOffset: 0x101, previewLength: 0x102 };
const CR3 = {
  metadata: "85c0b687820f11e08111f4ce462b6a48",
  preview: "eaf42b5e1c984b88b9fbb7dc406e4d16",
  xmp: "be7acfcb97a942e89c71999491e3afac",
};

/** A TIFF picture, or one of the RAW formats that share its container. `rawName` is the file's RAW extension. */
export function readTiffOrRaw(source: Source, rawName: string | undefined): Layout {
  const first = TiffDirectory.first(source);
  const directories = allDirectories(first);
  const holdsSensorData = (directory: TiffDirectory) => SENSOR_DATA.has(directory.number(TAG.photometric) ?? 0);
  const format = rawName ?? rawFormatOf(source, first) ?? (directories.some(holdsSensorData) ? "raw" : undefined);
  if (!format) return readTiff(source, first);

  const candidates = directories.filter((directory) => !holdsSensorData(directory)).flatMap(previewsIn);
  const layout = largestPreview(source, format, [...candidates, ...olympusPreviews(source, first)]);
  // Scanners' and some phones' DNGs have an uncompressed preview only, as their first page.
  const page = first.number(TAG.photometric) === RGB && first.number(TAG.subfileType) === 1;
  if (page && (first.number(TAG.width) ?? 0) > (layout?.width ?? 0)) {
    return { ...readTiff(source, first), format, raw: true };
  }
  return withMetadata(layout, tiffMetadata(source, first));
}

export function readRaf(source: Source): Layout {
  const next = fieldsOf(source, { start: 84, length: 8 });
  return withMetadata(largestPreview(source, "raf", [{ start: next(4), length: next(4) }]), { exif: [], xmp: [] });
}

export function readCr3(source: Source): Layout {
  const top = boxesIn(source, { start: 0, length: source.size });
  const movie = boxesIn(source, findBox(source, top, "moov"));
  const candidates: Span[] = [];

  const [small] = boxesIn(source, findBox(source, top, CR3.preview), 8);
  if (small) candidates.push({ start: small.start + 16, length: small.length - 16 });
  // The first track's one sample is the full-size JPEG.
  const table = boxesIn(source, findBox(source, movie, "trak", "mdia", "minf", "stbl"));
  const [sizes, offsets] = ["stsz", "co64"].map((type) => findBox(source, table, type));
  if (sizes && offsets) {
    const [size, offset] = [fieldsOf(source, sizes), fieldsOf(source, offsets)];
    const [, common] = [size(4), size(4), size(4), offset(8)];
    candidates.push({ start: offset(8), length: common || size(4) });
  }
  const blocks = (...boxes: (Span | undefined)[]) => boxes.flatMap((box) => (box ? [partOf(source, box)] : []));
  return withMetadata(largestPreview(source, "cr3", candidates), {
    exif: blocks(...["CMT1", "CMT2"].map((type) => findBox(source, movie, CR3.metadata, type))),
    xmp: blocks(findBox(source, top, CR3.xmp)),
  });
}

function rawFormatOf(source: Source, first: TiffDirectory): string | undefined {
  if (first.span(TAG.dngVersion)) return "dng";
  const signature = readCode(source, 0, 11);
  if (signature.endsWith("CR\x02")) return "cr2";
  if (signature.startsWith("IIU")) return "rw2";
  return /^(IIR|MMO)/.test(signature) ? "orf" : undefined;
}

function allDirectories(first: TiffDirectory): TiffDirectory[] {
  const found = new Map([[first.offset, first]]);
  for (const directory of found.values()) {
    if (found.size >= MOST_DIRECTORIES) break;
    for (const linked of [...directory.linked(TAG.subDirectories), ...directory.linked()]) {
      found.set(linked.offset, linked);
    }
  }
  return [...found.values()];
}

function previewsIn(directory: TiffDirectory): Span[] {
  const strips = stripsOf(directory, 2);
  const pointed = { start: directory.number(TAG.jpegOffset) ?? 0, length: directory.number(TAG.jpegLength) ?? 0 };
  return [pointed].concat(strips.length === 1 ? strips : [], directory.span(TAG.panasonicPreview) ?? []);
}

/** Olympus keeps its preview in the maker note. Newer notes count offsets from their own start. */
function olympusPreviews(source: Source, first: TiffDirectory): Span[] {
  const note = first.linked(TAG.exif)[0]?.span(TAG.makerNote);
  const header = note && /^(OLYMPUS\0|OM SYSTEM\0{3})(II|MM)|^OLYMP\0/.exec(readCode(source, note.start, 14));
  if (!note || !header) return [];
  const base = header[2] ? note.start : 0;
  const dialect = { littleEndian: (header[2] ?? readCode(source, 0, 2)) === "II", offsetBytes: 4 };
  const body = partOf(source, { start: base, length: source.size });
  const root = new TiffDirectory(body, dialect, note.start - base + header[0].length + 2);
  // The settings are either pointed to or stored in place.
  const stored = root.span(OLYMPUS.cameraSettings);
  const inPlace = stored && stored.length > 4 ? [new TiffDirectory(body, dialect, stored.start)] : undefined;
  return (inPlace ?? root.linked(OLYMPUS.cameraSettings)).map((settings) => ({
    start: base + (settings.number(OLYMPUS.previewOffset) ?? 0),
    length: settings.number(OLYMPUS.previewLength) ?? 0,
  }));
}

/** Reads only the header of each candidate. */
function largestPreview(source: Source, format: string, candidates: Span[]): Layout | undefined {
  const previews = candidates.flatMap((preview) => {
    const part = partOf(source, preview);
    try {
      return readCode(part, 0, 2) === "\xff\xd8" ? [{ ...readJpeg(part), format, raw: true, preview }] : [];
    } catch {
      return [];
    }
  });
  return previews.sort((a, b) => b.width * b.height - a.width * a.height)[0];
}

/** The RAW's own metadata goes before that of its preview, which is all there is in RAF and RW2. */
function withMetadata(preview: Layout | undefined, own: MetadataBlocks): Layout {
  if (!preview) {
    throw new KithError("bad-input", "The RAW file has no JPEG preview that can be read", "export a JPEG of it");
  }
  return {
    ...preview,
    exif: [...own.exif, ...preview.exif],
    xmp: own.xmp.length > 0 ? own.xmp : preview.xmp,
    iptc: own.iptc,
    photoshop: own.photoshop ?? preview.photoshop,
  };
}
