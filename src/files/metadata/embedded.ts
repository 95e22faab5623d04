import { reasonOf } from "../../errors.ts";
import { LIMITS } from "../../limits.ts";
import { type Description, tidySource } from "../description.ts";
import type { MetadataBlocks } from "../formats/layout.ts";
import type { Source } from "../source.ts";
import { readExif, wallClock } from "./exif.ts";
import { readIptc } from "./iptc.ts";
import { chooseKeywords, describe } from "./reconcile.ts";
import { parseXmp, type Xmp } from "./xmp.ts";

const MOST_WARNINGS = 5;
/** A few programs add a second packet, and each may unpack to the limit. */
const MOST_PACKETS = 8;

export interface Embedded {
  orientation: number;
  /** The camera's clock time as if it were UTC, in milliseconds. */
  takenAt?: number;
  camera?: string;
  description: Description;
  /** Metadata that was passed over. With any of these, a keyword's absence doesn't show that it was removed. */
  warnings: string[];
}

/** Never throws: a block that doesn't parse becomes a warning, and the others still count. */
export function readEmbedded(blocks: MetadataBlocks): Embedded {
  const warnings = new Set<string>();
  const attempt = <T>(what: string, read: () => T): T | undefined => {
    try {
      return read();
    } catch (error) {
      warnings.add(`${what} was passed over: ${error instanceof RangeError ? "it is damaged." : reasonOf(error)}`);
      return undefined;
    }
  };
  const exif = attempt("Its EXIF metadata", () => readExif(blocks.exif));
  const iptc = attempt("Its IPTC metadata", () => readIptc(blocks.photoshop, blocks.iptc));
  const packets = blocks.xmp
    .slice(0, MOST_PACKETS)
    .map((block) => attempt("Its XMP metadata", () => readPacket(block)));
  if (blocks.xmp.length > MOST_PACKETS)
    warnings.add(`Some XMP metadata was passed over: it has over ${MOST_PACKETS} packets.`);
  const xmp: Xmp = Object.assign({}, ...packets.toReversed());

  const fields = { xmp, iptc, exif };
  const keywords = chooseKeywords(fields).filter((path) => attempt("A keyword", () => tidySource([path])));
  return {
    orientation: exif?.orientation ?? 1,
    takenAt: exif?.takenAt ?? wallClock(xmp.taken?.[0]) ?? wallClock(xmp.created?.[0]),
    camera: exif?.camera,
    description: attempt("Its description", () => describe(fields, keywords)) ?? { keywords: [], captions: [] },
    warnings: [...warnings].slice(0, MOST_WARNINGS),
  };
}

function readPacket(block: Source): Xmp {
  if (block.size > LIMITS.sidecarBytes) throw new Error(`it is larger than ${LIMITS.sidecarBytes >> 20} MB.`);
  const bytes = block.read(0, block.size);
  // The standard allows UTF-16, which shows in the first "<".
  const encoding = { "003c": "utf-16be", "3c00": "utf-16le" }[bytes.toString("hex", 0, 2)];
  const text = new TextDecoder(encoding).decode(bytes);
  // Writers that edit in place leave padding, or the tail of an older packet, after the end.
  const end = text.indexOf("<?xpacket end");
  return text.includes("<") ? parseXmp(end < 0 ? text : text.slice(0, end)) : {};
}
