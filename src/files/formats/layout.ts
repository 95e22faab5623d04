import { KithError } from "../../errors.ts";
import type { Source, Span } from "../source.ts";

/** Where a picture's metadata lies. Nothing is parsed yet, so that broken metadata can't cost the picture. */
export interface MetadataBlocks {
  /** TIFF structures, as EXIF is stored. */
  exif: Source[];
  xmp: Source[];
  /** Photoshop's resource list, which holds IPTC and its digest. */
  photoshop?: Source;
  iptc?: Source;
}

/** What a file's container says, read without decoding a pixel. */
export interface Layout extends MetadataBlocks {
  format: string;
  codec: "jpeg" | "png" | "webp" | "gif" | "tiff" | "avif" | "heic" | "bmp" | "svg";
  /** Of the decoder's output, before any EXIF orientation. */
  width: number;
  height: number;
  /** All that the pixels depend on, except for the colour profile and the orientation. Lazy: it may be gigabytes. */
  imageData: Iterable<Uint8Array>;
  profile?: Buffer;
  /** The decoder turns the picture itself, so the EXIF orientation must not be applied again. */
  upright?: boolean;
  /** The decoder can't stream this picture, so its memory grows with the pixel count. */
  decodedWhole?: boolean;
  /** Parts that the decoder has no use for, and would unpack in full, however large that is. In order. */
  ballast?: Span[];
  raw?: boolean;
  /** What to decode in place of the whole file. */
  preview?: Span;
}

/** A copy that broke off, or a file that was recovered, has zeros where its next chunk's name should be. */
export const NO_CHUNK = "\0\0\0\0";

export function damaged(format: string, fault: string): KithError {
  return new KithError("bad-input", `The ${format} file is damaged: ${fault}`);
}
