import { normalised } from "../vectors/vector.ts";
import type { Safetensors } from "./network/safetensors.ts";
import { type Session, Tensor } from "./runtime.ts";
import { PICTURE_SIDE, TEXT_TOKENS, WIDTH } from "./shape.ts";

/** The picture tower's input for one or more pictures, each 224 × 224 × 3 sRGB bytes. */
export function pictureInput(pixels: Uint8Array) {
  return new Tensor("uint8", pixels, [pixels.length / PICTURE_SIDE ** 2 / 3, PICTURE_SIDE, PICTURE_SIDE, 3]);
}

/** The text tower's input: each token's row of the embedding table, read from disk. */
export function textInput(tensors: Safetensors, texts: number[][]) {
  const ids = texts.flat();
  const rows = new Float32Array(ids.length * WIDTH);
  ids.forEach((id, position) => {
    if (id === ids[position - 1]) rows.copyWithin(position * WIDTH, (position - 1) * WIDTH, position * WIDTH);
    else rows.set(tensors.read("text_model.embeddings.token_embedding.weight", id * WIDTH, WIDTH), position * WIDTH);
  });
  return new Tensor("float32", rows, [texts.length, TEXT_TOKENS, WIDTH]);
}

/** Runs a tower, and returns a unit vector for each item of the batch. */
export async function encode(
  tower: Session,
  input: InstanceType<typeof Tensor>,
  output = "vector",
): Promise<Float32Array[]> {
  const vectors = (await tower.run({ input }, [output]))[output].data as Float32Array;
  return Array.from({ length: input.dims[0] }, (_, i) => normalised(vectors.subarray(i * WIDTH, (i + 1) * WIDTH)));
}
