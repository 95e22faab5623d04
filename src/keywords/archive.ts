import type { Place, ShootSpan } from "./shoots.ts";

/** A picture to find keywords for. Keywords are numbers throughout. */
export interface Picture extends Place {
  /** Its id in the archive, if it is there: a picture is never its own neighbour. */
  id?: number;
  /** In the space that pictures share with texts. */
  vector: Int8Array;
  /** In the space in which neighbours are found, where that is another. */
  tuned?: Int8Array;
  /** Those that a person gave it, never Kith's own guesses. */
  keywords: readonly number[];
  captions?: readonly string[];
}

/** What a picture teaches. */
export interface Labels extends Place {
  id: number;
  keywords: readonly number[];
  /** Those of `keywords` that a person accepted in Kith. */
  accepted?: readonly number[];
  /** Those that a person turned down. */
  rejected: readonly number[];
  /** It looks fully keyworded, so it also teaches that other keywords don't apply. */
  complete: boolean;
}

/** A picture with keywords or rejections. */
export interface Example extends Picture, Labels {
  id: number;
}

export const SHOOT_TEACHERS = 200;

export interface Shoot {
  span: ShootSpan;
  /** Its pictures that teach something; of a large shoot, the `SHOOT_TEACHERS` that changed last. */
  teachers: readonly Labels[];
}

export interface NearestOptions {
  /** Taken off the examples first. The queries already lack it. */
  centre?: Float32Array;
  /** A large archive may miss a few, and estimate the cosines, for a cost that doesn't grow with its size. */
  rough?: boolean;
}

/** The keyworded pictures of a collection, of any size. No method reads all of them. */
export interface Archive {
  /** For each query, the ids of the nearest examples in the neighbours' space, best first, with their cosines. */
  nearest(queries: Float32Array[], limit: number, options?: NearestOptions): Promise<{ id: number; score: number }[][]>;
  /** The examples among these pictures, in their order. Many are read at once much quicker than one by one. */
  examples(ids: readonly number[]): Example[];
  captionsOf(id: number): readonly string[];
  shootAt(place: Place): Shoot | undefined;
}

/** Which examples to treat as if they had no keywords. */
export type Hidden = (example: Labels) => boolean;

export const neighbourVector = (picture: Picture): Int8Array => picture.tuned ?? picture.vector;

/** The archive as it would be if the hidden examples had no keywords. */
export function hiding(archive: Archive, hidden: Hidden): Archive {
  return {
    nearest: (...search) => archive.nearest(...search),
    captionsOf: (id) => archive.captionsOf(id),
    examples: (ids) => archive.examples(ids).filter((example) => !hidden(example)),
    shootAt(place) {
      const shoot = archive.shootAt(place);
      return shoot && { ...shoot, teachers: shoot.teachers.filter((teacher) => !hidden(teacher)) };
    },
  };
}
