import type { SuggestionEvaluation } from "../../index.ts";
import { counted } from "../../numbers.ts";
import { useJob } from "../api/use-job.ts";
import { Problem } from "../controls/notice.tsx";
import { Part } from "../controls/part.tsx";
import { percent } from "../wording.ts";
import { KeywordQuality } from "./keyword-quality.tsx";
import { Plot } from "./plot.tsx";

export function Evaluation() {
  const { start, running, result, error } = useJob("evaluate");
  const action = (
    <button type="button" className="button" disabled={running} onClick={() => start({})}>
      {running ? "Measuring…" : result ? "Measure again" : "Measure"}
    </button>
  );
  const search = result?.search?.methods.auto;
  return (
    <Part
      title="How good is Kith on your pictures?"
      about="It hides keywords that you gave, and tries to find them again."
      action={action}
    >
      <Problem error={error} />
      {result?.suggestions && <Suggestions evaluation={result.suggestions} />}
      {search && (
        <p>
          In a search for one of your keywords, <strong>{percent(search.byText.precisionAt10)}</strong> of the first ten
          results have it; in a search by picture, <strong>{percent(search.byPicture.precisionAt10)}</strong>.
        </p>
      )}
      {result?.suggestions && <KeywordQuality evaluation={result.suggestions} />}
    </Part>
  );
}

function Suggestions({ evaluation: { pictures, depth, methods, keywords } }: { evaluation: SuggestionEvaluation }) {
  const { perPicture, bands } = methods.auto;
  return (
    <>
      <p>
        On {counted(pictures, "picture")}, <strong>{percent(perPicture.precision)}</strong> of the first {depth}{" "}
        suggestions were keywords that you gave, and they found <strong>{percent(perPicture.recall)}</strong> of all
        that you gave.
      </p>
      <div className="plots">
        <Plot
          title="Can the confidence be trusted?"
          about="On the dashed line, a suggestion is right as often as it says."
          x="Confidence"
          y="Share that was right"
          joined
          points={bands
            .filter(({ suggestions }) => suggestions > 0)
            .map(({ confidence, right, suggestions }) => ({
              x: confidence,
              y: right,
              weight: suggestions,
              name: `${counted(suggestions, "suggestion")} at ${percent(confidence)}: ${percent(right)} right`,
            }))}
        />
        <Plot
          title="Quality per keyword"
          about="The best are at the top right. A larger dot has more pictures."
          x="Share of its pictures found"
          y="Share that was right"
          points={keywords.slice(0, 500).map(({ keyword, recall, precision, pictures }) => ({
            x: recall,
            y: precision,
            weight: pictures,
            name: `${keyword}: ${percent(precision)} right, ${percent(recall)} found`,
          }))}
        />
      </div>
    </>
  );
}
