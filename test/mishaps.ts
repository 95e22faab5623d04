// Ways to run the built command so that it can be killed, or runs out of disk.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { onTestFinished } from "vitest";
import { packageFile } from "../src/package-file.ts";

/** Starts the command in a process group of its own, behind `launcher` if one is given. */
export function startKith(catalog: string, args: string[], launcher: string[] = []) {
  const [program, ...rest] = [...launcher, process.execPath, packageFile("dist/cli/main.js"), "--catalog", catalog];
  const child = spawn(program, [...rest, ...args], { detached: true, stdio: ["ignore", "pipe", "pipe"] });
  const printed = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) child[stream].on("data", (text) => (printed[stream] += text));
  let running = true;
  /** Its children hold its standard error, so this waits for them too. */
  const ended = once(child, "close").then(([status]) => {
    running = false;
    return { status, ...printed };
  });
  const kill = ({ alone = false } = {}) => {
    try {
      if (running) process.kill((alone ? 1 : -1) * (child.pid as number), "SIGKILL");
    } catch {
      // It has just ended.
    }
  };
  onTestFinished(() => kill());
  return { child, ended, kill };
}

export const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/tmp"]).status === 0;

/** Mounts a small drive at `folder`, which only commands behind its `launcher` see there. */
export async function smallDrive(folder: string, megabytes: number) {
  mkdirSync(folder, { recursive: true });
  const script = `mount -t tmpfs -o size=${megabytes}m none "$0" && echo && exec cat`;
  const holder = spawn("unshare", ["-rm", "sh", "-c", script, folder]);
  onTestFinished(() => void holder.stdin.end());
  await once(holder.stdout, "data");
  /** A path as those commands see it. */
  const seen = (path: string) => `/proc/${holder.pid}/root${path}`;
  const filler = seen(`${folder}/filler`);
  return {
    seen,
    launcher: ["nsenter", "-t", String(holder.pid), "-U", "-m", "--preserve-credentials"],
    /** Runs `work` with this many kilobytes left. */
    async withFree<Result>(kilobytes: number, work: () => Promise<Result>): Promise<Result> {
      const { bavail, bsize } = statfsSync(seen(folder));
      writeFileSync(filler, Buffer.alloc(Math.max(0, bavail * bsize - 1024 * kilobytes)));
      return work().finally(() => rmSync(filler));
    },
  };
}
