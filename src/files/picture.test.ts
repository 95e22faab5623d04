import { readFileSync } from "node:fs";
import fc from "fast-check";
import sharp from "sharp";
import { describe, expect, it } from "vitest";
import {
  bitmap,
  CORNERS,
  cornersOf,
  drawn,
  exiftool,
  largestDifference,
  quarters,
  RAW_FORMATS,
  rawFile,
  scratchFolder,
} from "../../test/pictures.ts";
import { KithError } from "../errors.ts";
import { openPicture } from "./picture.ts";

/** `quarters()` through `heif-enc -q 90`. */
const HEIC = readFileSync(new URL("../../test/fixtures/quarters.heic", import.meta.url));
/** Which stored quarter is shown in each corner, by EXIF orientation. */
const SHOWN = ["0123", "0123", "1032", "3210", "2301", "0213", "2031", "3120", "1302"];

const open = (bytes, name = "a.jpg") => openPicture(scratchFolder().put(name, bytes));

async function expectQuarters(picture, orientation = 1, tolerance = 6) {
  const expected = [...SHOWN[orientation]].flatMap((quarter) => CORNERS[quarter]);
  expect(largestDifference(cornersOf(await picture.pixels()).flat(), expected)).toBeLessThanOrEqual(tolerance);
}

/** sharp's P3 profile with ProPhoto's primaries, as D50 XYZ, in place of its own. */
async function proPhotoProfile() {
  const { icc } = await sharp(await quarters().withIccProfile("p3").png().toBuffer()).metadata();
  const primaries = { rXYZ: [0.7977, 0.288, 0], gXYZ: [0.1352, 0.7119, 0], bXYZ: [0.0313, 0.0001, 0.8249] };
  for (const [tag, values] of Object.entries(primaries)) {
    const start = icc.readUInt32BE(icc.indexOf(tag) + 4) + 8;
    for (const [index, value] of values.entries()) icc.writeInt32BE(Math.round(value * 65_536), start + 4 * index);
  }
  return icc;
}

async function everyFormat() {
  const files = { bmp: await bitmap(), heic: HEIC };
  for (const format of ["jpeg", "png", "webp", "gif", "tiff", "avif"]) {
    files[format] = await quarters().toFormat(format, { quality: 95, effort: 1, palette: false }).toBuffer();
  }
  return files;
}

describe("formats", () => {
  it("go by content, whatever the name", async () => {
    for (const [format, bytes] of Object.entries(await everyFormat())) {
      const picture = await open(bytes, format === "jpeg" ? "a.png" : "a.jpeg");
      expect(picture).toMatchObject({ format, raw: false, width: 96, height: 64, warnings: [] });
      await expectQuarters(picture);
    }
  });

  it.each(RAW_FORMATS)("give a %s file's largest preview, turned once", async (format) => {
    const preview = await quarters().withMetadata({ orientation: 6 }).jpeg().toBuffer();
    const picture = await open(await rawFile(format, preview, 6), `a.${format.toUpperCase()}`);
    const shot = { camera: "ACME One", takenAt: Date.UTC(2024, 4, 6, 7, 8, 9) };
    expect(picture).toMatchObject({ format, raw: true, width: 64, height: 96, ...shot, warnings: [] });
    await expectQuarters(picture, 6);
  });

  it("of the generated RAW files are those in which ExifTool finds the same preview", async () => {
    const { put } = scratchFolder();
    const preview = await quarters().jpeg().toBuffer();
    // ExifTool wants a fuller track description in a CR3 than the generator writes.
    const formats = RAW_FORMATS.filter((format) => format !== "cr3");
    const paths = await Promise.all(formats.map(async (format) => put(`a.${format}`, await rawFile(format, preview))));
    const tail = preview.subarray(-30);
    for (const found of JSON.parse(await exiftool("-j", "-b", "-a", "-G4", "-preview:all", "-JpgFromRaw", ...paths))) {
      const previews = Object.values(found).map((text) => Buffer.from(text.replace("base64:", ""), "base64"));
      expect(
        previews.some((bytes) => bytes.includes(tail)),
        found.SourceFile,
      ).toBe(true);
    }
  });

  it("name the reason for a RAW with no preview", async () => {
    await expect(open(await rawFile("arw", Buffer.from("no JPEG")), "a.arw")).rejects.toThrow(/no JPEG preview/);
  });

  it("include BigTIFF, tiles, lossless WebP and interlaced PNG", async () => {
    const tiff = quarters().tiff({ bigtiff: true, tile: true, compression: "lzw" });
    for (const image of [tiff, quarters().webp({ lossless: true }), quarters().png({ progressive: true })]) {
      await expectQuarters(await open(await image.toBuffer()), 1, 0);
    }
  });

  it("open awkward names exactly", async () => {
    const jpeg = await quarters().jpeg().toBuffer();
    for (const name of ["Ca\u0303o.jpg", "-a 'b' %20 #1.jpg", "a.jpg[1].jpg"])
      await expectQuarters(await open(jpeg, name));
  });
});

