import { csvLine, keywordsCell, textsCell } from "../../../files/tables/write-cells.ts";
import { pictureReader } from "../../show.ts";
import type { Format } from "./format.ts";
import { recordOf } from "./record.ts";

export const csv: Format = {
  // Without it, Excel garbles every letter outside ASCII.
  mark: "\uFEFF",
  *write(catalog, files) {
    yield csvLine([
      "file",
      "title",
      "caption",
      "keywords",
      "accepted_keywords",
      "automatic_keywords",
      "rejected_keywords",
      "categories",
    ]);
    const pictureOf = pictureReader(catalog);
    for (const file of files) {
      const { lists, captions, title, categories } = recordOf(pictureOf(file));
      const texts = [[file.path], title ? [title] : [], captions];
      yield csvLine([...texts.map(textsCell), ...Object.values(lists).map(keywordsCell), categories.join("; ")]);
    }
  },
};
