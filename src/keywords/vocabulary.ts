import { spellingKey, stemsOf } from "./spelling.ts";
import { Texts } from "./texts.ts";

/** A keyword that may be suggested. */
export interface Word {
  id: number;
  /** From the root of the keyword tree to the word itself. */
  path: readonly string[];
  /** The embedding of its `prompt`. */
  vector: Int8Array;
  synonyms?: readonly string[];
  /** It is in no list, so it is known only as long as some picture has it. */
  unlisted?: boolean;
}

/** The text that stands for a keyword. A name that occurs twice in the tree is told apart by its parent. */
export function prompt(name: string, parent?: string): string {
  return `${name}${parent ? ` (${parent})` : ""} stock photo`;
}

/** Every picture is compared with the texts of this many words; the rest are reached through neighbours and captions. */
export const SCANNED_WORDS = 20_000;
/** The longest keyword that is looked for in captions, in words. */
const LONGEST_MENTION = 5;

const joined = (path: readonly string[]) => path.join("\n");

export class Vocabulary {
  /** The commonest first, where there are more than `SCANNED_WORDS`. */
  readonly words: readonly Word[];
  readonly #places: Map<number, number>;
  /** Only for the words that have an ancestor among the words. */
  readonly #ancestors = new Map<number, number[]>();
  readonly #spellings = new Map<number, string>();
  #texts?: Texts;
  #bySpelling?: Map<string, number[]>;

  constructor(words: readonly Word[]) {
    this.words = words;
    this.#places = new Map(words.map(({ id }, at) => [id, at]));
    const nested = words.filter(({ path }) => path.length > 1);
    const byPath = new Map(nested.length > 0 ? words.map(({ id, path }) => [joined(path), id]) : []);
    for (const { id, path } of nested) {
      const above = path.slice(1).flatMap((_, level) => byPath.get(joined(path.slice(0, level + 1))) ?? []);
      if (above.length > 0) this.#ancestors.set(id, above);
    }
  }

  has(id: number): boolean {
    return this.#places.has(id);
  }

  word(id: number): Word {
    return this.words[this.place(id)];
  }

  /** Its position among `words`. */
  place(id: number): number {
    return this.#places.get(id) as number;
  }

  name(id: number): string {
    return this.word(id).path.at(-1) as string;
  }

  spelling(id: number): string {
    if (!this.#spellings.has(id)) this.#spellings.set(id, spellingKey(this.name(id)));
    return this.#spellings.get(id) as string;
  }

  ancestors(id: number): readonly number[] {
    return this.#ancestors.get(id) ?? [];
  }

  /** The keywords and all that they imply. */
  withAncestors(ids: readonly number[]): readonly number[] {
    if (this.#ancestors.size === 0) return ids;
    return [...new Set([...ids, ...ids.flatMap((id) => this.ancestors(id))])];
  }

  /** Those of the first `SCANNED_WORDS` words. */
  get texts(): Texts {
    this.#texts ??= new Texts(this.words.slice(0, SCANNED_WORDS).map((word) => word.vector));
    return this.#texts;
  }

  /** The words that stand in any of the texts, under their names or synonyms. */
  mentionedIn(texts: readonly string[]): Set<number> {
    const mentioned = new Set<number>();
    for (const stems of texts.map(stemsOf)) {
      this.#bySpelling ??= this.#indexSpellings();
      for (let first = 0; first < stems.length; first++) {
        let phrase = "";
        for (const stem of stems.slice(first, first + LONGEST_MENTION)) {
          phrase += stem;
          for (const id of this.#bySpelling.get(phrase) ?? []) mentioned.add(id);
        }
      }
    }
    return mentioned;
  }

  #indexSpellings(): Map<string, number[]> {
    const index = new Map<string, number[]>();
    for (const { id, synonyms = [] } of this.words) {
      for (const key of [this.spelling(id), ...synonyms.map(spellingKey)]) {
        if (!index.get(key)?.push(id)) index.set(key, [id]);
      }
    }
    return index;
  }
}
