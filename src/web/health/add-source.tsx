import { useState } from "react";
import type { IndexOptions } from "../../index.ts";
import { counted, numeral } from "../../numbers.ts";
import { useJob } from "../api/use-job.ts";
import { Problem } from "../controls/notice.tsx";

const SOURCES: Record<string, { example: string; options(path: string): IndexOptions }> = {
  Folder: { example: "/home/me/Pictures", options: (path) => ({ folders: [path] }) },
  Table: { example: "/home/me/keywords.csv", options: (table) => ({ table }) },
  "Lightroom catalog": { example: "/home/me/Lightroom/Catalog.lrcat", options: (lightroom) => ({ lightroom }) },
  "Keyword list": { example: "/home/me/vocabulary.txt", options: (vocabulary) => ({ vocabulary }) },
};

/** A browser never tells a page where a chosen file is, so the path is typed or pasted. */
export function AddSource({ withTables }: { withTables?: boolean }) {
  const [kind, setKind] = useState("Folder");
  const [path, setPath] = useState("");
  const { start, result, error } = useJob("index");
  // Windows copies a path with quotes around it.
  const add = () => start(SOURCES[kind].options(path.trim().replace(/^"(.*)"$/, "$1")));
  return (
    <>
      <form className="inline-form" action={add}>
        {withTables && (
          <select aria-label="What to add" value={kind} onChange={({ target }) => setKind(target.value)}>
            {Object.keys(SOURCES).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
        )}
        <input
          aria-label="Full path"
          placeholder={SOURCES[kind].example}
          required
          spellCheck={false}
          value={path}
          onChange={({ target }) => setPath(target.value)}
        />
        <button type="submit" className="button primary">
          Add
        </button>
      </form>
      <Problem error={error} />
      {result && (
        <p className="soft" role="status">
          Last run: {counted(result.added, "file")} added, {numeral(result.changed)} changed, {numeral(result.moved)}{" "}
          moved, {numeral(result.missing)} missing and {numeral(result.skipped.length)} skipped.
        </p>
      )}
    </>
  );
}
