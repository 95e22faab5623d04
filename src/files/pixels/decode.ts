import { readFile } from "node:fs/promises";
import { toNamespacedPath } from "node:path";
import { crc32, deflateSync } from "node:zlib";
import sharp, { type ResizeOptions, type Sharp } from "sharp";
import { KithError } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { damaged, type Layout } from "../formats/layout.ts";
import { blockMeans } from "./block-means.ts";
import { flatten } from "./flatten.ts";
import { LONGEST_SIDE, type Raster, SIDE, squash } from "./square.ts";

// Indexing runs a process on each core, and sees no picture twice.
sharp.concurrency(1);
sharp.cache(false);

/** From this shorter side up, a JPEG's block means hold nearly all the detail that is left at the model's size. */
const BLOCK_MEANS_SIDE = 2400;
/** Up to 1 GB of RGBA. */
const WHOLE_DECODE_PIXELS = 250_000_000;
const PNG_HEADER_BYTES = 33;

/** A picture's bytes, or the path of one that is too large to hold. */
export type Encoded = Buffer | string;

/** What a picture is decoded for. */
interface Purpose {
  /** Whether an eighth of a JPEG's size has enough detail. */
  takesMeans: boolean;
  /** The size that libvips shrinks a picture to, streaming it; none where it is small enough. */
  shrinkTo(size: Size): ResizeOptions | undefined;
  /** The last step before colours are converted, which then costs the least. */
  finish(raster: Raster): Raster;
}

/** The first frame as the model's square, in sRGB but not yet turned. */
export async function decode(encoded: Encoded, layout: Layout): Promise<Uint8Array> {
  const square = await decodeFor(encoded, layout, {
    takesMeans: Math.min(layout.width, layout.height) >= BLOCK_MEANS_SIDE,
    shrinkTo: ({ width, height }) =>
      Math.max(width, height) <= LONGEST_SIDE
        ? undefined
        : { width: Math.min(width, SIDE), height: Math.min(height, SIDE), fit: "fill", kernel: "linear" },
    finish: (raster) => ({ data: squash(raster), width: SIDE, height: SIDE, channels: 3 }),
  });
  return square.data;
}

/** The first frame in its own shape with no side longer than `side`, in sRGB but not yet turned. */
export function decodeToFit(encoded: Encoded, layout: Layout, side: number): Promise<Raster> {
  return decodeFor(encoded, layout, {
    takesMeans: Math.max(layout.width, layout.height) >= 8 * side,
    shrinkTo: ({ width, height }) =>
      Math.max(width, height) <= side ? undefined : { width: side, height: side, fit: "inside" },
    finish: (raster) => raster,
  });
}

async function decodeFor(encoded: Encoded, layout: Layout, { takesMeans, shrinkTo, finish }: Purpose): Promise<Raster> {
  // Converting from sRGB to sRGB would take longer than decoding.
  const profile = layout.profile?.includes("sRGB IEC61966-2.1\0") ? undefined : layout.profile;
  const means = takesMeans ? await meansOf(encoded, layout) : undefined;
  if (!means && layout.decodedWhole && layout.width * layout.height > WHOLE_DECODE_PIXELS) {
    const problem = `The picture can't be read in strips, and is past the limit of ${WHOLE_DECODE_PIXELS / 1e6} megapixels for such files`;
    throw new KithError("limit", problem, "save it as a TIFF in strips, or as a baseline JPEG");
  }
  const fitted = async (raster: Raster) => {
    const size = shrinkTo(raster);
    return finish(flatten(size ? await rasterOf(sharpOf(raster), size) : raster));
  };
  const raster = means ?? (await decodeWithoutSharp(encoded, layout));
  if (raster) {
    const finished = await fitted(raster);
    return profile ? toSrgb(finished, profile) : finished;
  }
  const image = sharp(inputOf(encoded, layout), {
    // Viewers show a JPEG with stray bytes or no end marker.
    failOn: layout.codec === "jpeg" ? "none" : "error",
    // The decoder may find a larger picture than the header that was checked, as in a GIF whose frame outgrows it.
    limitInputPixels: layout.decodedWhole ? WHOLE_DECODE_PIXELS : LIMITS.picturePixels,
    unlimited: layout.codec !== "svg",
    ignoreIcc: profile !== layout.profile,
  });
  return fitted(await rasterOf(image, shrinkTo(layout)));
}

