import { useEffect, useRef, useState } from "react";
import { counted } from "../../numbers.ts";
import { useVerb } from "../api/queries.ts";
import { KeywordField } from "../controls/keyword-field.tsx";
import { Pending } from "../controls/notice.tsx";
import { changeAddress } from "../controls/use-address.ts";
import { useKeys } from "../controls/use-keys.ts";
import { decide } from "../decisions/steps.ts";
import { chosenName, verdictCalls, whichPictures } from "../decisions/verdicts.ts";
import { listed } from "../wording.ts";
import { type Line, lineName, linesOf, struck, suggestionsFor, toggled, withKeyword } from "./ballot.ts";
import { BallotLine } from "./ballot-line.tsx";
import { useAfterDecisions } from "./use-after-decisions.ts";
import { Why } from "./why.tsx";

interface Props {
  files: string[];
  /** The list once a person has touched it. From then on it keeps still under their fingers. */
  draft?: Line[];
  onDraft(lines: Line[]): void;
  onNext(): void;
}

export function BallotPanel({ files, draft, onDraft, onNext }: Props) {
  const panel = useRef<HTMLElement>(null);
  const answer = useVerb("suggest", suggestionsFor(files[0]), { pace: "steady" });
  const has = useVerb("show", { paths: [files[0]] }).data?.[0]?.keywords ?? [];
  const [attended, attend] = useState(0);
  useAfterDecisions(answer.refetch);
  useEffect(() => panel.current?.focus({ preventScroll: true }), []);

  const suggested = linesOf(answer.data?.[0]?.suggestions ?? []);
  // A keyword that was typed before the suggestions came doesn't shut them out.
  const lines = draft?.some(({ suggestion }) => suggestion)
    ? draft
    : (draft ?? [])
        .filter(({ verdict }) => verdict === "accept")
        .reduce((all, line) => withKeyword(all, line.keyword), suggested);
  const having = (verdict: Line["verdict"]) =>
    lines.filter((line) => line.verdict === verdict).map(({ keyword }) => keyword);
  const [accepted, rejected] = [having("accept"), having("reject")];

  function change(at: number, how: (line: Line) => Line) {
    if (!lines[at]) return;
    onDraft(lines.with(at, how(lines[at])));
    attend(at);
  }

  function finish() {
    if (answer.isPending && !draft) return;
    const names = (keywords: typeof accepted) => listed(keywords.map(chosenName), "keyword");
    const done =
      accepted.length > 0
        ? `Added ${names(accepted)} to`
        : rejected.length > 0
          ? `Rejected ${names(rejected)} for`
          : "Passed over";
    const calls = [...verdictCalls("accept", files, accepted), ...verdictCalls("reject", files, rejected)];
    onDraft(lines);
    // The step remembers the address, which an undo goes back to.
    changeAddress({ at: files[0] }, { replace: true });
    decide(`${done} ${whichPictures(files)}`, calls, { files });
    onNext();
  }

  useKeys({
    Digit: ({ code, shiftKey }) => change((Number(code.at(-1)) + 9) % 10, shiftKey ? struck : toggled),
    ArrowUp: () => attend(Math.max(0, attended - 1)),
    ArrowDown: () => attend(Math.min(lines.length - 1, attended + 1)),
    // A key that is held down would accept what nobody has seen.
    Enter: ({ repeat }) => repeat || finish(),
  });

  const explained = lines[attended]?.suggestion;
  return (
    <section className="ballot" aria-label={`Keywords for ${whichPictures(files)}`} ref={panel} tabIndex={-1}>
      <div className="ballot-list">
        {has.length > 0 && <p className="has">Already has {has.map(({ keyword }) => keyword).join(", ")}</p>}
        {!answer.data && !draft && <Pending query={answer} doing="Looking at the picture" />}
        {answer.data && lines.length === 0 && (
          <p className="has">Kith has no suggestion here. Type a keyword, and it will learn from it.</p>
        )}
        <ul aria-label="Suggestions">
          {lines.map((line, at) => (
            <BallotLine
              key={lineName(line)}
              line={line}
              at={at}
              attended={at === attended}
              onAttend={() => attend(at)}
              onToggle={() => change(at, toggled)}
              onStrike={() => change(at, struck)}
            />
          ))}
        </ul>
      </div>
      <KeywordField
        label="Type to add a keyword"
        shortcut="letters"
        takesOnBlur
        onChoose={(keyword) => onDraft(withKeyword(lines, keyword))}
        onEmpty={finish}
      />
      <span className="spacer" />
      {explained && <Why suggestion={explained} />}
      <button type="button" className="button primary wide" onClick={finish}>
        {accepted.length > 0 ? `Accept ${counted(accepted.length, "keyword")}` : "Next"}
        {files.length > 1 && ` for ${files.length} frames`} <kbd>↵</kbd>
      </button>
    </section>
  );
}
