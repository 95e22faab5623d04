import type { Example } from "../../keywords/archive.ts";
import { dealFolds, wholeShoots } from "../../keywords/folds.ts";
import { MemoryArchive } from "../../keywords/memory-archive.ts";
import { sample, seededRandom } from "../../vectors/random.ts";
import type { Context } from "../context.ts";
import { CatalogArchive } from "../keywording/catalog-archive.ts";
import { listWords } from "../keywording/words.ts";

/** The largest sample. Its cached features take 6 GB. */
export const MOST_PICTURES = 20_000;
/** One fold of this many is held out. */
const FOLDS = 7;

/** An SQL condition on `pictures`: a person has given it a keyword. */
export const KEYWORDED =
  "EXISTS (SELECT 1 FROM picture_keywords WHERE picture = pictures.id AND origin IN ('file', 'accepted'))";
/** Another: its file was at hand when it was last looked for. */
export const ONLINE = "(SELECT state FROM files WHERE id = pictures.file) = 'online'";

export interface Teacher extends Example {
  content: number;
}

/** The keyworded pictures whose files are at hand. */
export class Teachers {
  readonly ids: number[];
  readonly archive: CatalogArchive;
  readonly #context: Context;

  constructor(context: Context) {
    const words = new Set(listWords(context).own.map(({ id }) => id));
    this.ids = context.catalog.column(`SELECT id FROM pictures WHERE ${ONLINE} AND ${KEYWORDED} ORDER BY id`);
    this.archive = new CatalogArchive(context, { learns: (keyword) => words.has(keyword) });
    this.#context = context;
  }

  /** An even sample, less the pictures with no more than a token keyword, which would make false classes. */
  sample(most: number): Teacher[] {
    const drawn = sample(this.ids, most, seededRandom(1)).flatMap((id) => {
      const [example] = this.archive.examples([id]);
      const content = this.#context.catalog.value("SELECT content FROM pictures WHERE id = ?", id) as number;
      return example?.keywords.length ? { ...example, content } : [];
    });
    const complete = drawn.filter((teacher) => teacher.complete);
    // Where a folder is a category, its one keyword is all there is to learn.
    return complete.length * 10 < drawn.length ? drawn.map((teacher) => ({ ...teacher, complete: true })) : complete;
  }
}

/** What training must not see: whole shoots, or with too few of them single pictures and their near-duplicates. */
export async function holdOut<Item extends Example>(examples: Item[]): Promise<{ groups: Item[][]; byShoot: boolean }> {
  const archive = new MemoryArchive(examples);
  const { unit, folds } = await dealFolds(archive, examples, FOLDS, seededRandom(1));
  const excess = (fold: Example[]) => Math.abs(fold.length - examples.length / FOLDS);
  const [fold] = folds.map((one) => one.examples).sort((a, b) => excess(a) - excess(b));
  const byShoot = unit === "shoots";
  const groups = byShoot ? wholeShoots(archive, fold).map((shoot) => shoot.examples) : fold.map((one) => [one]);
  return { groups: groups as Item[][], byShoot };
}
