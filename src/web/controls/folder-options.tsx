import { numeral } from "../../numbers.ts";
import type { Result } from "../api/client.ts";
import { baseName, folderOf } from "../wording.ts";

/** The options of a select: folders by name, grouped under their parents. */
export function FolderOptions({ folders, count }: { folders: Result<"folders">; count: "files" | "unkeyworded" }) {
  return [...Map.groupBy(folders, ({ path }) => folderOf(path))].map(([parent, children]) => (
    <optgroup key={parent} label={parent}>
      {children.map((folder) => (
        <option key={folder.path} value={folder.path}>
          {baseName(folder.path)} ({numeral(folder[count])})
        </option>
      ))}
    </optgroup>
  ));
}
