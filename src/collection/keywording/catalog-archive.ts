import type { Standing } from "../../catalog/decisions.ts";
import { filesOf } from "../../catalog/files.ts";
import { keywordsOf } from "../../catalog/pictures.ts";
import { describePicture } from "../../catalog/refresh.ts";
import { type Frame, frameOf, framesIn, isGiven, sampleTeachers } from "../../catalog/teaching.ts";
import { pictureVector, type Space } from "../../catalog/vectors.ts";
import type { Description } from "../../files/description.ts";
import { type Archive, type Example, type Labels, SHOOT_TEACHERS, type Shoot } from "../../keywords/archive.ts";
import { blanketKeywords, looksComplete, typicalCount } from "../../keywords/completeness.ts";
import { belongsTo, groupByShoot, type Place, type ShootSpan, spanOf } from "../../keywords/shoots.ts";
import { sample, seededRandom } from "../../vectors/random.ts";
import type { Context } from "../context.ts";

/** A folder with more files than this is a heap, and is not searched for shoots. */
const LARGEST_FOLDER = 50_000;
/** Pictures looked at to tell a shoot's blanket keywords, and the collection's typical number of keywords. */
const BLANKET_SAMPLE = 60;
const TYPICAL_SAMPLE = 500;
const CACHED_EXAMPLES = 50_000;
const CACHED_FOLDERS = 2_000;

interface FolderShoot {
  span: ShootSpan;
  frames: Frame[];
  blanket?: Set<number>;
  teachers?: Labels[];
}

interface ArchiveOptions {
  /** Whether a keyword may be learned from. */
  learns(keyword: number): boolean;
  /** Where neighbours are found, if not in the original space. */
  tuned?: Space;
  /** The number of keywords on a typical keyworded picture, if it is known. */
  typical?: number;
}

export function captionsIn({ title, captions }: Description): string[] {
  return title ? [title, ...captions] : captions;
}

function remembered<Value>(cache: Map<number, Value>, room: number, key: number, read: () => Value): Value {
  if (cache.has(key)) return cache.get(key) as Value;
  if (cache.size >= room) cache.clear();
  const value = read();
  cache.set(key, value);
  return value;
}

/** The catalog's keyworded pictures, read on demand. It remembers what it has read, so it serves until the next edit. */
export class CatalogArchive implements Archive {
  readonly typical: number;
  readonly #context: Context;
  readonly #options: ArchiveOptions;
  readonly #examples = new Map<number, Example | undefined>();
  readonly #folders = new Map<number, FolderShoot[]>();

  constructor(context: Context, options: ArchiveOptions) {
    this.#context = context;
    this.#options = options;
    this.typical = options.typical ?? this.#measureTypical();
  }

  async nearest(queries: Float32Array[], limit: number, centre?: Float32Array) {
    const index = this.#context.index(this.#options.tuned);
    const rankings = await index.search(queries, { limit, centre, filter: { teaches: true } });
    return rankings.map((ranking) => ranking.map(({ picture, score }) => ({ id: picture, score })));
  }

  example(id: number): Example | undefined {
    return remembered(this.#examples, CACHED_EXAMPLES, id, () => {
      const { catalog, original } = this.#context;
      const frame = frameOf(catalog, id);
      const labels = frame && this.#labelsOf(frame);
      const vector = labels && pictureVector(catalog, id, original);
      const tuned = this.#options.tuned && pictureVector(catalog, id, this.#options.tuned);
      return vector && (tuned || !this.#options.tuned) ? { ...labels, vector, tuned } : undefined;
    });
  }

  /** An even sample of the examples: all of them, where there are no more than `count`. */
  sample(count: number): Example[] {
    return sampleTeachers(this.#context.catalog, count).flatMap((id) => this.example(id) ?? []);
  }

  captionsOf(id: number): string[] {
    return captionsIn(describePicture(this.#context.catalog, id, filesOf(this.#context.catalog, id)));
  }

  shootAt(place: Place): Shoot | undefined {
    const shoot = this.#shootAt(place);
    if (!shoot) return undefined;
    if (!shoot.teachers) {
      shoot.teachers = [];
      for (const frame of shoot.frames) {
        const labels = this.#labelsOf(frame);
        if (labels && shoot.teachers.push(labels) === SHOOT_TEACHERS) break;
      }
    }
    return { span: shoot.span, teachers: shoot.teachers };
  }

  /** Whether a picture has too few keywords, automatic ones included, to look finished. */
  needsKeywords(frame: Frame): boolean {
    const { keywords, accepted, automatic } = this.#keywordsOf(frame.id);
    return !looksComplete(
      { keywords: [...keywords, ...automatic], accepted, blanket: () => this.#blanketAt(frame) },
      this.typical,
    );
  }

  /** `keywords` are those that a person gave it, the accepted ones included. */
  #keywordsOf(id: number): Record<"keywords" | Exclude<Standing, "file">, number[]> {
    const found: Record<"keywords" | Standing, number[]> = {
      keywords: [],
      file: [],
      accepted: [],
      automatic: [],
      rejected: [],
    };
    for (const { keyword, origin } of keywordsOf(this.#context.catalog, id)) {
      if (origin !== "automatic" && !this.#options.learns(keyword)) continue;
      found[origin].push(keyword);
      if (isGiven(origin)) found.keywords.push(keyword);
    }
    return found;
  }

  #labelsOf(frame: Frame): Labels | undefined {
    const { keywords, accepted, rejected } = this.#keywordsOf(frame.id);
    if (keywords.length + rejected.length === 0) return undefined;
    const complete = looksComplete({ keywords, accepted, blanket: () => this.#blanketAt(frame) }, this.typical);
    return { id: frame.id, folder: frame.folder, takenAt: frame.takenAt, keywords, accepted, rejected, complete };
  }

  #shootAt(place: Place): FolderShoot | undefined {
    const { folder } = place;
    if (folder === undefined) return undefined;
    const shoots = remembered(this.#folders, CACHED_FOLDERS, folder, () =>
      groupByShoot(framesIn(this.#context.catalog, folder, LARGEST_FOLDER)).map((frames) => ({
        span: spanOf(frames),
        frames,
      })),
    );
    return shoots.find(({ span }) => belongsTo(span, place));
  }

  #blanketAt(place: Place): Set<number> {
    const shoot = this.#shootAt(place);
    if (!shoot) return new Set();
    shoot.blanket ??= blanketKeywords(
      sample(shoot.frames, BLANKET_SAMPLE, seededRandom(1)).map(({ id }) => this.#keywordsOf(id).keywords),
    );
    return shoot.blanket;
  }

  #measureTypical(): number {
    const { catalog } = this.#context;
    const frames = sampleTeachers(catalog, TYPICAL_SAMPLE).flatMap((id) => frameOf(catalog, id) ?? []);
    return typicalCount(
      frames.map((frame) => ({ ...this.#keywordsOf(frame.id), blanket: () => this.#blanketAt(frame) })),
    );
  }
}
