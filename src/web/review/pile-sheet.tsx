import { Check, Maximize2 } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { numeral } from "../../numbers.ts";
import { useVerb } from "../api/queries.ts";
import { KeywordName } from "../controls/chip.tsx";
import { IconButton } from "../controls/icon-button.tsx";
import { changeAddress } from "../controls/use-address.ts";
import { useDebounced } from "../controls/use-debounced.ts";
import { useKeys } from "../controls/use-keys.ts";
import { decide } from "../decisions/steps.ts";
import { verdictCalls, whichPictures } from "../decisions/verdicts.ts";
import { Grid } from "../grid/grid.tsx";
import { openPicture } from "../picture/open-picture.ts";
import { keywordText, percent } from "../wording.ts";
import type { Pile } from "./piles.ts";
import { Why } from "./why.tsx";

/** As many as a person checks at a glance or two. The rest of a pile follows, ranked again by what these taught. */
const SHEET = 40;

export function PileSheet({ pile, onEmptied }: { pile: Pile; onEmptied(): void }) {
  const { topic, keyword } = pile;
  // The sheet keeps its pictures while newer suggestions arrive, so that nothing is accepted unseen.
  const [sheet] = useState(() => pile.candidates.slice(0, SHEET));
  const [ticks, setTicks] = useState(() => sheet.map(() => true));
  const [attended, attend] = useState(sheet[0].file);
  const [allSeen, setAllSeen] = useState(false);
  const pager = useRef<() => void>(null);
  const explained = useVerb(
    "suggest",
    { paths: [useDebounced(attended, 120)], why: true, limit: 20, minConfidence: 0 },
    { keep: true, pace: "steady" },
  ).data?.[0]?.suggestions.find((suggestion) => keywordText(suggestion) === topic);
  useEffect(() => changeAddress({ keyword: topic }, { replace: true, state: history.state }), [topic]);

  const files = (ticked: boolean) => sheet.filter((_, at) => ticks[at] === ticked).map(({ file }) => file);
  const [accepted, rejected] = [files(true), files(false)];
  const rest = pile.candidates.filter(({ file }) => !sheet.some((shown) => shown.file === file)).length;
  const toggle = (index: number, onward: boolean) =>
    setTicks(ticks.map((tick, at) => (at === index || (onward && at > index) ? !ticks[index] : tick)));

  function finish() {
    if (!allSeen) return pager.current?.();
    const label =
      accepted.length > 0
        ? `Added ${keyword.keyword} to ${whichPictures(accepted)}`
        : `Rejected ${keyword.keyword} for ${whichPictures(rejected)}`;
    const calls = [...verdictCalls("accept", accepted, [keyword]), ...verdictCalls("reject", rejected, [keyword])];
    decide(label, calls, { files: [...accepted, ...rejected], topic });
    if (rest === 0) onEmptied();
  }
  const verdicts =
    accepted.length === 0
      ? `Reject ${rejected.length}`
      : `Accept ${accepted.length}${rejected.length > 0 ? `, reject ${rejected.length}` : ""}`;
  const onEnter = ({ repeat }: KeyboardEvent) => repeat || finish();
  useKeys({ Enter: onEnter });

  return (
    <section className="pane pile" aria-label={`Candidates for ${topic}`}>
      <header>
        <h2>
          <span className="soft">{sheet.length === 1 ? "This looks like" : `These ${sheet.length} look like`}</span>{" "}
          <KeywordName keyword={keyword} />
        </h2>
        <p>Untick the wrong ones.{rest > 0 && ` ${numeral(rest)} more follow.`}</p>
      </header>
      <Grid
        label="Candidates"
        items={sheet}
        takesFocus
        pager={pager}
        onEndSeen={() => setAllSeen(true)}
        tile={(item, index) => ({
          className: ticks[index] ? "ticked" : "unticked",
          pressed: ticks[index],
          remark: percent(item.confidence),
          onClick: ({ shiftKey }) => toggle(index, shiftKey),
          onAttention: () => attend(item.file),
          keys: {
            Enter: onEnter,
            " ": ({ shiftKey }) => toggle(index, shiftKey),
            v: () => openPicture(item.file, sheet),
          },
          overlay: (
            <>
              <span className="tick">
                <Check />
              </span>
              <span className="badge" aria-hidden>
                {percent(item.confidence)}
              </span>
              <span className="marks">
                <IconButton
                  icon={Maximize2}
                  label="View large (V)"
                  tabIndex={-1}
                  onClick={() => openPicture(item.file, sheet)}
                />
              </span>
            </>
          ),
        })}
      />
      <footer>
        {explained && <Why suggestion={explained} />}
        <button type="button" className={`button wide ${allSeen ? "primary" : ""}`} onClick={finish}>
          {allSeen ? verdicts : "See the rest"} <kbd>↵</kbd>
        </button>
      </footer>
    </section>
  );
}
