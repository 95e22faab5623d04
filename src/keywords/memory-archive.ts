import { topPositions } from "../vectors/top.ts";
import { VectorSet } from "../vectors/vector-set.ts";
import {
  type Archive,
  type Example,
  type NearestOptions,
  neighbourVector,
  SHOOT_TEACHERS,
  type Shoot,
} from "./archive.ts";
import { belongsTo, groupByShoot, type Place, spanOf } from "./shoots.ts";

/** An archive of examples that are all at hand, searched exactly. */
export class MemoryArchive implements Archive {
  readonly #examples: readonly Example[];
  readonly #byId: Map<number, Example>;
  readonly #vectors: VectorSet;
  readonly #shoots: Shoot[];

  constructor(examples: readonly Example[]) {
    this.#examples = examples;
    this.#byId = new Map(examples.map((example) => [example.id, example]));
    const vectors = examples.map(neighbourVector);
    this.#vectors = VectorSet.of(vectors[0]?.length ?? 0, vectors);
    this.#shoots = groupByShoot(examples).map((shoot) => ({
      span: spanOf(shoot),
      teachers: shoot.slice(-SHOOT_TEACHERS),
    }));
  }

  async nearest(queries: Float32Array[], limit: number, { centre }: NearestOptions = {}) {
    return queries.map((query) => {
      if (this.#examples.length === 0) return [];
      const scores = centre ? this.#vectors.centredCosines(query, centre) : this.#vectors.dots(query);
      return topPositions(scores, limit).map((row) => ({ id: this.#examples[row].id, score: scores[row] }));
    });
  }

  examples(ids: readonly number[]): Example[] {
    return ids.flatMap((id) => this.#byId.get(id) ?? []);
  }

  captionsOf(id: number): readonly string[] {
    return this.#byId.get(id)?.captions ?? [];
  }

  shootAt(place: Place): Shoot | undefined {
    return this.#shoots.find(({ span }) => belongsTo(span, place));
  }
}
