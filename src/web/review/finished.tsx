import { counted } from "../../numbers.ts";
import { Notice } from "../controls/notice.tsx";
import { previewWrite } from "../writing/write-button.tsx";

export function Finished({ count, onMore }: { count: number; onMore?(): void }) {
  const action = (
    <>
      {onMore && (
        <button type="button" className="button" onClick={onMore}>
          Review more pictures
        </button>
      )}
      <button type="button" className="button primary" onClick={previewWrite}>
        Write to files…
      </button>
    </>
  );
  return (
    <Notice title={`Nothing more to review in ${counted(count, "picture")}`} action={action}>
      Your decisions are kept in Kith. Write them to the files for Lightroom and other apps to see them.
    </Notice>
  );
}
