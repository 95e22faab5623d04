import { Link } from "wouter";
import type { SuggestionEvaluation } from "../../index.ts";
import { numeral } from "../../numbers.ts";
import { KeywordName } from "../controls/chip.tsx";
import { withParameters } from "../controls/use-address.ts";
import { usePaged } from "../controls/use-paged.tsx";
import { keywordText, percent } from "../wording.ts";

export function KeywordQuality({ evaluation: { keywords, unlearnable } }: { evaluation: SuggestionEvaluation }) {
  const { shown, more } = usePaged(keywords, 10);
  const unseen = new Set(unlearnable.map(keywordText));
  const bar = (share: number) => (
    <td>
      <span className="bar">
        <span className="meter">
          <span style={{ width: percent(share) }} />
        </span>
        {percent(share)}
      </span>
    </td>
  );
  return (
    <>
      <table className="quality">
        <thead>
          <tr>
            <th>Keyword</th>
            <th>Pictures</th>
            <th>Right</th>
            <th>Found</th>
          </tr>
        </thead>
        <tbody>
          {shown.map((score) => (
            <tr key={keywordText(score)}>
              <td>
                <Link href={withParameters("/explore", { keyword: keywordText(score) })}>
                  <KeywordName keyword={score} />
                </Link>
                {unseen.has(keywordText(score)) && <small> · not learned from pictures</small>}
              </td>
              <td>{numeral(score.pictures)}</td>
              {bar(score.precision)}
              {bar(score.recall)}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </>
  );
}
