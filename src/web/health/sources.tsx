import { useMutation } from "@tanstack/react-query";
import { Folder, Table } from "lucide-react";
import { useState } from "react";
import type { Status } from "../../index.ts";
import { counted } from "../../numbers.ts";
import { call } from "../api/client.ts";
import { useJob } from "../api/use-job.ts";
import { Dialog } from "../controls/dialog.tsx";
import { Problem } from "../controls/notice.tsx";
import { baseName } from "../wording.ts";

export function Sources({ status: { folders, tables } }: { status: Status }) {
  const { start, running } = useJob("index");
  const [forgetting, setForgetting] = useState<string>();
  return (
    <>
      <ul className="lines">
        {folders
          .filter(({ state }) => state !== "forgotten")
          .map(({ path, state, files }) => (
            <li key={path}>
              <Folder />
              <span>
                {path} <small>{state === "offline" ? "Its drive is away" : counted(files, "file")}</small>
              </span>
              <button
                type="button"
                className="button quiet"
                disabled={running}
                onClick={() => start({ folders: [path] })}
              >
                Look for changes
              </button>
              <button type="button" className="button quiet" onClick={() => setForgetting(path)}>
                Forget
              </button>
            </li>
          ))}
        {tables.map((path) => (
          <li key={path}>
            <Table />
            <span>{path}</span>
          </li>
        ))}
      </ul>
      {forgetting && <ForgetDialog folder={forgetting} onClose={() => setForgetting(undefined)} />}
    </>
  );
}

function ForgetDialog({ folder, onClose }: { folder: string; onClose(): void }) {
  const forgetting = useMutation({ mutationFn: () => call("forget", { folder }), onSuccess: onClose });
  const footer = (
    <button
      type="button"
      className="button primary"
      disabled={forgetting.isPending}
      onClick={() => forgetting.mutate()}
    >
      Forget the folder
    </button>
  );
  return (
    <Dialog title={`Forget ${baseName(folder)}?`} onClose={onClose} footer={footer}>
      <p className="soft">
        Its pictures leave the catalog. No file is touched, and your decisions return if you add it again.
      </p>
      <Problem error={forgetting.error} />
    </Dialog>
  );
}
