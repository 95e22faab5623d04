import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Redis } from "ioredis";
import { freePort, installed, Server } from "./programs.ts";

/** A Valkey that wants a password and, unless `settings` say otherwise, keeps nothing through a restart. */
export async function startValkey(settings: string[] = []) {
  const [programs, port] = [await installed(["valkey-server=9.1.0"]), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), "kith-valkey-"));
  const password = "open/sesame@4711";
  const args = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder, "--save", "", "--requirepass", password];
  const client = new Redis({ host: "127.0.0.1", port, password, lazyConnect: true, retryStrategy: () => 50 });
  client.on("error", () => {});
  const server = await new Server(join(programs, "bin/valkey-server"), [...args, ...settings], () =>
    client.ping(),
  ).start();
  return {
    url: `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`,
    port,
    password,
    server,
    client,
    async remove() {
      client.disconnect();
      await server.stop();
      rmSync(folder, { recursive: true });
    },
  };
}
