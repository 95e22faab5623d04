import { create } from "zustand";
import { numeral } from "../../numbers.ts";
import { useVerb } from "../api/queries.ts";
import { useKeys } from "../controls/use-keys.ts";
import { WriteDialog } from "./write-dialog.tsx";

const usePreviewing = create(() => ({ open: false }));

export const previewWrite = () => usePreviewing.setState({ open: true });

/** Shows while there are decisions that the files don't have yet. */
export function WriteButton() {
  const unwritten = useVerb("status", undefined).data?.unwritten ?? 0;
  const { open } = usePreviewing();
  useKeys({ "Mod+s": previewWrite });
  return (
    <>
      {unwritten > 0 && (
        <button type="button" className="button" title="Preview what would be written" onClick={previewWrite}>
          Write to files <small>{numeral(unwritten)}</small>
        </button>
      )}
      {open && <WriteDialog onClose={() => usePreviewing.setState({ open: false })} />}
    </>
  );
}
