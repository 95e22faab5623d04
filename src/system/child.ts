import { type ChildProcess, fork } from "node:child_process";
import type { EventEmitter } from "node:events";
import { type BirpcReturn, createBirpc } from "birpc";
import { explained, KithError } from "../errors.ts";
import { packageFile } from "../package-file.ts";

// SQLite and ONNX Runtime block, and a thread inside either can't be ended safely, so such work runs in child
// processes. Parent and child call each other's functions.

/** A child ended while calls to it were open: it crashed, ran out of memory or was stopped. */
export class ChildEnded extends KithError {
  constructor(how: string) {
    super(
      "crashed",
      `A Kith process ended unexpectedly (${how})`,
      "run the command again, since finished work is kept",
    );
  }
}

function connect<Remote extends object>(peer: EventEmitter & Pick<ChildProcess, "send">, local: object) {
  return createBirpc<Remote, object>(local, {
    timeout: -1,
    // A send to a peer that has gone fails here, and is reported by its exit.
    post: (message) => peer.send(message, () => {}),
    on: (listener) => peer.on("message", listener),
    // Structured cloning drops an error's class and fields.
    serialize(message) {
      const error = explained(message.e);
      if (error instanceof KithError) return { ...message, e: [error.code, error.problem, error.nextStep] };
      return error instanceof Error
        ? { ...message, e: Object.assign(new Error(error.message), { stack: error.stack }) }
        : message;
    },
    deserialize: (message) =>
      Array.isArray(message.e) ? { ...message, e: new KithError(message.e[0], message.e[1], message.e[2]) } : message,
  });
}

/** A child process that runs src/ENTRY.ts. It keeps its parent alive only during a call, and ends with its parent. */
export class Child<Api extends object> {
  readonly #process: ChildProcess;
  readonly #remote: BirpcReturn<Api, object>;
  readonly #exited: Promise<void>;
  #calls = 0;

  /** `quiet` drops what it prints, for native code that can't be told to keep still. */
  constructor(entry: string, callbacks: object = {}, { env = {}, quiet = false } = {}) {
    this.#process = fork(packageFile(`dist/${entry}.js`), {
      serialization: "advanced",
      execArgv: [],
      stdio: ["ignore", "ignore", quiet ? "ignore" : "inherit", "ipc"],
      // ONNX Runtime's Linux build uploads telemetry unless this is set before it loads.
      env: { ...process.env, ...env, ORT_DISABLE_TELEMETRY: "1" },
    });
    this.#remote = connect<Api>(this.#process, callbacks);
    this.#exited = new Promise((resolve) => {
      const end = (how: string) => resolve(this.#remote.$close(new ChildEnded(how)));
      this.#process.once("exit", (status, signal) => end(signal ?? `status ${status}`));
      this.#process.once("error", (error) => end(error.message));
    });
    this.#hold(0);
  }

  get ended(): boolean {
    return this.#remote.$closed;
  }

  async call<Result>(use: (api: BirpcReturn<Api, object>) => Promise<Result>): Promise<Result> {
    if (this.ended) throw new ChildEnded("before the call");
    this.#hold(1);
    try {
      return await use(this.#remote);
    } finally {
      this.#hold(-1);
    }
  }

  /** Ends the process at once. Everything a child stores is written atomically, so this is always safe. */
  async stop(): Promise<void> {
    this.#hold(1);
    this.#process.kill("SIGKILL");
    await this.#exited;
  }

  #hold(change: number): void {
    this.#calls += change;
    for (const handle of [this.#process, this.#process.channel]) handle?.[this.#calls > 0 ? "ref" : "unref"]();
  }
}

/** The child's side: offers `api` to the parent, and returns the parent's callbacks. */
export function serveParent<Callbacks extends object>(api: object): BirpcReturn<Callbacks, object> {
  // Ctrl-C reaches the whole process group, but what it means is for the parent to decide.
  process.on("SIGINT", () => {});
  process.on("disconnect", () => process.exit());
  return connect<Callbacks>(process as EventEmitter as ChildProcess, api);
}
