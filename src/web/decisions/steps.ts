import { navigate } from "wouter/use-browser-location";
import { create } from "zustand";
import { createJSONStorage, persist } from "zustand/middleware";
import { counted } from "../../numbers.ts";
import { call, isPassing } from "../api/client.ts";
import { refreshPictures } from "../api/queries.ts";
import { announce } from "../shell/announce.ts";
import { baseName } from "../wording.ts";
import { type Call, Outbox, type Step, undoCalls } from "./outbox.ts";

/** A step of this tab's that can still be undone. */
export interface Taken extends Pick<Step, "key" | "label" | "entries"> {
  /** The page's address at the time. */
  address: string;
  /** The pictures that it finished with in Review: as a whole, or for the keyword of `topic`. */
  settled?: { files: string[]; topic?: string };
}

const RETRY_MS = 1000;
/** How many steps can still be undone after a reload. */
const STORED_STEPS = 200;

export const useUnsent = create(() => ({ steps: [] as Step[], stalled: false, answered: 0 }));

export const useTaken = create(
  persist(() => ({ taken: [] as Taken[] }), {
    name: "kith.taken",
    storage: createJSONStorage(() => sessionStorage),
    partialize: ({ taken }) => ({ taken: taken.slice(-STORED_STEPS) }),
  }),
);

export const outbox = new Outbox({
  storage: localStorage,
  async send({ verb, options }, key) {
    const answer = await call(verb, options, { key });
    useUnsent.setState({ stalled: false });
    if ("undone" in answer && !answer.undone) {
      const [{ file, reason }] = answer.skipped;
      throw new Error(`${counted(answer.skipped.length, "file")} stayed as written. ${baseName(file)}: ${reason}`);
    }
    return answer;
  },
  isPassing,
  pause() {
    useUnsent.setState({ stalled: true });
    return new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  },
  onChange: (steps) => useUnsent.setState({ steps }),
  onAnswered({ key, entries, calls, undoes }) {
    useTaken.setState(({ taken }) => ({ taken: taken.map((one) => (one.key === key ? { ...one, entries } : one)) }));
    if (calls.length === 0 && !undoes) return;
    refreshPictures();
    useUnsent.setState(({ answered }) => ({ answered: answered + 1 }));
  },
});

let lastTime = 0;

function newKey(): string {
  lastTime = Math.max(Date.now(), lastTime + 1);
  return `${lastTime}-${Math.random().toString(36).slice(2)}`;
}

function remember(step: Omit<Taken, "address">): void {
  const address = location.pathname + location.search;
  useTaken.setState(({ taken }) => ({ taken: [...taken, { ...step, address }] }));
}

/** Queues what a person decided. `label` says it in the past tense. */
export function decide(label: string, calls: Call[], settled?: Taken["settled"]): void {
  const key = newKey();
  outbox.add({ key, label, calls, entries: [] });
  remember({ key, label, entries: [], settled });
  announce(label, { name: "Undo", run: undoLast });
}

/** Makes a finished job, such as a write, the next thing to undo. */
export function noteDone(label: string, entry: number): void {
  remember({ key: newKey(), label, entries: [entry] });
  announce(label, { name: "Undo", run: undoLast });
}

/** Takes back this tab's last step, and never what was done elsewhere in the meantime. */
export function undoLast(): void {
  const { taken } = useTaken.getState();
  const last = taken.at(-1);
  if (!last) {
    announce("Nothing to undo in this tab");
    return;
  }
  const refused = useUnsent.getState().steps.find(({ key, refusal }) => key === last.key && refusal);
  if (refused) outbox.discard(refused);
  const label = `Undone: ${last.label}`;
  outbox.add({ key: newKey(), label, calls: undoCalls(last.entries), entries: [], undoes: last.key });
  useTaken.setState({ taken: taken.slice(0, -1) });
  if (last.settled && location.pathname === "/review") navigate(last.address, { replace: true });
  announce(label);
}

/** Takes back one entry of the history, wherever it was made. */
export function undoEntry(summary: string, entry: number): void {
  const label = `Undone: ${summary}`;
  outbox.add({ key: newKey(), label, calls: undoCalls([entry]), entries: [] });
  useTaken.setState(({ taken }) => ({
    taken: taken.flatMap((step) => {
      const entries = step.entries.filter((id) => id !== entry);
      return entries.length < step.entries.length && !entries.some(Boolean) ? [] : { ...step, entries };
    }),
  }));
  announce(label);
}
