import { extname } from "node:path";
import { KithError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { piecesOf, readCode, type Source } from "../source.ts";
import { readGif } from "./gif.ts";
import { readHeif } from "./heif.ts";
import { readJpeg } from "./jpeg.ts";
import { damaged, type Layout } from "./layout.ts";
import { metered } from "./metered.ts";
import { readPng } from "./png.ts";
import { readCr3, readRaf, readTiffOrRaw } from "./raw.ts";
import { readSvg } from "./svg.ts";
import { readWebp } from "./webp.ts";

const RAW_EXTENSIONS = new Set("arw cr2 cr3 dng nef nrw orf pef raf rw2 rwl".split(" "));
const OTHER_EXTENSIONS = new Set("avif bmp gif heic heif hif jfif jpe jpeg jpg png svg tif tiff webp".split(" "));

const READERS: [name: string, signature: RegExp, read: (source: Source, rawName?: string) => Layout][] = [
  ["JPEG", /^\xff\xd8/, readJpeg],
  ["PNG", /^\x89PNG/, readPng],
  ["WebP", /^RIFF.{4}WEBP/s, readWebp],
  ["GIF", /^GIF8[79]a/, readGif],
  ["TIFF", /^(II[*+U]\0|MM\0[*+]|IIR[OS]|MMOR)/, readTiffOrRaw],
  ["RAF", /^FUJIFILMCCD/, readRaf],
  ["CR3", /^.{4}ftypcrx /s, readCr3],
  ["HEIF", /^.{4}ftyp(hei[cxms]|hev[cx]|mif[12]|msf1|avi[fs])/s, readHeif],
  ["BMP", /^BM.{13}\0{3}/s, readBmp],
  ["SVG", /^(\xef\xbb\xbf)?\s*<(svg|\?xml|!--|!DOCTYPE svg)/, readSvg],
];

const extensionOf = (name: string) => extname(name).slice(1).toLowerCase();

/** The name only decides which files are looked at. Their content decides how they are read. */
export function hasPictureName(name: string): boolean {
  const extension = extensionOf(name);
  return OTHER_EXTENSIONS.has(extension) || RAW_EXTENSIONS.has(extension);
}

export function rawExtensionOf(name: string): string | undefined {
  const extension = extensionOf(name);
  return RAW_EXTENSIONS.has(extension) ? extension : undefined;
}

export function readLayout(source: Source, fileName: string): Layout {
  if (source.size === 0) throw new KithError("bad-input", "The file is empty");
  const start = readCode(source, 0, 32);
  const reader = READERS.find(([, signature]) => signature.test(start));
  if (!reader) throw new KithError("bad-input", "The file isn't a picture in a format that Kith reads");
  const [name, , read] = reader;
  try {
    const layout = read(metered(source), rawExtensionOf(fileName));
    if (!(layout.width > 0 && layout.height > 0)) throw damaged(name, "its header gives no size");
    if (Math.max(layout.width, layout.height) <= LIMITS.pictureSide) return layout;
    const problem = `At ${layout.width} × ${layout.height}, the picture is past the limit of ${LIMITS.pictureSide.toLocaleString("en")} pixels a side`;
    throw new KithError("limit", problem, "save a smaller copy");
  } catch (error) {
    // The readers leave it to Buffer to notice a field that lies outside the file.
    throw error instanceof RangeError ? damaged(name, "its header is cut short") : error;
  }
}

function readBmp(source: Source): Layout {
  const header = source.read(18, 8);
  const [width, height] = [header.readInt32LE(0), Math.abs(header.readInt32LE(4))];
  // The decoder makes room for the palette before it reads it.
  const hasColourCount = source.read(14, 4).readUInt32LE(0) >= 40;
  if (hasColourCount && 4 * source.read(46, 4).readUInt32LE(0) > source.size)
    throw damaged("BMP", "its palette is cut short");
  const imageData = piecesOf(source, [{ start: 0, length: source.size }]);
  return { format: "bmp", codec: "bmp", width, height, decodedWhole: true, imageData, exif: [], xmp: [] };
}
