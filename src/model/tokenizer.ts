import { Tokenizer as Bpe } from "@huggingface/tokenizers";
import Database from "better-sqlite3";
import { TEXT_TOKENS } from "./shape.ts";

interface PublishedTokenizer {
  added_tokens: { content: string; special: boolean }[];
  model: { vocab: Record<string, number>; merges: [string, string][] };
}

interface Piece {
  /** Absent unless it is a token. */
  id?: number;
  merges: [rank: number, left: string, right: string][];
  /** Whether any token starts with it. */
  leads: boolean;
}

const END = 1;
const MOST_PIECES = 50_000;
const LONGEST_TOKEN = 31;

// Loading all 256,000 tokens takes over a second. Only tokens that occur in a text can take part in splitting it,
// so they are kept in SQLite, and each text gets a small tokenizer of its own.

/** Rewrites the published tokenizer.json as a table of tokens, each with the merges that make it. */
export function writeTokenTable(published: PublishedTokenizer, file: string): void {
  const { vocab, merges } = published.model;
  const mergesOf = new Map<string, [rank: number, cut: number][]>();
  merges.forEach(([left, right], rank) => {
    mergesOf.set(left + right, [...(mergesOf.get(left + right) ?? []), [rank, left.length]]);
  });
  // What a user types stays text: "<eos>" in a caption is five characters.
  const added_tokens = published.added_tokens.filter((token) => !token.special);
  const settings = { ...published, added_tokens, model: { ...published.model, vocab: {}, merges: [] } };

  const table = new Database(file);
  table.exec(`
    PRAGMA journal_mode = OFF;
    CREATE TABLE settings (json TEXT);
    CREATE TABLE tokens (token TEXT PRIMARY KEY, id INTEGER, merges TEXT) WITHOUT ROWID;`);
  const insert = table.prepare("INSERT INTO tokens VALUES (?, ?, ?)");
  table.transaction(() => {
    table.prepare("INSERT INTO settings VALUES (?)").run(JSON.stringify(settings));
    for (const token of Object.keys(vocab).sort()) {
      insert.run(token, vocab[token], JSON.stringify(mergesOf.get(token) ?? []));
    }
  })();
  table.close();
}

export class Tokenizer {
  readonly #settings: PublishedTokenizer;
  /** The first token at or after a text, which tells whether any token starts with it. */
  readonly #next: Database.Statement<[string], { token: string; id: number; merges: string }>;
  readonly #pieces = new Map<string, Piece>();

  constructor(file: string) {
    const table = new Database(file, { readonly: true });
    // Or each look-up would take a lock on the file. Other readers still can.
    table.pragma("locking_mode = EXCLUSIVE");
    this.#settings = JSON.parse(table.prepare("SELECT json FROM settings").pluck().get() as string);
    this.#next = table.prepare("SELECT * FROM tokens WHERE token >= ? ORDER BY token LIMIT 1");
  }

  #lookUp(text: string): Piece {
    let piece = this.#pieces.get(text);
    if (piece) return piece;
    const found = this.#next.get(text);
    const own = found?.token === text ? found : undefined;
    const cuts: [rank: number, cut: number][] = own ? JSON.parse(own.merges) : [];
    piece = {
      id: own?.id,
      merges: cuts.map(([rank, cut]) => [rank, text.slice(0, cut), text.slice(cut)]),
      leads: found?.token.startsWith(text) ?? false,
    };
    if (this.#pieces.size === MOST_PIECES) this.#pieces.clear();
    this.#pieces.set(text, piece);
    return piece;
  }

  /** Exactly 64 ids, as the model was trained: lower case, cut short if need be, an end token, then zeros. */
  encode(text: string): number[] {
    const characters = [
      ...text
        .slice(0, TEXT_TOKENS * LONGEST_TOKEN)
        .toLowerCase()
        .replaceAll(" ", "▁"),
    ];
    const vocab = new Map<string, number>();
    const merges: Piece["merges"] = [];
    /** Takes `piece` if it is a token, and says whether a longer one could be. */
    const take = (piece: string): boolean => {
      if (vocab.has(piece)) return true;
      const found = this.#lookUp(piece);
      if (found.id !== undefined) vocab.set(piece, found.id);
      merges.push(...found.merges);
      return found.leads;
    };
    characters.forEach((character, start) => {
      for (let end = start + 1; end <= characters.length && take(characters.slice(start, end).join("")); ) end++;
      if (vocab.has(character)) return;
      for (const byte of Buffer.from(character)) take(`<0x${byte.toString(16).toUpperCase().padStart(2, "0")}>`);
    });

    const model = {
      ...this.#settings.model,
      vocab: Object.fromEntries(vocab),
      merges: merges.sort((a, b) => a[0] - b[0]).map((merge) => merge.slice(1)),
    };
    const added_tokens = this.#settings.added_tokens.filter((token) => vocab.has(token.content));
    const tokens: string[] = new Bpe({ ...this.#settings, added_tokens, model }, {}).tokenize(characters.join(""));
    const ids = [...tokens.slice(0, TEXT_TOKENS - 1).map((token) => vocab.get(token) as number), END];
    return Array.from({ length: TEXT_TOKENS }, (_, position) => ids[position] ?? 0);
  }
}
