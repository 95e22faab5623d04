import { builtInConcepts } from "../model/concepts.ts";
import { isPacked, narrowed, pack, unpacked } from "../vectors/packed.ts";
import type { Catalog } from "./catalog.ts";

/** A kind of picture vector from one model. Vectors of different spaces are never compared. */
export interface Space {
  id: number;
  name: string;
  /** The fingerprint of the model that makes them. */
  generation: string;
}

export function spaceOf(catalog: Catalog, name: string, generation: string): Space {
  const find = () => catalog.get<Space>("SELECT * FROM spaces WHERE name = ? AND generation = ?", name, generation);
  if (!find()) catalog.run("INSERT OR IGNORE INTO spaces (name, generation) VALUES (?, ?)", name, generation);
  return find() as Space;
}

/**
 * The bytes that keep a float32 embedding finely enough to rank as it does, above all for texts. Those of Kith's own
 * network are stored as plain int8, whose rounding is smaller than that network's.
 */
export function packedVector(vector: Float32Array): Int8Array {
  return signed(pack(vector, builtInConcepts().mean));
}

const signed = (data: Uint8Array) => new Int8Array(data.buffer, data.byteOffset, data.length);

/** A stored vector's direction as int8. */
export function storedVector(data: Uint8Array): Int8Array {
  return isPacked(data) ? narrowed(data) : signed(data);
}

/** A stored vector's direction as finely as it is kept, in an array that the next call may overwrite. */
export function finestVector(data: Uint8Array): Int8Array | Int16Array {
  return isPacked(data) ? unpacked(data) : signed(data);
}

export function contentOf(catalog: Catalog, hash: Uint8Array): { id: number; picture: number } | undefined {
  return catalog.get("SELECT id, picture FROM contents WHERE hash = ?", hash);
}

export function contentVector(catalog: Catalog, content: number, space: Space): Int8Array | undefined {
  const data = catalog.value<Buffer>("SELECT data FROM vectors WHERE content = ? AND space = ?", content, space.id);
  return data && storedVector(data);
}

export function pictureVector(catalog: Catalog, picture: number, space: Space): Int8Array | undefined {
  const content = catalog.value<number | null>("SELECT content FROM pictures WHERE id = ?", picture);
  return content ? contentVector(catalog, content, space) : undefined;
}

/** The stored bytes of each picture's vector, where it has one. */
export function vectorBytes(catalog: Catalog, pictures: number[], space: Space): (Buffer | null)[] {
  const sql = `SELECT data FROM json_each(?) AS wanted LEFT JOIN pictures ON pictures.id = wanted.value
    LEFT JOIN vectors ON vectors.content = pictures.content AND space = ?`;
  return catalog.column(sql, JSON.stringify(pictures), space.id);
}

/** The end of a query for the pictures that have a vector in a space, whose id is to be bound. */
export const EMBEDDED =
  "FROM pictures WHERE EXISTS (SELECT 1 FROM vectors WHERE content = pictures.content AND space = ?)";

/** How many pictures have a vector in a space, counted no further than `most`. */
export function countEmbedded(catalog: Catalog, space: Space, most = -1): number {
  return catalog.value(`SELECT count(*) FROM (SELECT 1 ${EMBEDDED} LIMIT ?)`, space.id, most) as number;
}

/** Whether a content has a vector in each of the spaces. */
export function isEmbedded(catalog: Catalog, content: number, spaces: Space[]): boolean {
  return spaces.every(({ id }) => catalog.value("SELECT 1 FROM vectors WHERE content = ? AND space = ?", content, id));
}

/** Drops the vectors of those contents that no file has any more. */
export function dropUnusedVectors(catalog: Catalog, contents: Iterable<number>): void {
  for (const content of contents) {
    const sql =
      "DELETE FROM vectors WHERE content = :content AND NOT EXISTS (SELECT 1 FROM files WHERE content = :content)";
    catalog.run(sql, { content });
  }
}
