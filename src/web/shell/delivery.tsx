import { useEffect } from "react";
import { counted } from "../../numbers.ts";
import { useServer } from "../api/events.ts";
import { outbox, useUnsent } from "../decisions/steps.ts";

/** Says when the server is out of reach, and what has become of decisions that it doesn't have yet. */
export function Delivery() {
  const connected = useServer((server) => server.connected);
  const { steps, stalled } = useUnsent();
  const waiting = steps.filter(({ refusal }) => !refusal).length;
  useEffect(() => {
    window.onbeforeunload = waiting > 0 ? (event) => event.preventDefault() : null;
  }, [waiting]);
  return (
    <div role="alert">
      {(!connected || (stalled && waiting > 0)) && (
        <p className="banner">
          <span className="spinner" />
          <span>
            <strong>{connected ? "Waiting for Kith." : "Kith isn't answering."}</strong>{" "}
            {waiting > 0
              ? `${counted(waiting, "decision")} kept in this browser will be saved when it is back.`
              : "Check that kith serve is running. This page reconnects by itself."}
          </span>
        </p>
      )}
      {steps
        .filter(({ refusal }) => refusal)
        .map((step) => (
          <p key={step.key} className="banner refused">
            <span>
              <strong>Not saved: {step.label}.</strong> {step.refusal}
            </span>
            <button type="button" className="button" onClick={() => outbox.retry(step)}>
              Try again
            </button>
            <button type="button" className="button" onClick={() => outbox.discard(step)}>
              Discard
            </button>
          </p>
        ))}
    </div>
  );
}
