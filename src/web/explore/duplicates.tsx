import type { DuplicateGroup } from "../../index.ts";
import { counted } from "../../numbers.ts";
import { useVerb } from "../api/queries.ts";
import { usePreviews } from "../api/use-previews.ts";
import { Notice, Pending } from "../controls/notice.tsx";
import { Part } from "../controls/part.tsx";
import { Thumbnail } from "../controls/thumbnail.tsx";
import { usePaged } from "../controls/use-paged.tsx";
import { openPicture } from "../picture/open-picture.ts";
import { baseName, folderOf } from "../wording.ts";

const KINDS: Record<DuplicateGroup["kind"], string> = {
  copies: "identical copies",
  edits: "versions of one picture",
  burst: "frames of a burst",
};

export function Duplicates() {
  const groups = useVerb("duplicates", {}, { pace: "steady" });
  const { shown, more } = usePaged(groups.data ?? [], 30);
  const pictured = usePreviews(shown.flatMap(({ files }) => files));
  if (!groups.data) return <Pending query={groups} doing="Comparing pictures" />;
  if (groups.data.length === 0)
    return <Notice title="No duplicates">Copies, edits and bursts would be listed here.</Notice>;
  return (
    <div className="scroller">
      <Part
        title={counted(groups.data.length, "group")}
        about="The best file of each comes first. Kith never deletes anything."
      >
        <ul className="groups">
          {shown.map(({ files, kind }) => (
            <li key={files[0]}>
              <h3>
                {files.length} {KINDS[kind]}
              </h3>
              <div>
                {files.map((file) => (
                  <button key={file} type="button" title={file} onClick={() => openPicture(file, files.map(pictured))}>
                    <span className="small-picture">
                      <Thumbnail picture={pictured(file)} />
                    </span>
                    <span className="ellipsis">{baseName(file)}</span>
                    <small className="ellipsis">{baseName(folderOf(file))}</small>
                  </button>
                ))}
              </div>
            </li>
          ))}
        </ul>
        {more}
      </Part>
    </div>
  );
}
