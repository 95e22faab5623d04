import { createHash } from "node:crypto";
import {
  chownSync,
  cpSync,
  createWriteStream,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { EnvHttpProxyAgent, fetch } from "undici";
import { openPromise } from "yauzl";
import { freePort, installed, Server, until } from "./programs.ts";

// conda-forge has OpenSearch without plugins, and Maven Central has the plugins.

const VERSION = "3.5.0";
const PLUGINS = {
  "opensearch-knn": { version: "3.5.0.0", sha256: "99fdf3ac9ef95974e276298b83a58532bf21ba13bd5fd96a4b59465b7e613309" },
  // This is the nearest version that is published there.
  "opensearch-security": {
    version: "3.4.0.0",
    sha256: "fc164c084979f7f793d295b6bca56bf8bee76dafb762adef9f14fa872e0a7596",
  },
};
/** Those that the plugins need. The others only slow the start. */
const MODULES = ["transport-netty4", "transport-grpc", "lang-painless", "rule-framework"];
/** OpenSearch refuses to run as root, so root runs it as nobody. */
const USER = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

async function addPlugins(folder: string): Promise<void> {
  for (const [name, { version, sha256 }] of Object.entries(PLUGINS)) {
    const url = `https://repo.maven.apache.org/maven2/org/opensearch/plugin/${name}/${version}/${name}-${version}.zip`;
    const response = await fetch(url, { dispatcher: new EnvHttpProxyAgent() });
    const bytes = Buffer.from(await response.arrayBuffer());
    if (createHash("sha256").update(bytes).digest("hex") !== sha256) {
      throw new Error(`${url} gave status ${response.status}, and not the file that was expected`);
    }
    const plugin = join(folder, "plugins", name);
    writeFileSync(join(folder, "plugin.zip"), bytes);
    const zip = await openPromise(join(folder, "plugin.zip"));
    for await (const entry of zip.eachEntry()) {
      if (entry.fileName.endsWith("/")) continue;
      const file = join(plugin, entry.fileName);
      mkdirSync(dirname(file), { recursive: true });
      await pipeline(await zip.openReadStreamPromise(entry), createWriteStream(file));
    }
    const descriptor = join(plugin, "plugin-descriptor.properties");
    const text = readFileSync(descriptor, "utf8");
    writeFileSync(descriptor, text.replace(/^opensearch\.version=.*/m, `opensearch.version=${VERSION}`));
  }
}

export const installOpenSearch = () => installed([`opensearch=${VERSION}`, "openjdk=25"], addPlugins);

interface ClusterOptions {
  nodes?: number;
  plugins?: (keyof typeof PLUGINS)[];
  /** May add files to the folder of settings, of which each node gets a copy, and returns settings to add. */
  configure?(folder: string): object;
  /** The optimising compiler slows the start, and pays only in a benchmark. */
  optimised?: boolean;
}

export interface TestCluster {
  nodes: { name: string; url: string; server: Server }[];
  /** All nodes, as `--search-url` takes them. */
  url: string;
  /** Asks the first node that answers, without credentials, and gives the answer's JSON. */
  // biome-ignore lint/suspicious/noExplicitAny: tests read all kinds of answer
  ask(method: string, path: string, body?: object): Promise<any>;
  /** Waits until that many nodes are in the cluster and every shard has all its copies. */
  green(nodes?: number): Promise<unknown>;
  stop(): Promise<void>;
}

/** Starts OpenSearch on loopback, with its data in a temporary folder. */
export async function startOpenSearch(options: ClusterOptions = {}): Promise<TestCluster> {
  const { nodes: count = 1, plugins = ["opensearch-knn"], configure, optimised } = options;
  const prefix = await installOpenSearch();
  const home = mkdtempSync(join(tmpdir(), "kith-opensearch-"));
  const copy = (from: string, to: string) =>
    cpSync(join(prefix, from), join(home, to), { recursive: true, verbatimSymlinks: true });
  for (const part of ["lib", "agent", ...MODULES.map((name) => `modules/${name}`)])
    copy(`libexec/opensearch/${part}`, part);
  for (const folder of ["config", "plugins"]) mkdirSync(join(home, folder));
  for (const name of plugins) copy(`plugins/${name}`, `plugins/${name}`);
  // Nobody may not enter root's cache.
  if (USER) copy("lib", "java/lib");
  const java = join(USER ? join(home, "java") : prefix, "lib/jvm/bin/java");

  const names = Array.from({ length: count }, (_, n) => `node-${n}`);
  const ports = await Promise.all(names.map(async () => ({ http: await freePort(), transport: await freePort() })));
  const settings = {
    "network.host": "127.0.0.1",
    "discovery.seed_hosts": ports.map(({ transport }) => `127.0.0.1:${transport}`),
    "cluster.initial_cluster_manager_nodes": names,
    "cluster.routing.allocation.disk.threshold_enabled": false,
    ...configure?.(join(home, "config")),
  };
  writeFileSync(join(home, "config/opensearch.yml"), JSON.stringify(settings));
  writeFileSync(
    join(home, "config/log4j2.properties"),
    "appender.out.type=Console\nappender.out.name=out\nrootLogger.level=info\nrootLogger.appenderRef.out.ref=out\n",
  );
  // Each node writes a keystore beside its settings.
  for (const name of names) cpSync(join(home, "config"), join(home, name, "config"), { recursive: true });
  if (USER) {
    const inside = (name: string) =>
      readdirSync(join(home, name), { recursive: true }).map((file) => `${name}/${file}`);
    for (const file of ["", ...names, ...names.flatMap(inside)]) chownSync(join(home, file), USER.uid, USER.gid);
  }

  // The start script would run three more Java programs first, only to work out these arguments.
  const flags = [
    ...["-Xms512m", "-Xmx512m", "-XX:+UseSerialGC", "-Djava.locale.providers=SPI,CLDR", "-Dlog4j2.disable.jmx=true"],
    ...(optimised ? ["--add-modules=jdk.incubator.vector"] : ["-XX:TieredStopAtLevel=1"]),
    ...["-javaagent:agent/opensearch-agent.jar", "--enable-native-access=ALL-UNNAMED", `-Djava.io.tmpdir=${home}`],
    ...[`-Dopensearch.path.home=${home}`, "-Dopensearch.distribution.type=tar"],
    ...["-cp", `${home}/lib/*`, "org.opensearch.bootstrap.OpenSearch"],
  ];
  const nodes = names.map((name, n) => {
    const own = {
      "node.name": name,
      "http.port": ports[n].http,
      "transport.port": ports[n].transport,
      "path.data": join(home, name, "data"),
    };
    const args = [
      `-Dopensearch.path.conf=${home}/${name}/config`,
      ...flags,
      ...Object.entries(own).map(([key, value]) => `-E${key}=${value}`),
    ];
    const url = `http://127.0.0.1:${ports[n].http}`;
    const server: Server = new Server(java, args, () => isListening(url), { cwd: home, ...USER });
    return { name, url, server };
  });

  const ask: TestCluster["ask"] = async (method, path, body) => {
    const request = { method, headers: { "content-type": "application/json" }, body: body && JSON.stringify(body) };
    for (const { url } of nodes) {
      const response = await fetch(url + path, request).catch(() => undefined);
      if (response) return response.json();
    }
    throw new Error("No node answers");
  };
  const cluster: TestCluster = {
    nodes,
    url: nodes.map(({ url }) => url).join(","),
    ask,
    green: (wanted = count) =>
      until("a green cluster", async () => {
        const health = await ask("GET", "/_cluster/health?cluster_manager_timeout=1s");
        return health.status === "green" && health.number_of_nodes === wanted && health.relocating_shards === 0;
      }),
    async stop() {
      await Promise.all(nodes.map(({ server }) => server.stop()));
      rmSync(home, { recursive: true, force: true });
    },
  };
  try {
    await Promise.all(nodes.map(({ server }) => server.start(600)));
    if (!plugins.includes("opensearch-security")) await cluster.green();
  } catch (error) {
    await cluster.stop();
    throw error;
  }
  return cluster;
}

/** A node that speaks TLS takes the connection, and then drops it. */
const isListening = (url: string) =>
  fetch(url).then(
    (response) => response.text(),
    (error) => error.cause?.code !== "ECONNREFUSED",
  );