describe("orientation", () => {
  it.each([0, 1, 2, 3, 4, 5, 6, 7, 8])("%i is applied once", async (orientation) => {
    const bytes = await quarters().withMetadata({ orientation: 8 }).jpeg().toBuffer();
    bytes[bytes.indexOf(Buffer.from([0x12, 1, 3, 0, 1, 0, 0, 0, 8])) + 8] = orientation;
    const picture = await open(bytes);
    expect([picture.width, picture.height]).toEqual(orientation < 5 ? [96, 64] : [64, 96]);
    await expectQuarters(picture, orientation);
  });

  it.each(["png", "webp", "tiff", "avif"])("is applied once in %s", async (format) => {
    const image = quarters()
      .withMetadata({ orientation: 6 })
      .toFormat(format, { lossless: true, effort: 1, palette: false });
    const picture = await open(await image.toBuffer());
    expect([picture.width, picture.height]).toEqual([64, 96]);
    await expectQuarters(picture, 6);
  });

  it("comes from EXIF in a HEIC whose container has none", async () => {
    const path = scratchFolder().put("a.heic", HEIC);
    await exiftool("-Orientation#=6", path);
    await expectQuarters(await openPicture(path), 6);
  });
});

describe("colour", () => {
  it("is converted from a profile, in small and large pictures", async () => {
    for (const image of [quarters().png(), quarters().jpeg(), quarters(2400, 2400).jpeg({ optimiseCoding: false })]) {
      const bytes = await image.withIccProfile("p3").toBuffer();
      const stored = await sharp(bytes, { ignoreIcc: true }).resize(224, 224, { fit: "fill" }).raw().toBuffer();
      expect(largestDifference(cornersOf(stored).flat(), CORNERS.flat())).toBeGreaterThan(15);
      await expectQuarters(await open(bytes));
    }
  });

  it("is converted from 16-bit ProPhoto", async () => {
    const { put } = scratchFolder();
    const image = quarters()
      .toColourspace("rgb16")
      .withIccProfile(put("prophoto.icc", await proPhotoProfile()));
    const bytes = await image.png().toBuffer();
    const stored = await sharp(bytes, { ignoreIcc: true }).raw().toBuffer();
    expect(largestDifference(stored.subarray(0, 3), CORNERS[0])).toBeGreaterThan(30);
    await expectQuarters(await open(bytes));
  });

  it("is converted from CMYK, with or without a profile, and from 16 bits", async () => {
    const printable = [170, 110, 90];
    const cmyk = () => drawn(16, 16, () => printable).toColourspace("cmyk");
    for (const image of [cmyk().jpeg(), cmyk().withIccProfile("cmyk").jpeg(), cmyk().tiff({ compression: "lzw" })]) {
      const [colour] = cornersOf(await (await open(await image.toBuffer())).pixels());
      expect(largestDifference(colour, printable)).toBeLessThan(12);
    }
    await expectQuarters(await open(await quarters().toColourspace("rgb16").png().toBuffer()), 1, 1);
  });

  it("has three channels for grey", async () => {
    const grey = (...alpha) => drawn(8, 8, () => [90, 90, 90, ...alpha]);
    const images = [grey().toColourspace("b-w").jpeg(), grey(255).toColourspace("grey16").png()];
    for (const image of images) {
      expect(
        largestDifference(await (await open(await image.toBuffer())).pixels(), Array(150_528).fill(90)),
      ).toBeLessThan(2);
    }
  });

  it.each(["gif", "webp"])("is that of an animated %s's first frame", async (format) => {
    const frames = await Promise.all([quarters(), quarters().negate()].map((frame) => frame.png().toBuffer()));
    const animated = sharp(frames, { join: { animated: true } }).toFormat(format, { lossless: true });
    await expectQuarters(await open(await animated.toBuffer()));
  });

  it.each([
    ["dark", [0, 0], 255],
    ["white", [255, 255], 0],
    ["dark and white", [0, 255], 128],
  ])("shows %s lines on transparency", async (_, inks, background) => {
    const lines = drawn(224, 224, (x) => (x % 20 < 4 ? [...Array(3).fill(inks[x < 100 ? 0 : 1]), 255] : [0, 0, 0, 0]));
    const pixels = await (await open(await lines.png().toBuffer())).pixels();
    expect([1, 10, 201].map((x) => pixels[3 * x])).toEqual([inks[0], background, inks[1]]);
  });
});

