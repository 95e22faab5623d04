import { once } from "node:events";
import { type Command, Option } from "commander";
import { reasonOf } from "../errors.ts";
import type { Progress } from "../index.ts";
import { counted } from "../numbers.ts";
import type { LogEntry, ServeOptions } from "../server/serve.ts";
import { print, printJson, warn } from "./output.ts";
import { action, examples, number } from "./session.ts";
import { queueFlag } from "./working.ts";

/** Milliseconds between two entries on the progress of indexing. */
const PROGRESS_GAP = 10_000;

const logJson = (entry: LogEntry) => process.stderr.write(`${JSON.stringify({ time: new Date(), ...entry })}\n`);

function jsonListeners(): ServeOptions {
  let logged = -Infinity;
  return {
    onLog: logJson,
    onProgress({ stage, ...counts }) {
      if (performance.now() < logged + PROGRESS_GAP) return;
      logged = performance.now();
      logJson({ level: "info", event: "progress", message: stage, ...counts });
    },
    onIndexed: ({ added, changed, moved, missing, skipped, pictures, keyworded }) =>
      logJson({
        level: "info",
        event: "indexed",
        message: "Indexed",
        added,
        changed,
        moved,
        missing,
        skipped: skipped.length,
        pictures,
        keyworded,
      }),
  };
}

function textListeners(onProgress: (progress: Progress) => void): ServeOptions {
  return {
    onProgress,
    onIndexed: ({ pictures, keyworded }) =>
      warn(`Indexed: ${counted(pictures, "picture")}, ${keyworded.toLocaleString("en")} with keywords.`),
    onError: (error) => warn(`kith: ${reasonOf(error)}`),
    onLog({ event, level, message, stack }) {
      if (stack) console.error(stack);
      else if (event === "readiness" && level !== "info") warn(`Not ready: ${message}`);
    },
  };
}

export function addServingCommands(program: Command): void {
  program
    .command("serve")
    .description("serve the web app and the HTTP API, and index and watch the given folders meanwhile")
    .argument("[folders...]")
    .option("--port <number>", "0 takes any free port (default: 5484)", number)
    .option(
      "--host <address>",
      "any but loopback needs a token, and reaches only the given folders (default: 127.0.0.1)",
    )
    .addOption(
      new Option("--log <format>", "json also logs every request")
        .choices(["text", "json"])
        .env("KITH_LOG")
        .default("text"),
    )
    .addOption(queueFlag("have the workers on this Valkey or Redis read the files"))
    .addHelpText("after", examples("kith serve ~/Pictures", "kith serve /archive --host 0.0.0.0 --port 8080"))
    .action(
      action<ServeOptions & { log: string }, [string[]]>(
        async ({ collection, controls, report }, { log, ...options }, folders) => {
          const { serve } = await import("../server/serve.ts");
          const token = process.env.KITH_TOKEN || undefined;
          const listeners = log === "json" ? jsonListeners() : textListeners(controls.onProgress);
          const server = await serve(collection, { ...options, ...listeners, folders, token });
          if (log === "json") {
            const [url] = server.url.split("?");
            logJson({ level: "info", event: "listening", message: `Kith is at ${url}`, url });
            // Containers log standard output too. A token that Kith made up is known no other way.
            printJson({ url: token ? url : server.url });
          } else report({ url: server.url }, ({ url }) => print(`Kith is at ${url}`));
          if (!controls.signal.aborted) await once(controls.signal, "abort");
          await server.close();
        },
      ),
    );
}
