import { inspect } from "node:util";
import fc from "fast-check";
import { expect, it } from "vitest";
import { searchClusterSettings } from "./settings.ts";

const read = (searchUrl: string, env = {}) => searchClusterSettings({ searchUrl }, env);

it("takes options before variables, and an empty address for none", () => {
  const env = { KITH_SEARCH_URL: "https://a:9200/", KITH_SEARCH_SHARDS: "12", KITH_SEARCH_REPLICAS: "0" };
  expect(searchClusterSettings({}, env)).toMatchObject({ nodes: ["https://a:9200"], shards: 12, replicas: 0 });
  expect(searchClusterSettings({ searchShards: 2 }, env)).toMatchObject({ shards: 2, prefix: "kith" });
  expect(read("", env)).toBeUndefined();
  expect(searchClusterSettings({}, { KITH_SEARCH_SHARDS: "many" })).toBeUndefined();
});

it("reads several nodes as people type them, with one set of credentials", () => {
  expect(
    read(" HTTPS://ann@A:9200, https://[::1]/search/,https://a:9200,\n", { KITH_SEARCH_PASSWORD: "a b" }),
  ).toMatchObject({
    nodes: ["https://a:9200", "https://[::1]/search"],
    auth: { username: "ann", password: "a b" },
  });
});

it.each([
  ["host:9200", {}, "isn't of the form"],
  ["https://a,b", {}, "isn't of the form"],
  ["https://a,http://b", {}, "isn't of the form"],
  ["https://ann@a", {}, "password is missing"],
  ["http://a", { KITH_SEARCH_CA: "ca.pem" }, "doesn't use TLS"],
  ["https://a", { KITH_SEARCH_KEY: "-----BEGIN PRIVATE KEY-----" }, "takes the path"],
  ["https://a", { KITH_SEARCH_PREFIX: "*" }, "KITH_SEARCH_PREFIX"],
  ["https://a", { KITH_SEARCH_SHARDS: "0" }, "KITH_SEARCH_SHARDS"],
])("refuses %s with %o", (url, env, message) => {
  expect(() => read(url, env)).toThrow(message);
});

it("never lets a password pass as a host or into a message, whether it is escaped or not", () => {
  const odd = fc.string({ unit: fc.constantFrom(..."@:/?#%,\\ 1é[]"), maxLength: 4 });
  const property = fc.property(odd, odd, odd, (before, between, after) => {
    const password = `${before}secret${between}secret${after}`;
    expect(read(`https://ann:${encodeURIComponent(password)}@host`)?.auth?.password).toBe(password);
    let shown;
    try {
      shown = read(`https://ann:${password}@host`)?.nodes;
    } catch (error) {
      shown = error;
    }
    expect(inspect(shown)).not.toContain("secret");
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