describe("the hash", () => {
  it("stays when ExifTool edits keywords", async () => {
    const { put } = scratchFolder();
    const { bmp: _, ...files } = await everyFormat();
    for (const format of ["nef", "dng", "arw"]) files[format] = await rawFile(format, files.jpeg);
    const paths = Object.entries(files).map(([format, bytes]) => put(`a.${format}`, bytes));
    const before = await Promise.all(paths.map(openPicture));
    await exiftool("-XMP:Subject=heron", "-IPTC:Keywords=heron", "-EXIF:ImageDescription=A heron", ...paths);
    for (const [index, path] of paths.entries()) {
      const after = await openPicture(path);
      expect([path, after.hash, after.description.keywords]).toEqual([path, before[index].hash, [["heron"]]]);
    }
  });

  it("follows the pixels, the orientation and the profile, but not a trailer", async () => {
    const images = [quarters(), quarters().negate(), quarters().withIccProfile("p3")];
    images.push(...[3, 6].map((orientation) => quarters().withMetadata({ orientation })));
    const files = await Promise.all(images.map((image) => image.jpeg().toBuffer()));
    files.push(Buffer.concat([files[0], Buffer.from("trailer")]));
    const hashes = await Promise.all(files.map(async (bytes) => Buffer.from((await open(bytes)).hash).toString("hex")));
    expect(hashes.map((hash) => hashes.indexOf(hash))).toEqual([0, 1, 2, 3, 4, 0]);
    expect(hashes[0]).toHaveLength(32);
  });

  it("is the same for a file that is read in pieces", async () => {
    const { jpeg, tiff } = await everyFormat();
    for (const bytes of [jpeg, tiff]) {
      const [small, large] = [await open(bytes), await open(Buffer.concat([bytes], 33 * 1024 * 1024))];
      expect(large.hash).toEqual(small.hash);
      await expectQuarters(large);
    }
  });
});

describe("damage", () => {
  it.each([96, 2400])("that viewers pass over doesn't matter in a JPEG of %i pixels", async (side) => {
    const jpeg = await quarters(side, side).jpeg().toBuffer();
    const withStray = (at) => Buffer.concat([jpeg.subarray(0, at), Buffer.from([0, 1, 2]), jpeg.subarray(at)]);
    const tables = jpeg.indexOf(Buffer.from([0xff, 0xc4]));
    for (const bytes of [jpeg.subarray(0, -2), withStray(tables), withStray(jpeg.length - 2)]) {
      await expectQuarters(await open(bytes));
    }
  });

  it("is named", async () => {
    const { jpeg, png } = await everyFormat();
    await expect(open("")).rejects.toThrow("The file is empty.");
    await expect(open("<html>")).rejects.toThrow(/isn't a picture/);
    await expect(open(jpeg.subarray(0, 100))).rejects.toThrow(/JPEG file is damaged/);
    await expect((await open(png.subarray(0, -60))).pixels()).rejects.toThrow(/can't be decoded/);
    await expect(openPicture("no-such.jpg")).rejects.toMatchObject({ code: "not-found" });
  });

  it("gives pixels or a KithError, wherever it lies", async () => {
    const files = { ...(await everyFormat()) };
    for (const format of RAW_FORMATS) files[format] = await rawFile(format, files.jpeg);
    const { put } = scratchFolder();
    const damage = fc.tuple(fc.constantFrom(...Object.keys(files)), fc.nat(), fc.option(fc.nat(255), { freq: 3 }));
    const property = fc.asyncProperty(damage, async ([format, place, byte]) => {
      const at = place % files[format].length;
      const bytes = byte === null ? files[format].subarray(0, at) : Buffer.from(files[format]).fill(byte, at, at + 1);
      const result = await openPicture(put(`a.${format}`, bytes))
        .then((picture) => picture.pixels())
        .catch((error) => error);
      return result instanceof KithError || result.length === 224 * 224 * 3;
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("includes a size past the limits, seen from the header", async () => {
    const png = await quarters().png({ progressive: true }).toBuffer();
    const claiming = (side) => {
      for (const at of [16, 20]) png.writeUInt32BE(side, at);
      return open(png);
    };
    await expect(claiming(40_000)).rejects.toMatchObject({
      code: "limit",
      message: expect.stringMatching(/1,000 megapixels/),
    });
    await expect((await claiming(20_000)).pixels()).rejects.toThrow(/250 megapixels/);
  });
});

it("refuses a bitmap whose palette is larger than the file, before room is made for it", async () => {
  const bytes = await bitmap();
  bytes.writeUInt32LE(30_000_000, 46);
  await expect(openPicture(scratchFolder().put("a.bmp", bytes))).rejects.toThrow("palette");
});
