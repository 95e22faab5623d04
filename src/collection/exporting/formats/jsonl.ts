import { listIn } from "../../../files/tables/cells.ts";
import { keywordItem } from "../../../files/tables/write-cells.ts";
import { pictureReader } from "../../show.ts";
import type { Format } from "./format.ts";
import { recordOf } from "./record.ts";

export const jsonl: Format = {
  *write(catalog, files) {
    const pictureOf = pictureReader(catalog);
    for (const file of files) {
      const { lists, captions, title, categories } = recordOf(pictureOf(file));
      const filled = Object.entries(lists).filter(([name, paths]) => name === "keywords" || paths.length > 0);
      const keywords = Object.fromEntries(filled.map(([name, paths]) => [name, paths.map(keywordItem)]));
      // A title that is itself a JSON list would be read as its item.
      const exactTitle = listIn(title) ? JSON.stringify([title]) : title;
      yield `${JSON.stringify({ file: file.path, ...keywords, captions, title: exactTitle, ...(categories.length > 0 && { categories }) })}\n`;
    }
  },
};
