import type { Catalog } from "./catalog.ts";
import type { Space } from "./vectors.ts";

/** A place in the order of the pictures' last changes, by revision and then by id. Both are 0 at the start. */
export interface Position {
  revision: number;
  picture: number;
}

export interface Change extends Position {
  /** Its stored vector; null where the picture has gone, or has none in the space. */
  data: Buffer | null;
}

// SQLite would answer a comparison of pairs by reading all of that revision.
const after = (columns: string) => `SELECT ${columns} FROM pictures WHERE revision = :revision AND id > :picture
  UNION ALL SELECT ${columns} FROM pictures WHERE revision > :revision`;

/** Up to `limit` of the pictures that changed after a position, in order. */
export function changesAfter(catalog: Catalog, space: Space, { revision, picture }: Position, limit: number): Change[] {
  const data = "(SELECT data FROM vectors WHERE content = pictures.content AND space = :space) AS data";
  const sql = `${after(`id AS picture, revision, ${data}`)} ORDER BY revision, picture LIMIT :limit`;
  return catalog.all(sql, { revision, picture, space: space.id, limit });
}

/** How many pictures changed after a position. Counting stops at `most`. */
export function countChangesAfter(catalog: Catalog, { revision, picture }: Position, most = -1): number {
  return catalog.value(`SELECT count(*) FROM (${after("1")} LIMIT :most)`, { revision, picture, most }) as number;
}

/** The position after all changes of a revision; before any, for −1. */
export const endOf = (revision: number): Position => ({ revision: revision + 1, picture: 0 });

const PAGE = 1_000;

/** The changes after one revision and up to another. A picture that changes meanwhile moves past the end. */
export function* pagesOfChanges(catalog: Catalog, space: Space, since: number, until: number): Generator<Change[]> {
  for (let position = endOf(since); ; ) {
    const page = changesAfter(catalog, space, position, PAGE).filter(({ revision }) => revision <= until);
    if (page.length === 0) return;
    position = page[page.length - 1];
    yield page;
  }
}
