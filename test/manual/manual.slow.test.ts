import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../src/package-file.ts";
import { workspace } from "../workspace.ts";
import { examplesOf, install, PAGES, run } from "./examples.ts";
import { furnish } from "./home.ts";
import { CLUSTER_PAGES, isRunnable, settingsOf } from "./pages.ts";

const withExamples = PAGES.filter((page) => !CLUSTER_PAGES.includes(page) && examplesOf(page).some(isRunnable));

test.each(withExamples)("the examples of %s run, in order", async (page) => {
  const space = workspace();
  const { before = "", files = {}, ...settings } = settingsOf(page);
  install(space.path());
  await furnish(space);
  for (const { language, code } of examplesOf(page)) if (files[language]) space.write(files[language], code);
  for (const example of [{ language: "sh", code: before }, ...examplesOf(page).filter(isRunnable)]) {
    const { status, output, stop } = await run(example, { home: space.path(), ...settings });
    onTestFinished(stop);
    expect(status, output).toBe(0);
  }
});

/** As GitHub names a heading. */
const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");

test.each(PAGES)("the links and source files that %s names exist", (page) => {
  const text = readFileSync(packageFile(page), "utf8");
  const broken = Array.from(text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)).filter(([, path, anchor]) => {
    const target = packageFile(path ? join(dirname(page), path) : page);
    if (!existsSync(target)) return true;
    const headings = () =>
      Array.from(readFileSync(target, "utf8").matchAll(/^#+ (.*)/gm), ([, words]) => anchorOf(words));
    return anchor && !headings().includes(anchor);
  });
  const missing = Array.from(text.matchAll(/`((?!baselines)\w[\w/-]*\/[\w.-]+\.(?:tsx?|py|json))`/g)).filter(
    ([, path]) => !["", "src/"].some((folder) => existsSync(packageFile(folder + path))),
  );
  expect([...broken, ...missing].map(([whole]) => whole)).toEqual([]);
});
