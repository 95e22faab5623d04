import { onTestFinished } from "vitest";
import { Catalog } from "../../src/catalog/catalog.ts";
import { ExactIndex } from "../../src/catalog/exact-index.ts";
import type { NeighbourOptions, VectorIndex } from "../../src/catalog/vector-index.ts";
import { spaceOf } from "../../src/catalog/vectors.ts";
import { SearchCluster } from "../../src/cluster/search/search-cluster.ts";
import { type SearchClusterSettings, searchClusterSettings } from "../../src/cluster/search/settings.ts";
import { modelFingerprint } from "../../src/model/location.ts";
import { WIDTH } from "../../src/model/shape.ts";
import { pictureMaker } from "../archive.ts";
import { addPictures } from "../indexed-pictures.ts";

const query = pictureMaker(99).vectorOf(["dog"]);

export const clusterOf = (catalog: Catalog, searchUrl: string, width = WIDTH) =>
  new SearchCluster(catalog, searchClusterSettings({ searchUrl }, {}) as SearchClusterSettings, width);

/** A catalog with its indexes in a cluster, and the exact index to hold them against. It closes when the test ends. */
export function mirrored(folder: string, searchUrl: string) {
  const catalog = new Catalog(folder);
  const space = spaceOf(catalog, "original", modelFingerprint());
  const cluster = clusterOf(catalog, searchUrl);
  const close = () => {
    cluster.close();
    catalog.close();
  };
  onTestFinished(close);
  const idsFrom = (index: VectorIndex) => async (options?: Partial<NeighbourOptions>) =>
    (await index.search([query], { limit: Infinity, ...options }))[0]
      .map(({ picture }) => picture)
      .sort((a, b) => a - b);
  return {
    catalog,
    space,
    cluster,
    close,
    add: (count: number, seed: number) => addPictures(catalog, space, count, seed),
    /** The pictures that the cluster gives for one query, by id; and those that it should give. */
    found: idsFrom(cluster.index(space)),
    expected: idsFrom(new ExactIndex(catalog, space, WIDTH)),
    update: () => cluster.update([space], () => {}),
    indexName: async () => (await cluster.keepOnly([space]))[0],
  };
}
