import { createHash } from "node:crypto";
import type { FileHandle } from "node:fs/promises";
import { KithError, reasonOf } from "../errors.ts";
import { LIMITS } from "../limits.ts";
import { isInBucket } from "./address.ts";
import { rawExtensionOf, readLayout } from "./formats/format.ts";
import type { Layout } from "./formats/layout.ts";
import { openInput } from "./input-file.ts";
import { type Embedded, readEmbedded } from "./metadata/embedded.ts";
import type { Encoded } from "./pixels/decode.ts";
import { turn } from "./pixels/square.ts";
import { diskSource, memorySource, readSpan, type Source } from "./source.ts";

/** Larger files are read in pieces. */
const WHOLE_FILE_BYTES = 32 * 1024 * 1024;
/** A picture in a bucket is held in memory. */
const OBJECT_BYTES = 1024 * 1024 * 1024;

/** Loaded on first need, so that a run with no new pictures never starts libvips. */
let decoder: Promise<typeof import("./pixels/decode.ts")> | undefined;

export interface OpenedPicture extends Omit<Embedded, "orientation"> {
  /** 16 bytes that follow the image data, colour profile and orientation, and no other metadata. */
  hash: Uint8Array;
  format: string;
  raw: boolean;
  /** As shown, after rotation. For a RAW, its preview's. */
  width: number;
  height: number;
  /** Decodes to the model's input: upright sRGB bytes [224, 224, 3], squashed to the square. */
  pixels(): Promise<Uint8Array>;
  /** Decodes to an upright JPEG with no side longer than `side`. */
  preview(side: number): Promise<Buffer>;
}

/** Reads a picture's identity and metadata, and leaves the decoding until its pixels are asked for. */
export async function openPicture(path: string): Promise<OpenedPicture> {
  if (isInBucket(path)) return openObject(path).catch((cause) => Promise.reject(unreadable("read", cause)));
  const handle = await openInput(path);
  try {
    return examinePicture(await sourceOf(handle, path), path);
  } catch (cause) {
    throw unreadable("read", cause);
  } finally {
    await handle.close();
  }
}

async function openObject(path: string): Promise<OpenedPicture> {
  const { download, examineInPieces } = await import("./s3/objects.ts");
  const examine = (source: Source) => examinePicture(source, path);
  if (rawExtensionOf(path)) return examineInPieces(path, OBJECT_BYTES, examine);
  return examine(memorySource((await download(path, OBJECT_BYTES)).bytes));
}

async function sourceOf(handle: FileHandle, path: string): Promise<Source> {
  const { size } = await handle.stat();
  if (size > WHOLE_FILE_BYTES || rawExtensionOf(path)) return diskSource(handle.fd, size);
  const bytes = Buffer.allocUnsafe(size);
  let filled = 0;
  for (let read = 1; read > 0 && filled < size; filled += read) {
    ({ bytesRead: read } = await handle.read(bytes, filled, size - filled, filled));
  }
  return memorySource(bytes.subarray(0, filled));
}

/** As `openPicture`, for bytes that are at hand. */
export function examinePicture(source: Source, path: string): OpenedPicture {
  const layout = readLayout(source, path);
  checkSize(layout);
  const { orientation: stated, ...embedded } = readEmbedded(layout);
  const orientation = layout.upright ? 1 : stated;
  // Read before the hash, which then finds a RAW's preview in memory.
  const encoded = encodedOf(source, layout, path);

  const hash = createHash("sha256").update(`${layout.codec} ${layout.width} ${layout.height} ${orientation} `);
  for (const piece of layout.imageData) hash.update(piece);
  if (layout.profile) hash.update(layout.profile);
  const [width, height] = orientation < 5 ? [layout.width, layout.height] : [layout.height, layout.width];
  return {
    hash: Uint8Array.from(hash.digest().subarray(0, 16)),
    format: layout.format,
    raw: layout.raw ?? false,
    width,
    height,
    ...embedded,
    async pixels() {
      decoder ??= import("./pixels/decode.ts");
      const { decode } = await decoder;
      const square = await decode(encoded, layout).catch(undecodable);
      return turn(square, orientation);
    },
    async preview(side) {
      const { previewOf } = await import("./pixels/preview.ts");
      return previewOf(encoded, layout, orientation, side).catch(undecodable);
    },
  };
}

function checkSize({ width, height }: Layout): void {
  if (width * height <= LIMITS.picturePixels) return;
  const limit = `${(LIMITS.picturePixels / 1e6).toLocaleString("en")} megapixels`;
  throw new KithError(
    "limit",
    `At ${width} × ${height}, the picture is past the limit of ${limit}`,
    "save a smaller copy",
  );
}

function encodedOf(source: Source, layout: Layout, path: string): Encoded {
  if (layout.preview) return readSpan(source, layout.preview);
  const staysOnDisk = !isInBucket(path) && (source.size > WHOLE_FILE_BYTES || layout.raw);
  return staysOnDisk ? path : source.read(0, source.size);
}

const undecodable = (cause: unknown) => Promise.reject(unreadable("decoded", cause));

function unreadable(step: string, cause: unknown): KithError {
  if (cause instanceof KithError) return cause;
  return new KithError("bad-input", `The picture can't be ${step} (${reasonOf(cause)})`, undefined, { cause });
}
