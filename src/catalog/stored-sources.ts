import type { KeywordPath } from "../files/description.ts";
import type { Catalog } from "./catalog.ts";
import type { Sources } from "./sources.ts";

// Keywords are most of what a file's sources say, and the same ones come again and again. So where the JSON of
// `Sources` has "keywords":[["Birds","heron"]], a row of `files` has "k":[7], with the id from `spelt_paths`.
// Neither pattern can occur inside a string, where a quotation mark is escaped.

/** A catalog with more distinct paths than this has them read again now and then. */
const MOST_REMEMBERED = 200_000;

interface Remembered {
  rollbacks: number;
  ids: Map<string, number>;
  paths: Map<string, string>;
}

const remembered = new WeakMap<Catalog, Remembered>();

/** Rows never change, but a transaction that fails gives its ids back. */
function rememberedIn(catalog: Catalog): Remembered {
  const known = remembered.get(catalog);
  if (known?.rollbacks === catalog.rollbacks && known.ids.size + known.paths.size < MOST_REMEMBERED) return known;
  const fresh = { rollbacks: catalog.rollbacks, ids: new Map(), paths: new Map() };
  remembered.set(catalog, fresh);
  return fresh;
}

export function shortSources(catalog: Catalog, sources: Sources): string {
  const { ids } = rememberedIn(catalog);
  const idOf = (path: KeywordPath) => {
    const json = JSON.stringify(path);
    let id = ids.get(json);
    if (id === undefined) {
      id =
        catalog.value<number>("SELECT id FROM spelt_paths WHERE path = ?", json) ??
        catalog.insert("INSERT INTO spelt_paths (path) VALUES (?)", json);
      ids.set(json, id);
    }
    return id;
  };
  const short: Record<string, unknown> = {};
  for (const [name, source] of Object.entries(sources)) {
    short[name] = source?.keywords ? { ...source, keywords: source.keywords.map(idOf) } : source;
  }
  return JSON.stringify(short).replaceAll('"keywords":', '"k":');
}

/** The JSON of the `Sources` that were stored. */
export function wholeSources(catalog: Catalog, short: string): string {
  const { paths } = rememberedIn(catalog);
  const pathOf = (id: string) => {
    if (!paths.has(id)) paths.set(id, catalog.value("SELECT path FROM spelt_paths WHERE id = ?", Number(id)) as string);
    return paths.get(id) as string;
  };
  return short.replace(/"k":\[([\d,]*)\]/g, (_, ids: string) => `"keywords":[${ids.replace(/\d+/g, pathOf)}]`);
}
