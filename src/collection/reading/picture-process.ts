import pLimit from "p-limit";
import type { Space } from "../../catalog/vectors.ts";
import { signatureOf } from "../../duplicates/signature.ts";
import { faultOf } from "../../files/fault.ts";
import { type OpenedPicture, openPicture } from "../../files/picture.ts";
import type { ModelLocation } from "../../model/location.ts";
import { serveParent } from "../../system/child.ts";
import { quantised } from "../../vectors/vector.ts";
import { withDeadline } from "./deadline.ts";
import type { Embedder } from "./embedder.ts";

// Takes pictures from disk to vectors. Several are under way at once, so that reading and decoding overlap the network.

export interface Setup {
  /** The catalog's folder. */
  catalog: string;
  model: ModelLocation;
  spaces: Space[];
  threads: number;
}

export interface PictureReading extends Omit<OpenedPicture, "pixels" | "preview"> {
  /** One for each space, unless the catalog has them already. */
  vectors?: Int8Array[];
  /** Comes with the vectors. */
  signature?: Uint8Array;
}

export interface Callbacks {
  /** Whether the catalog lacks this content's vectors. If so, the model is in the cache when the answer comes. */
  needsVectors(hash: Uint8Array, spaces: Space[]): Promise<boolean>;
}

/** A decoder may hold a whole large picture, so only one runs at a time. */
const decoding = pLimit(1);
let loaded: { spaces: string; embedder: Promise<Embedder> } | undefined;

/** A fault of the file is a result. Anything else, such as a model that doesn't load, is thrown. */
async function read(path: string, setup: Setup): Promise<PictureReading | { reason: string }> {
  const opened = await openPicture(path).catch(faultOf);
  if ("reason" in opened) return opened;
  const { pixels: decode, preview: _, ...reading } = opened;
  if (!(await parent.needsVectors(reading.hash, setup.spaces))) return reading;
  const pixels = await decoding(() => withDeadline(reading, decode)).catch(faultOf);
  if ("reason" in pixels) return pixels;
  const spaces = JSON.stringify(setup.spaces);
  if (loaded?.spaces !== spaces) {
    loaded = { spaces, embedder: import("./embedder.ts").then(({ loadEmbedder }) => loadEmbedder(setup)) };
  }
  const embed = await loaded.embedder;
  return { ...reading, signature: signatureOf(pixels), vectors: (await embed(pixels)).map(quantised) };
}

export type Rendering = Pick<OpenedPicture, "hash" | "width" | "height"> & { jpeg: Uint8Array };

async function render(path: string, side: number): Promise<Rendering | { reason: string }> {
  try {
    const { hash, width, height, preview } = await openPicture(path);
    return { hash, width, height, jpeg: await decoding(() => withDeadline({ width, height }, () => preview(side))) };
  } catch (error) {
    return faultOf(error);
  }
}

export type PictureApi = { read: typeof read; render: typeof render };
const parent = serveParent<Callbacks>({ read, render });
