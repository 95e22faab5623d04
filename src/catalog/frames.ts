import type { Catalog } from "./catalog.ts";
import { type Space, storedVector } from "./vectors.ts";

// What the search for duplicates reads.

const EMBEDDED = "FROM pictures JOIN vectors ON vectors.content = pictures.content AND space = ?";

/** The pictures that have a file and a vector. */
export function embeddedPictures(catalog: Catalog, space: Space): number[] {
  return catalog.column(`SELECT pictures.id ${EMBEDDED} ORDER BY pictures.id`, space.id);
}

/** Those with a capture time, by camera and then by time. */
export function picturesAsShot(catalog: Catalog, space: Space): number[] {
  const timed = "JOIN files ON files.id = file WHERE taken_at IS NOT NULL ORDER BY camera, taken_at";
  return catalog.column(`SELECT pictures.id ${EMBEDDED} ${timed}`, space.id);
}

export function frameOf(catalog: Catalog, picture: number, space: Space) {
  const sql = `SELECT vectors.data, signatures.data, ifnull(width * height, 0), CAST(stamp AS INTEGER), taken_at, camera
    ${EMBEDDED} JOIN files ON files.id = file JOIN contents ON contents.id = pictures.content
    LEFT JOIN signatures ON signatures.content = pictures.content WHERE pictures.id = ?`;
  type Row = [Buffer, Buffer | null, number, number, number | null, string | null];
  const [data, look, pixels, bytes, takenAt, camera] = catalog.statement(sql).raw().get(space.id, picture) as Row;
  return { vector: storedVector(data), signature: look ?? undefined, pixels, bytes, takenAt, camera };
}

/** The contents that several files have. */
export function copiedContents(catalog: Catalog): number[] {
  return catalog.column("SELECT content FROM files WHERE state != 'missing' GROUP BY content HAVING count(*) > 1");
}
