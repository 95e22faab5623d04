import { isIP } from "node:net";
import { setTimeout } from "node:timers/promises";
import { Redis } from "ioredis";
import { KithError, reasonOf } from "../../errors.ts";
import type { QueueAddress } from "./address.ts";

/** How long the first answer may take, in milliseconds. */
const FIRST_ANSWER = 5_000;

/** Never has the client's error as its cause, since that holds the failed command, and so may hold the password. */
export function queueFault(error: unknown, { shown, password }: QueueAddress): KithError {
  if (error instanceof KithError) return error;
  const said = reasonOf(error).replace(/\.$/, "");
  if (/^(WRONGPASS|NOAUTH)/.test(said)) {
    const problem = `The queue at ${shown} ${password ? "refused the password" : "needs a password"}`;
    return new KithError("server", problem, "give the right one in KITH_QUEUE_PASSWORD, or in the address");
  }
  const reason = (error as NodeJS.ErrnoException).code ?? (password ? said.replaceAll(password, "…") : said);
  if ((error as Error).name === "ReplyError")
    return new KithError("server", `The queue at ${shown} refused a command (${reason})`, "check its settings");
  const step = /CERT|SIGNATURE/.test(reason)
    ? "check its certificate, or name its authority in NODE_EXTRA_CA_CERTS"
    : "check the address, and that Valkey or Redis is running there";
  const cause = /RESP type/.test(reason) ? "another kind of server answers" : reason;
  return new KithError("server", `The queue at ${shown} can't be reached (${cause})`, step);
}

function checkServer(info: string, { shown }: QueueAddress): void {
  const field = (name: string) => new RegExp(`^${name}:(\\S*)`, "m").exec(info)?.[1] ?? "";
  const refuse = (problem: string, step: string) => new KithError("server", `The queue at ${shown} ${problem}`, step);
  if (field("redis_version").localeCompare("6.2", "en", { numeric: true }) < 0)
    throw refuse("is too old", "use Valkey, or Redis 6.2 or later");
  if (field("cluster_enabled") === "1" || field("role") === "slave")
    throw refuse("is a replica or part of a cluster", "use one primary server");
  if (Number(field("maxmemory")) > 0 && field("maxmemory_policy") !== "noeviction")
    throw refuse("drops keys when its memory is full", "set its maxmemory-policy to noeviction");
}

/** Fails within seconds if the server can't be used. From then on, commands wait while it reconnects. */
export async function connect(address: QueueAddress): Promise<Redis> {
  const { shown: _, secure, ...options } = address;
  let reached = false;
  const redis = new Redis({
    ...options,
    tls: secure ? { servername: isIP(options.host) ? undefined : options.host } : undefined,
    lazyConnect: true,
    maxRetriesPerRequest: null,
    retryStrategy: (times) => (reached ? Math.min(100 * times, 2_000) : null),
    // A host that vanishes closes no connection.
    socketTimeout: 30_000,
  });
  const failed = new Promise<never>((_, reject) => redis.on("error", reject));
  const late = setTimeout(FIRST_ANSWER, null, { ref: false }).then(() => Promise.reject(new Error("no answer")));
  try {
    checkServer(await Promise.race([failed, late, redis.connect().then(() => redis.info())]), address);
  } catch (error) {
    redis.disconnect();
    throw queueFault(error, address);
  }
  reached = true;
  return redis;
}
