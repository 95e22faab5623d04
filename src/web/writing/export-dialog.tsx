import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Exported, ExportOptions } from "../../index.ts";
import { counted } from "../../numbers.ts";
import { call } from "../api/client.ts";
import { Dialog } from "../controls/dialog.tsx";
import { Problem } from "../controls/notice.tsx";
import { SkippedList } from "../health/skipped-list.tsx";
import { baseName, listed } from "../wording.ts";

type Format = NonNullable<ExportOptions["format"]>;

const FORMATS: Record<Format, string> = {
  csv: "Spreadsheet (CSV)",
  jsonl: "JSON Lines",
  "adobe-stock": "Adobe Stock",
  shutterstock: "Shutterstock",
};

function download(text: string, name: string): void {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

export function ExportDialog({ paths, onClose }: { paths?: string[]; onClose(): void }) {
  const [format, setFormat] = useState<Format>("csv");
  const exporting = useMutation({
    mutationFn: () => call("export", { paths, format }),
    onSuccess: ({ text = "" }) => download(text, /^(csv|jsonl)$/.test(format) ? `keywords.${format}` : `${format}.csv`),
  });
  const footer = (
    <button type="button" className="button primary" disabled={exporting.isPending} onClick={() => exporting.mutate()}>
      Download
    </button>
  );
  return (
    <Dialog title="Export" onClose={onClose} footer={footer}>
      <p className="soft">
        The keywords, titles and captions of {paths ? listed(paths.map(baseName), "folder") : "all pictures"}.
      </p>
      <label className="field">
        <span>Format</span>
        <select value={format} onChange={({ target }) => setFormat(target.value as Format)}>
          {Object.entries(FORMATS).map(([value, name]) => (
            <option key={value} value={value}>
              {name}
            </option>
          ))}
        </select>
      </label>
      <Problem error={exporting.error} />
      {exporting.data && <ExportReport report={exporting.data} />}
    </Dialog>
  );
}

function ExportReport({ report: { files, skipped, stock } }: { report: Exported }) {
  const lists = { "Left out": skipped, "To complete before uploading": stock?.incomplete, "To know": stock?.notes };
  const remarks = [
    `Exported ${counted(files, "file")}.`,
    stock?.suggestedCategories && `Kith chose the category of ${counted(stock.suggestedCategories, "row")}.`,
    stock?.private.length && `Private, and so left out: ${stock.private.map(({ keyword }) => keyword).join(", ")}.`,
  ];
  return (
    <>
      <p role="status">{remarks.filter(Boolean).join(" ")}</p>
      {Object.entries(lists).map(([title, list = []]) => (
        <SkippedList key={title} title={title} skipped={list} />
      ))}
    </>
  );
}
