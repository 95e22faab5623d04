import { TAG, TiffDirectory } from "../formats/tiff-directory.ts";
import { partOf, readCode, type Source } from "../source.ts";
import { legacyText } from "./legacy-text.ts";

/** A RAW and its preview have up to three between them. */
const MOST_BLOCKS = 8;

export interface Exif {
  /** 1 to 8. */
  orientation: number;
  takenAt?: number;
  camera?: string;
  caption?: string;
  title?: string;
  keywords: string[];
}

/** Where several blocks have a tag, the first counts. The thumbnail's directory, with its own orientation, never does. */
export function readExif(blocks: Source[]): Exif {
  const directories = blocks.slice(0, MOST_BLOCKS).flatMap((block) => {
    const prefixed = readCode(block, 0) === "Exif";
    const first = TiffDirectory.first(prefixed ? partOf(block, { start: 6, length: block.size }) : block);
    return [first, ...first.linked(TAG.exif)];
  });
  const holder = (tag: number) => directories.find((directory) => directory.span(tag));
  const text = (tag: number) => {
    const bytes = holder(tag)?.bytes(tag);
    return bytes ? legacyText(bytes).trim() : "";
  };
  const windowsText = (tag: number) => holder(tag)?.bytes(tag)?.toString("utf16le").split("\0")[0];

  const orientation = holder(TAG.orientation)?.number(TAG.orientation) ?? 1;
  const [make, model] = [text(TAG.make), text(TAG.model)];
  const modelNamesMake = model.toLowerCase().startsWith(make.split(" ")[0].toLowerCase());
  return {
    orientation: orientation >= 1 && orientation <= 8 ? orientation : 1,
    takenAt: wallClock(`${text(TAG.taken)}.${text(TAG.takenFraction)}`),
    camera: (modelNamesMake ? model : `${make} ${model}`.trim()) || undefined,
    caption: text(TAG.description),
    title: windowsText(TAG.windowsTitle),
    keywords: windowsText(TAG.windowsKeywords)?.split(";") ?? [],
  };
}

/** An EXIF or XMP date as if its clock time were UTC, in milliseconds. A camera with no clock set writes zeros. */
export function wallClock(text: string | undefined): number | undefined {
  const parts = /^(\d{4})[-:](\d\d)[-:](\d\d)(?:[T ](\d\d:\d\d)(:\d\d(?:\.\d+)?)?)?/.exec(text ?? "");
  const time = parts ? Date.parse(`${parts[1]}-${parts[2]}-${parts[3]}T${parts[4] ?? "00:00"}${parts[5] ?? ""}Z`) : NaN;
  return Number.isNaN(time) ? undefined : time;
}
