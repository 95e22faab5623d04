import { readdirSync, readFileSync } from "node:fs";
import { inspect } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { drawing, workspace } from "../workspace.ts";
import { startOpenSearch } from "./opensearch.ts";
import { until } from "./programs.ts";
import { PASSWORD, startSecured } from "./secured.ts";

const { open, kith, write, path } = workspace(afterAll);
let secured: Awaited<ReturnType<typeof startSecured>>;

const dryRun = async (options: object) =>
  (await open({ searchUrl: secured.url, searchCa: secured.file("authority.pem"), ...options })).sync({ dryRun: true });

beforeAll(async () => {
  write("photos/dog.jpg", await drawing("dog").jpeg().toBuffer());
  secured = await startSecured();
  await until("its users", () => dryRun({ searchUser: "kith", searchPassword: PASSWORD }));
});
afterAll(() => secured?.stop());

test("works with a password and a private authority, and stores the password nowhere", async () => {
  const address = secured.url.replace("//", `//kith:${encodeURIComponent(PASSWORD)}@`);
  const flags = ["--search-url", address, "--search-ca", secured.file("authority.pem"), "--json"];
  expect(await kith(["index", "photos", ...flags])).toMatchObject({ status: 0 });
  const env = {
    KITH_SEARCH_URL: secured.url,
    KITH_SEARCH_CA: secured.file("authority.pem"),
    KITH_SEARCH_USER: "kith",
    KITH_SEARCH_PASSWORD: PASSWORD,
    // The client's own log.
    DEBUG: "opensearch",
  };
  const search = await kith(["search", "a dog", "--json"], { env });
  expect(search.lines()).toMatchObject([{ file: path("photos/dog.jpg") }]);
  expect(search.stderr).toContain("_msearch");

  const files = readdirSync(path("catalog"), { withFileTypes: true }).filter((entry) => entry.isFile());
  const kept = search.stderr + files.map(({ name }) => readFileSync(path("catalog", name))).join();
  for (const secret of [PASSWORD, encodeURIComponent(PASSWORD), Buffer.from(`kith:${PASSWORD}`).toString("base64")]) {
    expect(kept.includes(secret)).toBe(false);
  }
});

test("works with a client certificate, and needs no rights beyond those in the docs", async () => {
  const [searchCa, searchCert, searchKey] = ["authority.pem", "kith.pem", "kith.key"].map(secured.file);
  const collection = await open({ searchUrl: secured.url, searchCa, searchCert, searchKey });
  expect(await collection.sync({ rebuild: true })).toEqual({ changes: 1, indexes: [expect.stringMatching(/^kith-/)] });
  await collection.sync({ remove: true });
  expect(await collection.sync({ dryRun: true })).toEqual({ changes: 1 });
});

test("reads certificates as Windows saves them, and a certificate with its key in one file", async () => {
  const text = (name: string) => `\ufeff${readFileSync(secured.file(name), "utf8").replaceAll("\n", "\r\n")}`;
  const searchCa = write("bundle.crt", Buffer.from(text("stranger.pem") + text("authority.pem").slice(1), "utf16le"));
  const searchCert = write("both.pem", text("kith.key") + text("kith.pem").slice(1));
  expect(await dryRun({ searchCa, searchCert })).toEqual({ changes: 1 });
});

test("names what is wrong with credentials and certificates", async () => {
  const { file, url } = secured;
  const user = { searchUser: "kith", searchPassword: PASSWORD };
  const faults: [object, RegExp][] = [
    [{}, /needs credentials; check KITH_SEARCH_USER/],
    [{ ...user, searchPassword: `${PASSWORD}!` }, /refused the credentials/],
    [{ ...user, searchUser: "guest" }, /doesn't permit indices:admin\/mappings\/get; give the user/],
    [{ ...user, searchPrefix: "other" }, /doesn't permit .* indices_all on other-\*/],
    [{ ...user, searchCa: "" }, /certificate that can't be trusted .* --search-ca/],
    [{ ...user, searchCa: file("stranger.pem") }, /certificate that can't be trusted/],
    [{ ...user, searchUrl: url.replace("127.0.0.1", "localhost") }, /can't be trusted \(Hostname/],
    [{ ...user, searchUrl: url.replace("https", "http"), searchCa: "" }, /https:\/\//],
    [{ searchCert: file("stranger.pem"), searchKey: file("stranger.key") }, /client certificate/],
    [{ searchCert: file("kith.pem"), searchKey: file("stranger.key") }, /stranger.key can't be used/],
  ];
  const errors = await Promise.all(faults.map(([options]) => dryRun(options).catch((error) => error)));
  expect(errors.map(({ message }) => message)).toEqual(faults.map(([, message]) => expect.stringMatching(message)));
  expect(inspect(errors, { depth: 20 })).not.toMatch(/wörd|guest/);
});

test("says that a cluster lacks the plugin before it indexes anything", async () => {
  await secured.stop();
  const plain = await startOpenSearch({ plugins: [] });
  try {
    const run = await kith(["index", "photos", "--catalog", "new", "--search-url", plain.url]);
    expect(run).toMatchObject({ status: 1, stderr: expect.stringContaining("lacks the k-NN plugin; install") });
    expect(await (await open({ catalog: path("new") })).status()).toMatchObject({ pictures: 0 });
  } finally {
    await plain.stop();
  }
});