function inputOf(encoded: Encoded, { ballast = [] }: Layout): Encoded {
  // Node.js lifts Windows' limit of 260 characters for its own calls only.
  if (typeof encoded === "string") return toNamespacedPath(encoded);
  if (ballast.length === 0) return encoded;
  const starts = [0, ...ballast.map(({ start, length }) => start + length)];
  return Buffer.concat(starts.map((start, index) => encoded.subarray(start, ballast[index]?.start)));
}

async function bytesOf(encoded: Encoded): Promise<Buffer> {
  return typeof encoded === "string" ? readFile(encoded) : encoded;
}

async function meansOf(encoded: Encoded, { codec, decodedWhole }: Layout): Promise<Raster | undefined> {
  // A baseline file that is too large to hold is better streamed.
  const streams = typeof encoded === "string" && !decodedWhole;
  if (codec !== "jpeg" || streams) return undefined;
  return blockMeans(await bytesOf(encoded));
}

async function decodeWithoutSharp(encoded: Encoded, layout: Layout): Promise<Raster | undefined> {
  if (layout.codec === "heic") return (await import("./heic.ts")).decodeHevc(await bytesOf(encoded));
  if (layout.codec !== "bmp") return undefined;
  const { decode: decodeBmp } = await import("bmp-ts");
  const bytes = await bytesOf(encoded);
  let bitmap: ReturnType<typeof decodeBmp>;
  try {
    bitmap = decodeBmp(bytes, { toRGBA: true, maxResolutionInMP: Infinity });
  } catch (error) {
    // It leaves it to the runtime to notice an offset or a colour that the file doesn't have.
    throw error instanceof RangeError || error instanceof TypeError
      ? damaged("BMP", "its data doesn't fit its header")
      : error;
  }
  const { data, width, height } = bitmap;
  // Most bitmaps have no use for the fourth byte, and leave it at zero.
  let alpha = 0;
  for (let at = 3; at < data.length; at += 4) alpha |= data[at];
  for (let at = 3; alpha === 0 && at < data.length; at += 4) data[at] = 255;
  return { data, width, height, channels: 4 };
}

type Size = Pick<Raster, "width" | "height">;

export function sharpOf({ data, width, height, channels }: Raster): Sharp {
  return sharp(data, { raw: { width, height, channels: channels === 3 ? 3 : 4 }, limitInputPixels: false });
}

async function rasterOf(image: Sharp, size?: ResizeOptions): Promise<Raster> {
  if (size) image.resize(size);
  const { data, info } = await image.raw().toBuffer({ resolveWithObject: true });
  return { data, width: info.width, height: info.height, channels: info.channels };
}

/** sharp takes an input profile only from a file, so the pixels go through a PNG that carries it. */
async function toSrgb(raster: Raster, profile: Buffer): Promise<Raster> {
  const space = profile.toString("latin1", 16, 20) === "GRAY" ? "b-w" : "srgb";
  const png = await sharpOf(raster).toColourspace(space).png({ compressionLevel: 0 }).toBuffer();
  const chunk = Buffer.concat([Buffer.from("sizeiCCPicc\0\0"), deflateSync(profile, { level: 0 }), Buffer.alloc(4)]);
  chunk.writeUInt32BE(chunk.length - 12);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  const tagged = Buffer.concat([png.subarray(0, PNG_HEADER_BYTES), chunk, png.subarray(PNG_HEADER_BYTES)]);
  return rasterOf(sharp(tagged, { failOn: "none" }));
}
