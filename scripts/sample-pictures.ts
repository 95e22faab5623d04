import { readdirSync } from "node:fs";
import { join } from "node:path";
import sharp from "sharp";
import { corel, dataPath } from "../bench/harness/data.ts";
import { pictureInput } from "../src/model/encoders.ts";
import { PICTURE_SIDE } from "../src/model/shape.ts";
import { packageFile } from "../src/package-file.ts";
import { type Random, sample } from "../src/vectors/random.ts";

/** Photographs small and large, drawings and blank frames. None is in a set that accuracy is scored on. */
export async function samplePictures(corelCount: number, random: Random) {
  const within = (folder: string) => readdirSync(folder).map((name) => join(folder, name));
  const files = [
    ...sample(
      corel().filter(({ split }) => split === "train"),
      corelCount,
      random,
    ).map(({ file }) => file),
    ...["exif-samples", "photoprism", "sharp"]
      .flatMap((folder) => within(dataPath("metadata-samples/files", folder)))
      .filter((file) => /\.(jpg|png|gif|avif|tiff)$/.test(file) && !/landscape_[2-8]/.test(file)),
    ...sample(within(packageFile("node_modules/openmoji/color/svg")), 6, random),
    ...sample(within(packageFile("node_modules/openmoji/black/svg")), 3, random),
  ];
  const decoded = files.map((file) =>
    sharp(file, { density: 224 })
      .flatten({ background: "white" })
      .resize(PICTURE_SIDE, PICTURE_SIDE, { fit: "fill" })
      .toColourspace("srgb")
      .raw()
      .toBuffer(),
  );
  const blank = [0, 255].map((level) => new Uint8Array(PICTURE_SIDE ** 2 * 3).fill(level));
  return [...(await Promise.all(decoded)), ...blank].map(pictureInput);
}
