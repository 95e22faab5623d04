import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { WriteReport } from "../../index.ts";
import { counted } from "../../numbers.ts";
import { call } from "../api/client.ts";
import { verbQuery } from "../api/queries.ts";
import { Dialog } from "../controls/dialog.tsx";
import { Pending, Problem } from "../controls/notice.tsx";
import { noteDone, useUnsent } from "../decisions/steps.ts";
import { SkippedList } from "../health/skipped-list.tsx";
import { Changes } from "./changes.tsx";
import "./writing.css";

type App = WriteReport["for"];

const APPS: Record<App, string> = {
  any: "any app",
  lightroom: "Lightroom Classic",
  digikam: "digiKam",
  darktable: "darktable",
  immich: "Immich",
};

/** Shows what a write would change, and then writes to those files and no others. */
export function WriteDialog({ onClose }: { onClose(): void }) {
  const [settings, setSettings] = useState<{ for?: App; embed?: true }>({});
  const isSaving = useUnsent(({ steps }) => steps.some(({ refusal }) => !refusal));
  const preview = useQuery({
    ...verbQuery("write", { ...settings, dryRun: true }, { enabled: !isSaving, pace: "steady" }),
    gcTime: 0,
  });
  const changes = preview.data?.changes ?? [];
  const writing = useMutation({
    mutationFn: () => call("write", { ...settings, paths: changes.map(({ file }) => file) }),
    onSuccess: ({ id, changes }) => id && noteDone(`Wrote ${counted(changes.length, "file")}`, id),
  });
  const report = writing.data ?? preview.data;
  const footer = writing.data ? (
    <button type="button" className="button primary" onClick={onClose}>
      Done
    </button>
  ) : (
    <>
      <select
        aria-label="App that reads the files"
        value={settings.for ?? report?.for ?? ""}
        onChange={({ target }) => setSettings({ ...settings, for: target.value as App })}
      >
        {Object.entries(APPS).map(([app, name]) => (
          <option key={app} value={app}>
            For {name}
          </option>
        ))}
      </select>
      <label className="check">
        <input
          type="checkbox"
          checked={!!settings.embed}
          onChange={({ target }) => setSettings({ ...settings, embed: target.checked || undefined })}
        />
        Into the pictures themselves
      </label>
      <span className="spacer" />
      <button
        type="button"
        className="button primary"
        disabled={changes.length === 0 || writing.isPending}
        onClick={() => writing.mutate()}
      >
        {writing.isPending ? "Writing…" : `Write ${counted(changes.length, "file")}`}
      </button>
    </>
  );
  return (
    <Dialog
      title={writing.data ? `Wrote ${counted(writing.data.changes.length, "file")}` : "Write to files"}
      onClose={onClose}
      footer={footer}
    >
      <Problem error={writing.error} />
      {!report && <Pending query={preview} doing={isSaving ? "Saving your decisions" : "Working out the changes"} />}
      {report && !writing.data && (
        <p className="soft">
          {changes.length > 0
            ? "Nothing has changed yet. This is what will, and a write can be undone."
            : "There is nothing to write."}
        </p>
      )}
      {report && <SkippedList title="Left alone, with their decisions kept" skipped={report.skipped} />}
      {preview.data && !writing.data && <Changes changes={changes} />}
      {report?.notes.map((note) => (
        <p key={note} className="note">
          {note}
        </p>
      ))}
    </Dialog>
  );
}
