import type { NamedKeyword } from "../../../catalog/keywords.ts";
import type { Picture } from "../../show.ts";

const pathOf = ({ keyword, path }: NamedKeyword) => path ?? [keyword];

/** All that `index --table` needs to restore a file. `keywords` has every origin; the other lists mark some. */
export function recordOf({ keywords, rejected, captions, title, categories = {} }: Picture) {
  const lists = {
    keywords: keywords.map(pathOf),
    acceptedKeywords: keywords.filter(({ origin }) => origin === "accepted").map(pathOf),
    automaticKeywords: keywords.filter(({ origin }) => origin === "automatic").map(pathOf),
    rejectedKeywords: rejected.map(pathOf),
  };
  // In the form that `describe --table` reads.
  const chosen = Object.entries(categories).flatMap(([agency, names]) => names.map((name) => `${agency}:${name}`));
  return { lists, captions, title, categories: chosen };
}
