import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { locateModel } from "../../src/model/location.ts";
import { packageFile } from "../../src/package-file.ts";

export const PAGES = [
  "README.md",
  ...readdirSync(packageFile("docs"), { recursive: true, encoding: "utf8" })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

export interface Example {
  language: string;
  code: string;
}

/** A page's fenced blocks. Of a `console` block, only the commands are kept. */
export function examplesOf(page: string): Example[] {
  const blocks = readFileSync(packageFile(page), "utf8").matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return Array.from(blocks, ([, language, code]) =>
    language === "console"
      ? { language: "sh", code: Array.from(code.matchAll(/^\$ (.*)$/gm), ([, command]) => command).join("\n") }
      : { language, code },
  );
}

/** `kith serve` and `kith worker` never end, so they go on in the background once they have said something. */
const COMMAND = `#!/bin/bash
kith=("${process.execPath}" "${packageFile("dist/cli/main.js")}" "$@")
[[ $1 == serve || $1 == worker ]] || exec "\${kith[@]}"
log=$(mktemp -p "$HOME")
"\${kith[@]}" >"$log" 2>&1 &
until [[ -s $log ]]; do sleep 0.1; done
sleep 1
kill -0 $! || { cat "$log"; exit 1; }
`;

/** Makes a folder the home and working directory of a reader who has installed Kith. */
export function install(home: string): void {
  mkdirSync(join(home, "node_modules/.bin"), { recursive: true });
  symlinkSync(packageFile(""), join(home, "node_modules/kith"));
  writeFileSync(join(home, "node_modules/.bin/kith"), COMMAND, { mode: 0o755 });
}

export interface Reader {
  home: string;
  /** Paths and addresses that an example makes up, and the real ones to use. */
  standIns?: Record<string, string>;
  /** Declares the names that the page's TypeScript takes as given, other than `photos`. */
  given?: string;
  env?: Record<string, string>;
}

/** Runs an example to its end. `stop` ends what it left running. */
export async function run({ language, code }: Example, { home, standIns = {}, given = "", env }: Reader) {
  let script = Object.entries(standIns).reduce((all, [madeUp, real]) => all.replaceAll(madeUp, real), code);
  const address = /\w+:\/\/(?!localhost|127\.0\.0\.1|\S*@127\.0\.0\.1)\S+/.exec(script.replace(/s3:\/\/|#.*/g, ""));
  if (address) throw new Error(`${address[0]} needs a stand-in on loopback`);
  if (language === "ts") {
    const opens = script.includes("const photos");
    const opening = 'const photos = await (await import("kith")).Collection.open();';
    script = opens ? `${given}\n${script}` : `${opening}\n${given}\n${script}\nawait photos.close();`;
  }
  const file = join(home, language === "ts" ? "example.mjs" : "example.sh");
  writeFileSync(file, script);
  const [program, ...args] = language === "ts" ? [process.execPath] : ["bash", "-e", "-o", "pipefail", "-x"];
  const child = spawn(program, [...args, file], {
    cwd: home,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      ...process.env,
      HOME: home,
      PATH: [join(home, "node_modules/.bin"), process.env.PATH].join(delimiter),
      KITH_CATALOG: join(home, "catalog-folder"),
      KITH_MODELS: dirname(locateModel().cache),
      ...env,
    },
  });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "exit")]);
  const stop = () => void spawn("kill", ["-KILL", "--", `-${child.pid}`], { stdio: "ignore" });
  return { status, output: `${script}\n${stdout}${stderr}`, stop };
}
