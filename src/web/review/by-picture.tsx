import { useEffect, useMemo, useState } from "react";
import { numeral } from "../../numbers.ts";
import { queries, verbQuery } from "../api/queries.ts";
import { changeAddress, useAddress } from "../controls/use-address.ts";
import { useKeys } from "../controls/use-keys.ts";
import { useTaken } from "../decisions/steps.ts";
import { type Line, suggestionsFor } from "./ballot.ts";
import { BallotPanel } from "./ballot-panel.tsx";
import { Filmstrip } from "./filmstrip.tsx";
import { Finished } from "./finished.tsx";
import { Stage } from "./stage.tsx";
import type { Sitting } from "./use-queue.ts";
import { useStacks } from "./use-stacks.ts";

/** Pictures whose suggestions are fetched ahead, so that moving on never waits. */
const AHEAD = 3;

export function ByPicture(sitting: Sitting) {
  const { stacks, split } = useStacks(sitting);
  const { taken } = useTaken();
  const rounds = useMemo(
    () =>
      Map.groupBy(
        taken.flatMap(({ settled }) => (settled && !settled.topic ? settled.files : [])),
        (file) => file,
      ),
    [taken],
  );
  /** Ticks by picture and round, so that an undo brings them back as they were. */
  const [drafts, setDrafts] = useState<Record<string, Line[]>>({});
  const isDone = stacks.map((stack) => stack.every(({ file }) => rounds.has(file)));
  const wanted = useAddress().get("at");
  const named = stacks.findIndex((stack) => stack.some(({ file }) => file === wanted));
  const at = named < 0 ? isDone.indexOf(false) : named;
  const goTo = (index: number) => changeAddress({ at: stacks[index]?.[0].file }, { replace: true });
  const step = (by: number) => stacks[at + by] && goTo(at + by);
  useKeys({ ArrowLeft: () => (at < 0 ? goTo(stacks.length - 1) : step(-1)), ArrowRight: () => step(1) });

  useEffect(() => {
    for (const [{ file }] of stacks.slice(at + 1, at + 1 + AHEAD)) {
      queries.prefetchQuery({ ...verbQuery("suggest", suggestionsFor(file), { pace: "steady" }), staleTime: Infinity });
    }
  }, [stacks, at]);

  if (at < 0) return <Finished count={sitting.pictures.length} onMore={sitting.onMore} />;
  const stack = stacks[at];
  const draft = `${rounds.get(stack[0].file)?.length ?? 0} ${stack[0].file}`;
  return (
    <div className="by-picture">
      <Stage
        key={stack[0].file}
        stack={stack}
        place={`${numeral(at + 1)} of ${numeral(stacks.length)}${sitting.onMore ? "+" : ""}`}
        onSplit={() => split(stack)}
      />
      <BallotPanel
        key={draft}
        files={stack.map(({ file }) => file)}
        draft={drafts[draft]}
        onDraft={(lines) => setDrafts({ ...drafts, [draft]: lines })}
        onNext={() => goTo(isDone.indexOf(false, at + 1))}
      />
      <Filmstrip stacks={stacks} at={at} isDone={isDone} onPick={goTo} />
    </div>
  );
}
