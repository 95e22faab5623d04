import type { Catalog } from "./catalog.ts";
import { ExactIndex } from "./exact-index.ts";
import type { VectorIndex } from "./vector-index.ts";
import type { Space } from "./vectors.ts";

/** The index that this machine keeps of a space. */
export function localIndex(catalog: Catalog, space: Space, width: number): VectorIndex {
  return new ExactIndex(catalog, space, width);
}
