import { readTotals } from "../../catalog/counts.ts";
import { filesOf } from "../../catalog/files.ts";
import { describePicture } from "../../catalog/refresh.ts";
import { type Frame, framesOf, isGiven, sampleTeachers } from "../../catalog/teaching.ts";
import type { Space } from "../../catalog/vectors.ts";
import type { Description } from "../../files/description.ts";
import { type Example, type Labels, type NearestOptions, SHOOT_TEACHERS, type Shoot } from "../../keywords/archive.ts";
import { looksComplete, typicalCount } from "../../keywords/completeness.ts";
import type { Place } from "../../keywords/shoots.ts";
import type { WholeArchive } from "../../keywords/suspects.ts";
import type { Context } from "../context.ts";
import { CatalogShoots, type FolderShoot } from "./shoots.ts";

/** Pictures looked at to tell the collection's typical number of keywords. */
const TYPICAL_SAMPLE = 500;
/** Examples that are remembered: all, or so few that they are soon freed, since then they seldom come up again. */
const CACHED = { all: 100_000, few: 2_000 };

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

/** The catalog's keyworded pictures, read on demand. It remembers what it has read, so it serves until the next edit. */
export class CatalogArchive implements WholeArchive {
  readonly typical: number;
  readonly #context: Context;
  readonly #options: ArchiveOptions;
  readonly #shoots: CatalogShoots;
  readonly #examples = new Map<number, Example | undefined>();
  readonly #room: number;
  readonly #teachers = new WeakMap<FolderShoot, Labels[]>();

  constructor(context: Context, options: ArchiveOptions) {
    this.#context = context;
    this.#options = options;
    this.#shoots = new CatalogShoots(context.catalog);
    this.#room = readTotals(context.catalog).teachers < CACHED.all ? CACHED.all : CACHED.few;
    this.typical = options.typical ?? this.#measureTypical();
  }

  async nearest(queries: Float32Array[], limit: number, options?: NearestOptions) {
    const index = this.#context.index(this.#options.tuned);
    const rankings = await index.search(queries, { ...options, limit, filter: { teaches: true } });
    return rankings.map((ranking) => ranking.map(({ picture, score }) => ({ id: picture, score })));
  }

  examples(ids: readonly number[]): Example[] {
    const { catalog, original } = this.#context;
    const { tuned } = this.#options;
    if (this.#examples.size >= this.#room) this.#examples.clear();
    const unread = ids.filter((id) => !this.#examples.has(id));
    for (const id of unread) this.#examples.set(id, undefined);
    for (const frame of unread.length > 0 ? framesOf(catalog, unread, tuned ? [original, tuned] : [original]) : []) {
      const labels = this.#labelsOf(frame);
      if (labels)
        this.#examples.set(frame.id, Object.assign(labels, { vector: frame.vectors[0], tuned: frame.vectors[1] }));
    }
    return ids.map((id) => this.#examples.get(id)).filter((example) => example !== undefined);
  }

  labels(ids: readonly number[]): Labels[] {
    return framesOf(this.#context.catalog, ids).flatMap((frame) => this.#labelsOf(frame) ?? []);
  }

  /** An even sample of the examples: all of them, where there are no more than `count`. */
  sample(count: number): Example[] {
    return this.examples(sampleTeachers(this.#context.catalog, count));
  }

  captionsOf(id: number): string[] {
    return captionsIn(describePicture(this.#context.catalog, id, filesOf(this.#context.catalog, id)));
  }

  shootAt(place: Place): Shoot | undefined {
    const shoot = this.#shoots.at(place);
    if (!shoot) return undefined;
    if (!this.#teachers.has(shoot)) {
      const found: Labels[] = [];
      for (let read = 0; read < shoot.pictures.length && found.length < SHOOT_TEACHERS; read += SHOOT_TEACHERS) {
        found.push(...this.labels(shoot.pictures.slice(read, read + SHOOT_TEACHERS)));
      }
      this.#teachers.set(shoot, found.slice(0, SHOOT_TEACHERS));
    }
    return { span: shoot.span, teachers: this.#teachers.get(shoot) as Labels[] };
  }

  /** Whether a picture has too few keywords, automatic ones included, to look finished. */
  needsKeywords(frame: Frame): boolean {
    const { keywords, accepted, automatic } = this.#keywordsOf(frame);
    return !looksComplete(
      { keywords: [...keywords, ...automatic], accepted, blanket: () => this.#shoots.blanketAt(frame) },
      this.typical,
    );
  }

  /** `keywords` are those that a person gave it, the accepted ones included. */
  #keywordsOf(frame: Frame) {
    const [keywords, accepted, automatic, rejected]: number[][] = [[], [], [], []];
    const found = { keywords, accepted, automatic, rejected };
    for (const { keyword, origin } of frame.keywords) {
      if (origin !== "automatic" && !this.#options.learns(keyword)) continue;
      if (origin !== "file") found[origin].push(keyword);
      if (isGiven(origin)) keywords.push(keyword);
    }
    return found;
  }

  #labelsOf(frame: Frame): Labels | undefined {
    const { keywords, accepted, rejected } = this.#keywordsOf(frame);
    if (keywords.length + rejected.length === 0) return undefined;
    const complete = looksComplete({ keywords, accepted, blanket: () => this.#shoots.blanketAt(frame) }, this.typical);
    return { id: frame.id, folder: frame.folder, takenAt: frame.takenAt, keywords, accepted, rejected, complete };
  }

  #measureTypical(): number {
    const { catalog } = this.#context;
    const frames = framesOf(catalog, sampleTeachers(catalog, TYPICAL_SAMPLE));
    return typicalCount(
      frames.map((frame) => ({ ...this.#keywordsOf(frame), blanket: () => this.#shoots.blanketAt(frame) })),
    );
  }
}
