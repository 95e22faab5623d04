import { isUtf8 } from "node:buffer";
import { readLayout } from "../formats/format.ts";
import { segmentsToScan } from "../formats/jpeg.ts";
import { readEmbedded } from "../metadata/embedded.ts";
import { readExif } from "../metadata/exif.ts";
import { readIptc } from "../metadata/iptc.ts";
import { chooseKeywords, describe } from "../metadata/reconcile.ts";
import { parseXmp } from "../metadata/xmp.ts";
import { memorySource } from "../source.ts";
import { FIELDS, type Fields, sameItems, TEXT_FIELDS } from "./fields.ts";
import { notEmbeddable, withIptcFields } from "./iptc-fields.ts";
import type { Carrier } from "./sidecar-file.ts";
import { EMPTY_PACKET, readXmpFields, withXmpFields } from "./xmp-fields.ts";

/** The blocks of a picture that are to be replaced. */
export interface Blocks {
  xmp: Buffer;
  iptc?: Buffer;
  /** Whether the digest may be renewed, which tells readers that XMP has caught up with IPTC. */
  digest: boolean;
  /** By ExifTool's names; an empty value removes the tag. */
  exif: [tag: string, value: string][];
}

export interface PictureCarrier extends Carrier {
  blocksFor(fields: Fields): Blocks;
}

const EXIF_TAGS = { windows: "XPKeywords", windowsTitle: "XPTitle", exifCaption: "ImageDescription" };
const EXIF_FIELDS = Object.keys(EXIF_TAGS) as (keyof typeof EXIF_TAGS)[];

/** Reads a picture's keyword fields. Throws where embedding might cost other metadata. */
export function readPictureFile(bytes: Buffer, path: string): PictureCarrier {
  const layout = readLayout(memorySource(bytes), path);
  const { description, warnings } = readEmbedded(layout);
  if (warnings.length > 0)
    throw notEmbeddable(warnings[0].replace(/ was passed over: (.*?)\.?$/, " can't be read ($1)"));
  const [main, ...more] = layout.xmp.map((block) => block.read(0, block.size));
  if (main && (!isUtf8(main) || main.subarray(0, 2).includes(0))) throw notEmbeddable("Its XMP isn't UTF-8");
  const hasKeywords = (block: Buffer) =>
    block.includes("<") && Object.keys(readXmpFields(block.toString())).some((field) => !(field in TEXT_FIELDS));
  if (more.some(hasKeywords)) throw notEmbeddable("Its keywords are spread over several XMP packets");

  const packet = main?.includes("<") ? main.toString() : EMPTY_PACKET;
  const [exif, iptc] = [readExif(layout.exif), readIptc(layout.photoshop, layout.iptc)];
  const present = (...texts: (string | undefined)[]) =>
    texts.some(Boolean) ? texts.flatMap((text) => text || []) : undefined;
  const fields: Fields = {
    ...readXmpFields(packet),
    iptc: iptc?.keywords,
    iptcTitle: present(iptc?.title),
    iptcCaption: present(iptc?.caption),
    windows: present(...exif.keywords),
    windowsTitle: present(exif.title),
    exifCaption: present(exif.caption),
  };
  // TIFF stores IPTC in units of four bytes, and the digest covers the padding.
  const padded = (block?: Buffer) => (block && layout.iptc ? Buffer.concat([block], (block.length + 3) & ~3) : block);
  const xmpIsCurrent = () => {
    const asIfRenewed = {
      xmp: parseXmp(packet.split("<?xpacket end")[0]),
      exif,
      iptc: iptc && { ...iptc, newerThanXmp: false },
    };
    return JSON.stringify(describe(asIfRenewed, chooseKeywords(asIfRenewed))) === JSON.stringify(description);
  };
  return {
    fields,
    description,
    blocksFor: (wanted) => ({
      xmp: Buffer.from(withXmpFields(packet, wanted)),
      iptc: iptc && padded(withIptcFields(iptc.block, fields, wanted)),
      digest: !iptc?.newerThanXmp || xmpIsCurrent(),
      exif: EXIF_FIELDS.filter((field) => !sameItems(wanted[field], fields[field])).map((field) => [
        EXIF_TAGS[field],
        (wanted[field] ?? []).join(";"),
      ]),
    }),
  };
}

/** Throws unless the rewritten picture has these fields, and its other XMP packets as they were. */
export function checkPictureFile(old: Buffer, bytes: Buffer, path: string, wanted: Fields, blocks: Blocks): Carrier {
  const [[, ...before], [main, ...after]] = [old, bytes].map((one) =>
    readLayout(memorySource(one), path).xmp.map((block) => block.read(0, block.size).toString()),
  );
  const carrier = readPictureFile(bytes, path);
  const isRight = (field: keyof Fields) => sameItems(carrier.fields[field] ?? [], wanted[field] ?? []);
  // ExifTool adds the wrapper and padding where they are missing.
  const trimmed = (text = "") =>
    text
      .split("<?xpacket end")[0]
      .replace(/<\?xpacket begin[^>]*>|\0/g, "")
      .trim();
  if (
    trimmed(main) !== trimmed(blocks.xmp.toString()) ||
    !sameItems(before, after) ||
    !FIELDS.filter((field) => /^(iptc|windows|exif)/.test(field)).every(isRight)
  ) {
    throw notEmbeddable("Its metadata didn't come out as intended, so it was left as it is");
  }
  return carrier;
}

const EXTENDED_XMP = "http://ns.adobe.com/xmp/extension/\0";
const HIDDEN_XMP = "Kith://ns.adobe.com/xmp/extension/\0";

function renameSegments(bytes: Buffer, from: string, to: string): Buffer {
  const isNamed = ({ body }: { body: Buffer }) => body.toString("latin1", 0, from.length) === from;
  if (bytes.readUInt16BE(0) !== 0xffd8 || !segmentsToScan(memorySource(bytes), 2).some(isNamed)) return bytes;
  const copy = Buffer.from(bytes);
  for (const { body } of segmentsToScan(memorySource(copy), 2).filter(isNamed)) body.write(to, "latin1");
  return copy;
}

/**
 * Given a new packet for a JPEG, ExifTool drops the extended XMP, where phones keep depth maps and the unedited
 * picture. Under a name that it doesn't know, it copies those segments as they are.
 */
export const hideExtendedXmp = (bytes: Buffer): Buffer => renameSegments(bytes, EXTENDED_XMP, HIDDEN_XMP);
export const showExtendedXmp = (bytes: Buffer): Buffer => renameSegments(bytes, HIDDEN_XMP, EXTENDED_XMP);
