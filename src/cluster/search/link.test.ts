import { setTimeout } from "node:timers/promises";
import { describe, it } from "vitest";
import { listening } from "../../../test/listening.ts";
import { packageFile } from "../../package-file.ts";
import { Link } from "./link.ts";
import { searchClusterSettings } from "./settings.ts";

const linkTo = (searchUrl: string, more = {}) => new Link(searchClusterSettings({ searchUrl, ...more }, {}));
const ask = (link: Link) => link.patiently(() => link.ask((client) => client.info())).finally(() => link.close());
const answering = (status: number, type: string, body: string) => (_, response) =>
  response.writeHead(status, { "content-type": type }).end(body);
const fine = answering(200, "application/json", '{"name": "fine"}');

describe.concurrent("a link", () => {
  it.for([
    ["a web page", answering(200, "text/html", "<p>Welcome"), /doesn't answer as OpenSearch does/],
    ["another API", answering(404, "application/json", '{"error": "No such path"}'), /doesn't answer as OpenSearch/],
    ["a proxy's refusal", answering(403, "text/plain", "Basic YW5u"), /doesn't permit this request;/],
    ["a host that is silent", undefined, /can't be reached \(no answer\)/],
  ] as const)("words %s", async ([, answer, message], { expect, onTestFinished }) => {
    const server = await listening(answer);
    onTestFinished(server.close);
    await expect(ask(linkTo(server.url))).rejects.toThrow(message);
  });

  it("words a port without TLS, and a file that is no certificate", async ({ expect, onTestFinished }) => {
    const server = await listening(fine);
    onTestFinished(server.close);
    const url = server.url.replace("http", "https");
    await expect(ask(linkTo(url))).rejects.toThrow("doesn't speak TLS");
    expect(() => linkTo(url, { searchCa: packageFile("LICENSE") })).toThrow("LICENSE can't be used");
  });

  it("passes over nodes that are closed, silent or stuck in mid-answer", async ({ expect, onTestFinished }) => {
    const stuck = (request, response) => request.method === "GET" && response.writeHead(200).write("{");
    const [closed, ...open] = await Promise.all([fine, undefined, stuck, fine].map(listening));
    await closed.close();
    for (const server of open) onTestFinished(server.close);
    const asked = [closed, open[0], open[1]].map(({ url }) => ask(linkTo(`${url},${open[2].url}`)));
    expect(await Promise.all(asked)).toEqual(Array(3).fill({ name: "fine" }));
  });

  it("waits for a slow node that still answers pings", async ({ expect, onTestFinished }) => {
    const server = await listening(async (request, response) => {
      if (request.method === "GET") await setTimeout(6_500);
      fine(request, response);
    });
    onTestFinished(server.close);
    expect(await ask(linkTo(server.url))).toEqual({ name: "fine" });
  });

  it("tries an overloaded cluster again, and ends its requests when it is closed", async ({
    expect,
    onTestFinished,
  }) => {
    let requests = 0;
    const server = await listening((request, response) => {
      if (++requests < 3) answering(429, "text/plain", "")(request, response);
      else if (requests === 3) fine(request, response);
      else link.close();
    });
    onTestFinished(server.close);
    expect(await ask(linkTo(server.url))).toEqual({ name: "fine" });
    const link = linkTo(server.url);
    await expect(ask(link)).rejects.toMatchObject({ code: "cancelled" });
  });
});
