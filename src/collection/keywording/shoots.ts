import type { Catalog } from "../../catalog/catalog.ts";
import { folderSizes } from "../../catalog/counts.ts";
import { readLearned, storeLearned } from "../../catalog/learned.ts";
import { foldersChangedSince, framesOf, isGiven, placesIn } from "../../catalog/teaching.ts";
import { blanketKeywords } from "../../keywords/completeness.ts";
import { belongsTo, groupByShoot, type Place, type ShootSpan, spanOf } from "../../keywords/shoots.ts";
import type { OnProgress } from "../../progress.ts";
import { sample, seededRandom } from "../../vectors/random.ts";

// A picture's neighbours come from dozens of shoots, and telling one shoot's blanket keywords costs as much as a whole
// suggestion. So learning surveys all shoots, and only the folders that have changed since are read on demand.

/** A folder with more files than this is a heap, and is not searched for shoots. */
const LARGEST_FOLDER = 50_000;
/** Pictures looked at to tell a shoot's blanket keywords. */
const BLANKET_SAMPLE = 60;
const CACHED_FOLDERS = 2_000;
/** Once this many pictures have changed, finding their folders costs more than the survey saves. */
const MOST_CHANGED = 50_000;
const [NAME, VERSION] = ["shoots", "1"];

export interface FolderShoot {
  span: ShootSpan;
  /** Those changed last first. */
  pictures: number[];
  blanket?: number[];
}

interface Survey {
  revision: number;
  /** The number of files in each folder, by id, which tells when some have left. */
  sizes: Uint32Array;
  /** By folder, those of its shoots that have any blanket keywords. */
  blankets: Map<number, Omit<FolderShoot, "pictures">[]>;
}

function shootsIn(catalog: Catalog, folder: number): FolderShoot[] {
  return groupByShoot(placesIn(catalog, folder, LARGEST_FOLDER)).map((places) => ({
    span: spanOf(places),
    pictures: places.map(({ id }) => id),
  }));
}

function blanketOf(catalog: Catalog, shoot: FolderShoot): number[] {
  shoot.blanket ??= [
    ...blanketKeywords(
      framesOf(catalog, sample(shoot.pictures, BLANKET_SAMPLE, seededRandom(1))).map(({ keywords }) =>
        keywords.filter(({ origin }) => isGiven(origin)).map(({ keyword }) => keyword),
      ),
    ),
  ];
  return shoot.blanket;
}

/** Brings the survey up to date with the folders that have changed. */
export function surveyShoots(catalog: Catalog, onProgress: OnProgress): void {
  const { revision } = catalog;
  const before = readLearned<Survey>(catalog, NAME, VERSION);
  if (revision === before?.revision) return;
  const changed = before && foldersChangedSince(catalog, before.revision, Number.MAX_SAFE_INTEGER);
  const folders = [...folderSizes(catalog)];
  const survey: Survey = { revision, sizes: new Uint32Array((folders.at(-1)?.[0] ?? 0) + 1), blankets: new Map() };
  folders.forEach(([folder, files], done) => {
    const isSame = before?.sizes[folder] === files && !changed?.has(folder);
    if (!isSame) onProgress({ stage: "Learning shoots", done, total: folders.length, unit: "folders" });
    const shoots = isSame
      ? (before.blankets.get(folder) ?? [])
      : shootsIn(catalog, folder)
          .map((shoot) => ({ span: shoot.span, blanket: blanketOf(catalog, shoot) }))
          .filter(({ blanket }) => blanket.length > 0);
    survey.sizes[folder] = files;
    if (shoots.length > 0) survey.blankets.set(folder, shoots);
  });
  storeLearned(catalog, NAME, VERSION, survey);
}

/** The catalog's shoots, read on demand. It remembers what it has read, so it serves until the next edit. */
export class CatalogShoots {
  readonly #catalog: Catalog;
  readonly #folders = new Map<number, FolderShoot[]>();
  readonly #survey?: Survey;
  readonly #changed?: Set<number>;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
    this.#survey = readLearned(catalog, NAME, VERSION);
    this.#changed = this.#survey && foldersChangedSince(catalog, this.#survey.revision, MOST_CHANGED);
  }

  at(place: Place): FolderShoot | undefined {
    const { folder } = place;
    if (folder === undefined) return undefined;
    if (!this.#folders.has(folder)) {
      if (this.#folders.size >= CACHED_FOLDERS) this.#folders.clear();
      this.#folders.set(folder, shootsIn(this.#catalog, folder));
    }
    return this.#folders.get(folder)?.find(({ span }) => belongsTo(span, place));
  }

  /** The keywords on nearly every frame of the shoot at a place. */
  blanketAt(place: Place & { folder: number }): Set<number> {
    if (this.#changed?.has(place.folder) === false) {
      return new Set(this.#survey?.blankets.get(place.folder)?.find(({ span }) => belongsTo(span, place))?.blanket);
    }
    const shoot = this.at(place);
    return new Set(shoot && blanketOf(this.#catalog, shoot));
  }
}
