import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { expect, it, onTestFinished } from "vitest";
import { listening } from "../../test/listening.ts";
import { drawing, workspace } from "../../test/workspace.ts";
import { serve } from "./serve.ts";

it("serves a folder while indexing it, refuses a busy port, and ends cleanly at Ctrl-C", async () => {
  const { write, path, start, kith } = workspace();
  write("a/dog.jpg", await drawing("dog").jpeg().toBuffer());
  const server = start(["serve", "a", "--port", "0", "--json"]);
  try {
    const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/$/);
    const search = async () => (await fetch(`${url}api/search`, { method: "POST", body: '{"text": "a dog"}' })).json();
    await expect.poll(search, { timeout: 60_000 }).toMatchObject([{ file: path("a/dog.jpg") }]);
    expect(await kith(["serve", "--port", new URL(url).port])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("is in use"),
    });
  } finally {
    server.kill("SIGINT");
  }
  expect(await once(server, "close")).toEqual([0, null]);
});

it("won't listen beyond loopback without folders to keep to", async () => {
  const run = await workspace().kith(["serve", "--host", "0.0.0.0"]);
  expect(run).toMatchObject({ status: 2, stderr: expect.stringContaining("reaches only the folders") });
});

it("logs nothing but JSON when asked, without the token that it was given", async () => {
  const { write, start } = workspace();
  write("a/notes.txt", "");
  const token = "a-token-for-the-tests";
  const server = start(["serve", "a", "--port", "0", "--log", "json"], { KITH_TOKEN: token });
  let log = "";
  server.stderr.on("data", (text) => {
    log += text;
  });
  const entries = () =>
    log
      .split("\n")
      .slice(0, -1)
      .map((line) => JSON.parse(line));
  try {
    const { url } = JSON.parse((await once(server.stdout, "data"))[0]);
    expect((await fetch(`${url}api/jobs`)).status).toBe(401);
    await expect
      .poll(entries, { timeout: 60_000 })
      .toContainEqual(expect.objectContaining({ event: "indexed", pictures: 0 }));
    expect(entries()).toContainEqual(
      expect.objectContaining({ time: expect.stringMatching(/Z$/), level: "warn", path: "/api/jobs", status: 401 }),
    );
    expect(url + log).not.toContain(token);
  } finally {
    server.kill("SIGINT");
  }
  await once(server, "close");
});

it("reaches a folder that the catalog has under another path, and indexes only through its own queue", async () => {
  const { write, path, open } = workspace();
  write("real/dog.jpg", await drawing("dog").jpeg().toBuffer());
  symlinkSync(path("real"), path("link"));
  const collection = await open();
  await collection.index({ folders: [path("real")] });
  const closed = await listening();
  await closed.close();
  const options = { folders: [path("link")], port: 0, token: "a-token-for-the-tests" };
  await expect(serve(collection, { ...options, queue: "valkey" })).rejects.toMatchObject({ code: "usage" });

  const failures = [];
  const queue = closed.url.replace("http", "redis");
  const server = await serve(collection, { ...options, queue, onError: (error) => failures.push(error.message) });
  onTestFinished(server.close);
  const request = { method: "POST", headers: { authorization: `Bearer ${options.token}` } };
  const call = async (verb) => (await fetch(new URL(`/api/${verb}`, server.url), request)).json();
  expect(await call("browse")).toMatchObject([{ file: path("real/dog.jpg") }]);
  expect(await call("index")).toMatchObject({ code: "server", message: expect.stringContaining(queue) });
  await expect.poll(() => failures[0], { timeout: 60_000 }).toContain(queue);
});
