import { isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { HTTPException } from "hono/http-exception";
import type { z } from "zod";
import { isUnder } from "../catalog/paths.ts";
import { absolute, isInBucket } from "../files/address.ts";
import { jsonSchemaOf, type Verb, type VerbName } from "./verbs.ts";

type Options = Record<string, unknown>;

/** Fields that hold the user's words, which may look like paths. */
const WORDS = new Set(["keyword", "captions", "title", "name", "synonyms", "text"]);
const OUTSIDE = Symbol("outside");

const forbidden = (message: string) => new HTTPException(403, { message });

/** Keeps a server that others can connect to within the folders that it was started with. */
export class Reach {
  readonly folders: string[];
  readonly #uploads: string;
  /** The entries of the history that were made through this server, and so touch nothing outside. */
  readonly #ownActions: number[] = [];

  constructor(folders: string[], uploads: string) {
    this.folders = folders;
    this.#uploads = uploads;
  }

  #holds(path: string): boolean {
    return [...this.folders, this.#uploads].some((folder) => isUnder(absolute(path), folder));
  }

  /** Refuses options that name anything outside, and narrows those that would mean the whole catalog. */
  confine(name: VerbName, verb: Verb, given: Options): Options {
    for (const [option, value] of Object.entries(given)) {
      if (!JSON.stringify(jsonSchemaOf(verb.options.shape[option] as z.ZodType)).includes('"format":"path"')) continue;
      const outside = stringsIn(value).find((path) => !this.#holds(path));
      if (outside !== undefined)
        throw forbidden(`${outside} is outside the folders that this server was started with.`);
    }
    const scope = typeof verb.scope === "function" ? verb.scope(given) : verb.scope;
    if (scope === "catalog") throw forbidden("That changes the whole catalog; do it with the kith command.");
    if (name === "undo") {
      const id = given.id ?? this.#ownActions.at(-1);
      if (this.#ownActions.includes(id as number)) return { id };
      throw forbidden("This server undoes only what was done through it since it started; use the kith command.");
    }
    if (!scope) return given;
    // An empty list means everything only where it is the default.
    const { data: unset } = (verb.options.shape[scope] as z.ZodType).safeParse(undefined);
    if (given[scope] !== undefined && !isDeepStrictEqual(given[scope], unset)) return given;
    return { ...given, [scope]: this.folders };
  }

  /** Notes what a verb that changes things has added to the history, or taken back. */
  noteAction(name: VerbName, result: unknown): void {
    const { id, undone } = result as { id?: number; undone?: boolean };
    if (id === undefined) return;
    if (name !== "undo") this.#ownActions.push(id);
    else if (undone) this.#ownActions.splice(this.#ownActions.indexOf(id), 1);
  }

  /** A result without what lies outside: list items that name such a path go, and so do other fields that do. */
  screen(result: unknown): unknown {
    const screened = (value: unknown, inList: boolean): unknown => {
      if (typeof value === "string")
        return (isAbsolute(value) || isInBucket(value)) && !this.#holds(value) ? OUTSIDE : value;
      if (Array.isArray(value)) return value.map((item) => screened(item, true)).filter((item) => item !== OUTSIDE);
      if (typeof value !== "object" || value === null) return value;
      const fields = Object.entries(value).map(([key, field]) => [
        key,
        WORDS.has(key) ? field : screened(field, false),
      ]);
      const inside = fields.filter(([, field]) => field !== OUTSIDE);
      return inList && inside.length < fields.length ? OUTSIDE : Object.fromEntries(inside);
    };
    return screened(result, false);
  }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "object" && value !== null) return Object.values(value).flatMap(stringsIn);
  return typeof value === "string" ? [value] : [];
}
