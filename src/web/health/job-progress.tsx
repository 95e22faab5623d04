import { numeral } from "../../numbers.ts";
import { cancelJob, type Job } from "../api/client.ts";
import { announce } from "../shell/announce.ts";
import { percent } from "../wording.ts";

export function progressText({ progress }: Job): string {
  if (!progress) return "Starting";
  const { stage, done, total, unit } = progress;
  if (!total) return done > 0 && unit !== "bytes" ? `${stage}, ${numeral(done)}` : stage;
  return unit === "bytes" ? `${stage}, ${percent(done / total)}` : `${stage}, ${numeral(done)} of ${numeral(total)}`;
}

export function JobProgress({ job }: { job: Job }) {
  const { done, total, note } = job.progress ?? {};
  const stop = () => cancelJob(job.id).catch((error) => announce(error.message));
  return (
    <div className="job">
      <span>
        {progressText(job)} <small>{note}</small>
      </span>
      <progress aria-label={job.progress?.stage ?? "Starting"} value={total ? done : undefined} max={total} />
      <button type="button" className="button" onClick={stop}>
        Stop
      </button>
    </div>
  );
}
