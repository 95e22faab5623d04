import type { MouseEvent } from "react";
import { counted } from "../../numbers.ts";
import type { Result } from "../api/client.ts";
import { KeywordName } from "../controls/chip.tsx";
import { Thumbnail } from "../controls/thumbnail.tsx";
import type { Call } from "../decisions/outbox.ts";
import { decide } from "../decisions/steps.ts";
import { verdictCalls } from "../decisions/verdicts.ts";
import { openPicture } from "../picture/open-picture.ts";
import { baseName, keywordPath, keywordText, percent } from "../wording.ts";

export type Found = Result<"audit">[number];

export const findingKey = (finding: Found) =>
  [
    finding.kind,
    keywordText(finding),
    "file" in finding ? finding.file : "other" in finding && keywordText(finding.other),
  ].join("\0");

interface Remedy {
  name: string;
  label: string;
  calls: Call[];
}

function dismissal(finding: Found): Remedy {
  const keyword = ("other" in finding ? [finding, finding.other] : [finding]).map(keywordPath);
  const options = { paths: "file" in finding ? [finding.file] : [], keyword };
  return {
    name: "Dismiss",
    label: `Dismissed a finding about ${finding.keyword}`,
    calls: [{ verb: "dismiss", options }],
  };
}

/** The first is what the finding proposes. */
function remediesFor(finding: Found): Remedy[] {
  const { keyword } = finding;
  if ("file" in finding) {
    const [verb, name, done] =
      finding.kind === "missing"
        ? (["accept", "Add", `Added ${keyword} to`] as const)
        : (["reject", "Remove", `Removed ${keyword} from`] as const);
    const calls = verdictCalls(verb, [finding.file], [finding]);
    return [{ name, label: `${done} ${baseName(finding.file)}`, calls }, dismissal(finding)];
  }
  if (!("other" in finding)) return [dismissal(finding)];
  const options = { merge: [keywordPath(finding)], into: keywordPath(finding.other) };
  const into = finding.other.keyword;
  const calls: Call[] = [{ verb: "editKeywords", options }];
  return [{ name: `Merge into ${into}`, label: `Merged ${keyword} into ${into}`, calls }, dismissal(finding)];
}

export function FindingCard({ finding }: { finding: Found }) {
  const apply =
    ({ label, calls }: Remedy) =>
    ({ currentTarget }: MouseEvent) => {
      // The card is about to go, and the keyboard carries on with the next.
      currentTarget
        .closest("li")
        ?.nextElementSibling?.querySelector<HTMLElement>(".button")
        ?.focus({ preventScroll: true });
      decide(label, calls, { files: [], topic: findingKey(finding) });
    };
  return (
    <li>
      {"file" in finding && (
        <button
          type="button"
          className="small-picture"
          aria-label={baseName(finding.file)}
          onClick={() => openPicture(finding.file)}
        >
          <Thumbnail picture={finding} />
        </button>
      )}
      <p>
        <KeywordName keyword={finding} />{" "}
        <small>{"file" in finding ? percent(finding.confidence) : counted(finding.pictures, "picture")}</small>
      </p>
      {"other" in finding && (
        <p>
          <KeywordName keyword={finding.other} /> <small>{counted(finding.other.pictures, "picture")}</small>
        </p>
      )}
      {finding.kind === "unlisted" && <small>Not in your vocabulary</small>}
      <div className="row">
        {remediesFor(finding).map((remedy, at) => (
          <button key={remedy.name} type="button" className={`button ${at > 0 ? "quiet" : ""}`} onClick={apply(remedy)}>
            <span className="ellipsis">{remedy.name}</span>
          </button>
        ))}
      </div>
    </li>
  );
}
