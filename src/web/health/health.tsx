import { numeral } from "../../numbers.ts";
import { useRunningJobs } from "../api/events.ts";
import { useVerb } from "../api/queries.ts";
import { Pending } from "../controls/notice.tsx";
import { Part } from "../controls/part.tsx";
import { percent } from "../wording.ts";
import { AddSource } from "./add-source.tsx";
import { Evaluation } from "./evaluation.tsx";
import { History } from "./history.tsx";
import { JobProgress } from "./job-progress.tsx";
import { SkippedList } from "./skipped-list.tsx";
import { Sources } from "./sources.tsx";
import "./health.css";

export function Health() {
  const answer = useVerb("status", undefined);
  const jobs = useRunningJobs();
  const status = answer.data;
  if (!status) return <Pending query={answer} doing="Loading" />;
  const { pictures, keyworded, keywords, unwritten, conflicts, skipped, outdated, reembedding } = status;
  const figures = {
    Pictures: numeral(pictures),
    "With keywords": percent(keyworded / (pictures || 1)),
    Keywords: numeral(keywords),
    "Decisions to write": numeral(unwritten),
  };
  return (
    <div className="scroller health">
      <dl className="figures">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {jobs.map((job) => (
        <JobProgress key={job.id} job={job} />
      ))}
      {outdated > 0 && (
        <p className="note">
          Pictures that an earlier model read are left out of results ({numeral(outdated)}). Look for changes to read
          them again.
        </p>
      )}
      {reembedding && (
        <p className="note">
          A newer model has read {numeral(reembedding.done)} of {numeral(reembedding.total)} files, and takes over once
          it has read them all.
          {reembedding.offline > 0 && ` It waits for those that are offline (${numeral(reembedding.offline)}).`}
        </p>
      )}
      {conflicts.map(({ id, message }) => (
        <p key={id} className="note problem">
          {message}
        </p>
      ))}
      <Part title="Folders and tables">
        <Sources status={status} />
        <AddSource withTables />
      </Part>
      {skipped.length > 0 && (
        <Part title="Skipped" about={`${numeral(skipped.length)} left out by the last run, and why.`}>
          <SkippedList skipped={skipped} />
        </Part>
      )}
      <Evaluation />
      <History />
    </div>
  );
}
