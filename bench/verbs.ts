// Every verb through the library, the command and HTTP, on blended collections of three sizes.
// Some sizes or verbs alone: npx tsx bench/verbs.ts 100000 status export. "quick" is all that don't go through the whole.
import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Collection } from "../src/index.ts";
import { blendedCatalog, writeNewShoot } from "./harness/blended-cache.ts";
import { kith, startServer } from "./harness/command.ts";
import { scratchFolder } from "./harness/folders.ts";
import { heading, median, timed } from "./harness/report.ts";
import { type Call, callsOn } from "./verbs/calls.ts";

const RUNS = 3;
/** Above this size, a verb that goes through the whole catalog runs in the library only: the others add a constant. */
const ALL_WAYS_UP_TO = 1_000;

const asked = process.argv.slice(2);
const sizes = asked.filter((one) => /^\d+$/.test(one)).map(Number);
const verbs = asked.filter((one) => !/^\d+$/.test(one));
const cells = (...texts: string[]) => texts.map((text) => text.padStart(11)).join("");

for (const size of sizes.length > 0 ? sizes : [1_000, 100_000, 1_000_000]) {
  const { catalog: cached, folder } = await blendedCatalog(size);
  const catalog = scratchFolder();
  cpSync(cached, catalog, { recursive: true });
  const collection = await Collection.open({ catalog });
  // A cached catalog may be from an earlier model.
  await collection.index();
  const server = await startServer(catalog);

  const library = async ({ verb, options }: Pick<Call, "verb" | "options">) => {
    const answer = await (collection[verb] as (options: object) => unknown)(options);
    if (Symbol.asyncIterator in Object(answer)) for await (const _ of answer as AsyncIterable<unknown>);
  };
  const command = ({ args }: Call) => kith(catalog, "--json", ...(args as string[]));
  const http = async ({ verb, options: { out: _, ...options } }: Call) => {
    const response = await fetch(`${server.url}/api/${verb}`, { method: "POST", body: JSON.stringify(options) });
    const text = await response.text();
    if (!response.ok) throw new Error(`${verb}: ${text}`);
  };

  heading(
    `${`Milliseconds at ${size.toLocaleString("en")} pictures`.padEnd(46)}${cells("library", "command", "HTTP")}`,
  );
  const shoot = join(scratchFolder(), "new");
  for (const call of callsOn(folder, { shoot, ...(await writeNewShoot(shoot, 200)) })) {
    if (verbs.length > 0 && !verbs.includes(call.verb) && (call.whole || !verbs.includes("quick"))) continue;
    const times: string[] = [];
    for (const way of [library, command, http]) {
      const isLeftOut = (way === command && !call.args) || (call.whole && size > ALL_WAYS_UP_TO && way !== library);
      const runs: number[] = [];
      while (!isLeftOut && runs.length < (call.whole || way === command ? 1 : RUNS)) {
        if (call.before) await library(call.before);
        runs.push((await timed<unknown>(() => way(call)))[1]);
        if (call.after) await library(call.after);
      }
      times.push(isLeftOut ? "-" : Math.round(1000 * median(runs)).toLocaleString("en"));
    }
    console.log(`  ${call.label.padEnd(44)}${cells(...times)}`);
  }
  server.stop();
  await collection.close();
  rmSync(catalog, { recursive: true });
}
