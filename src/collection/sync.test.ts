import { expect, it } from "vitest";
import { listening } from "../../test/listening.ts";
import { workspace } from "../../test/workspace.ts";

it("loads the cluster's client only where a cluster is named, and stops at once where it never was reached", async () => {
  const { kith, write } = workspace();
  write("photos/notes.txt", "");
  const closed = await listening();
  await closed.close();
  // Node names each CommonJS module that it loads.
  const env = { NODE_DEBUG: "module" };
  const [without, named] = await Promise.all([
    kith(["sync"], { env }),
    kith(["index", "photos", "--search-url", closed.url.replace("//", "//ann:s3cret@")], { env }),
  ]);
  expect([without.status, without.stderr.includes("@opensearch-project")]).toEqual([2, false]);
  expect([named.status, named.stderr.includes("@opensearch-project")]).toEqual([1, true]);
  expect(named.stderr.split("\n").at(-2)).toMatch(/can't be reached \(connect ECONNREFUSED .* running there\.$/);
  expect(named.stderr.includes("s3cret")).toBe(false);
});
