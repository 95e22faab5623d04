import { expect, onTestFinished, test } from "vitest";
import { until } from "../cluster/programs.ts";
import { startSeaweedFs } from "../cluster/seaweedfs.ts";
import { PASSWORD, startSecured } from "../cluster/secured.ts";
import { startValkey } from "../cluster/valkey.ts";
import { drawing, workspace } from "../workspace.ts";
import { examplesOf, install, run } from "./examples.ts";
import { isRunnable } from "./pages.ts";

async function runPage(page, reader, before = "") {
  install(reader.home);
  for (const example of [{ language: "sh", code: before }, ...examplesOf(page).filter(isRunnable)]) {
    const { status, output, stop } = await run(example, reader);
    onTestFinished(stop);
    expect(status, output).toBe(0);
  }
}

const owl = () => drawing("owl").jpeg().toBuffer();

test("the examples of docs/cluster.md run", async () => {
  const { path, write } = workspace();
  const [valkey, storage] = await Promise.all([startValkey(), startSeaweedFs("archive")]);
  onTestFinished(() => Promise.all([valkey.remove(), storage.remove()]));
  write("photos/owl.jpg", await owl());
  await storage.put("s3://archive/2026/owl.jpg", await owl());
  const standIns = {
    "redis://queue:6379": valkey.url,
    "http://storage:8333": storage.env.AWS_ENDPOINT_URL,
    "AWS_ACCESS_KEY_ID=…": `AWS_ACCESS_KEY_ID=${storage.env.AWS_ACCESS_KEY_ID}`,
    "AWS_SECRET_ACCESS_KEY=…": `AWS_SECRET_ACCESS_KEY=${storage.env.AWS_SECRET_ACCESS_KEY}`,
    "/mnt/archive": path("photos"),
    " /archive": ` ${path("photos")}`,
    '"/archive': `"${path("photos")}`,
  };
  const given = "const stop = new AbortController(), { signal } = stop, onNotice = () => stop.abort();";
  await runPage("docs/cluster.md", { home: path(), standIns, given, env: storage.env });
});

test("the examples of docs/opensearch.md run", async () => {
  const { path, write, open } = workspace();
  const cluster = await startSecured();
  onTestFinished(() => cluster.stop());
  const access = { searchUrl: cluster.url, searchCa: cluster.file("authority.pem"), searchUser: "kith" };
  await until("its users", async () => (await open({ ...access, searchPassword: PASSWORD })).sync({ dryRun: true }));
  write("photos/owl.jpg", await owl());
  const standIns = {
    ...Object.fromEntries([1, 2, 3].map((node) => [`https://search-${node}:9200`, cluster.url])),
    "PASSWORD=…": `PASSWORD='${PASSWORD}'`,
    "/etc/kith/ca.pem": cluster.file("authority.pem"),
  };
  await runPage("docs/opensearch.md", { home: path(), standIns }, "kith index photos");
});
