import type { Catalog } from "../src/catalog/catalog.ts";
import type { Space } from "../src/catalog/vectors.ts";
import { normal, seededRandom } from "../src/vectors/random.ts";
import { addScaled, normalised, quantised } from "../src/vectors/vector.ts";

/** Vectors shaped like embeddings: pictures in scenes about a common mean, and texts about another. */
export function scenes(width: number, count: number, seed = 1) {
  const random = seededRandom(seed);
  const draw = () => normalised(Array.from({ length: width }, (_, axis) => normal(random) / Math.sqrt(3 + axis)));
  const [pictureMean, textMean] = [draw(), draw()];
  const centres = Array.from({ length: count }, () => addScaled(draw(), pictureMean, 1.5));
  return {
    picture: (scene = Math.floor(random() * count)) => quantised(addScaled(centres[scene].slice(), draw(), 0.7)),
    text: () => normalised(addScaled(draw(), textMean, 1)),
  };
}

/** Gives pictures these vectors, or with `null` takes them away, in one revision and without files: quick at any size. */
export function putVectors(catalog: Catalog, space: Space, vectors: Iterable<[number, Int8Array | null]>): void {
  catalog.write(() => {
    const revision = catalog.revision + 1;
    for (const [picture, vector] of vectors) {
      const own = vector && picture;
      catalog.run(
        "REPLACE INTO pictures (id, file, content, revision) VALUES (?, ?, ?, ?)",
        picture,
        own,
        own,
        revision,
      );
      if (vector)
        catalog.run("REPLACE INTO vectors (content, space, data) VALUES (?, ?, ?)", picture, space.id, vector);
    }
  });
}
