import { Check, ThumbsDown, ThumbsUp, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { numeral } from "../../numbers.ts";
import type { Pictured } from "../api/client.ts";
import { IconButton } from "../controls/icon-button.tsx";
import { KeywordField } from "../controls/keyword-field.tsx";
import { useKeys } from "../controls/use-keys.ts";
import { giveVerdict } from "../decisions/verdicts.ts";
import { openPicture } from "../picture/open-picture.ts";
import { Grid } from "./grid.tsx";
import { useSelection } from "./use-selection.ts";

interface Props {
  label: string;
  items: Pictured[];
  topic: string;
  headings?: Map<number, ReactNode>;
  /** How many pictures "select all" takes, where the later ones are no matches. */
  matches?: number;
  onMark?(picture: Pictured, mark: "like" | "unlike"): void;
  onNearEnd?(): void;
}

/** A grid whose pictures open in the viewer, and can be selected and keyworded together. */
export function Gallery({ items, matches = items.length, onMark, ...grid }: Props) {
  const selection = useSelection(items, grid.topic);
  const [begun, setBegun] = useState(false);
  const selecting = begun || selection.files.length > 0;
  const selectAll = () => selection.takeFirst(matches);
  function clear() {
    selection.takeFirst(0);
    setBegun(false);
  }
  useKeys({ "Mod+a": selectAll, Escape: selecting && clear });
  return (
    <div className={`gallery ${selecting ? "selecting" : ""}`}>
      <Grid
        {...grid}
        items={items}
        tile={(item, index) => ({
          className: selection.has(item.file) ? "selected" : "",
          remark: selection.has(item.file) ? "selected" : undefined,
          onClick({ shiftKey, ctrlKey, metaKey }) {
            if (selecting || shiftKey || ctrlKey || metaKey) selection.toggle(index, shiftKey);
            else openPicture(item.file, items);
          },
          keys: {
            Enter: () => openPicture(item.file, items),
            " ": ({ shiftKey }) => selection.toggle(index, shiftKey),
            g: onMark && (() => onMark(item, "like")),
            b: onMark && (() => onMark(item, "unlike")),
          },
          overlay: (
            <>
              <IconButton
                icon={Check}
                label="Select (Space)"
                className="tick"
                tabIndex={-1}
                onClick={({ shiftKey }) => selection.toggle(index, shiftKey)}
              />
              {onMark && !selecting && (
                <span className="marks">
                  <IconButton
                    icon={ThumbsUp}
                    label="More like this (G)"
                    tabIndex={-1}
                    onClick={() => onMark(item, "like")}
                  />
                  <IconButton
                    icon={ThumbsDown}
                    label="Less like this (B)"
                    tabIndex={-1}
                    onClick={() => onMark(item, "unlike")}
                  />
                </span>
              )}
            </>
          ),
        })}
      />
      {!selecting && (
        <button type="button" className="button begin-selecting" onClick={() => setBegun(true)}>
          Select
        </button>
      )}
      {selecting && (
        <section className="selection-bar" aria-label="Selection">
          <strong>{numeral(selection.files.length)} selected</strong>
          <KeywordField
            label="Add a keyword"
            shortcut="k"
            upward
            onChoose={(keyword) => giveVerdict("accept", selection.files, keyword)}
          />
          <KeywordField
            label="Remove a keyword"
            upward
            onChoose={(keyword) => giveVerdict("reject", selection.files, keyword)}
          />
          <button type="button" className="button quiet" onClick={selectAll}>
            {matches < items.length ? "All matches" : `All ${numeral(matches)}`}
          </button>
          <IconButton icon={X} label="Clear the selection" onClick={clear} />
        </section>
      )}
    </div>
  );
}
