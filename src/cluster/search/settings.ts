import { resolve } from "node:path";
import { z } from "zod";
import { argumentError, KithError } from "../../errors.ts";

// A fault in these is worded without the value, which a schema's message would quote.
const secret = z.custom<string>().optional();

/** One that is left out comes from its variable: `searchUrl` from `KITH_SEARCH_URL`. An empty one counts as none. */
export const searchClusterOptions = {
  /** An OpenSearch cluster to use in place of the embedded index. Commas go between the addresses of several nodes. */
  searchUrl: secret,
  searchUser: secret,
  searchPassword: secret,
  /** PEM files: the authority of the cluster's certificate, and a client certificate with its key. */
  searchCa: z.string().optional(),
  searchCert: z.string().optional(),
  searchKey: z.string().optional(),
  /** What the names of the indexes start with; by default "kith". */
  searchPrefix: z.string().optional(),
  /** For indexes that are made from now on. */
  searchShards: z.int().optional(),
  searchReplicas: z.int().optional(),
};

type SearchClusterOptions = z.output<z.ZodObject<typeof searchClusterOptions>>;

/** How to reach an OpenSearch cluster. It is passed to Kith's own processes, and never stored or printed. */
export interface SearchClusterSettings {
  /** Without credentials, so messages may show them. */
  nodes: string[];
  auth?: { username: string; password: string };
  /** Paths of PEM files. */
  tls: { ca?: string; cert?: string; key?: string };
  /** What the names of indexes start with. */
  prefix: string;
  shards?: number;
  replicas: number;
}

/** No message quotes the address, since it may hold a password. */
function readNodes(text: string) {
  try {
    const urls = text.split(/[\s,]+(?=https?:\/\/)/i).map((one) => new URL(one.replace(/[\s,]+$/, "")));
    // An unescaped /, ? or # in a password would otherwise pass its first part off as the host.
    if (urls.some(({ href }) => !/^https?:\/\/([^/?#]*@)?[^?#@,]+$/.test(href))) throw new Error();
    if (urls.some(({ protocol }) => protocol !== urls[0].protocol)) throw new Error();
    const { username = "", password = "" } = urls.find((url) => url.username || url.password) ?? {};
    return {
      nodes: [...new Set(urls.map(({ origin, pathname }) => origin + pathname.replace(/\/+$/, "")))],
      username: decodeURIComponent(username),
      password: decodeURIComponent(password),
    };
  } catch {
    throw new KithError(
      "usage",
      "The search cluster's address isn't of the form https://host:9200, or several such with commas between",
      "percent-encode a password in it, or give that in KITH_SEARCH_PASSWORD",
    );
  }
}

/** Nothing where no address is given, and the embedded index is to be used. */
export function searchClusterSettings(
  options: SearchClusterOptions,
  env = process.env,
): SearchClusterSettings | undefined {
  const variableOf = (option: string) => `KITH_${option.replace(/[A-Z]/, "_$&").toUpperCase()}`;
  const text = (option: keyof SearchClusterOptions) => String(options[option] ?? env[variableOf(option)] ?? "");
  const path = (option: keyof SearchClusterOptions) => {
    if (text(option).includes("-----BEGIN")) {
      throw new KithError("usage", `${variableOf(option)} takes the path of a PEM file, and not its text`);
    }
    return text(option) ? resolve(text(option)) : undefined;
  };
  const matching = (option: keyof SearchClusterOptions, form: RegExp, expected: string) => {
    const value = text(option).trim();
    if (value === "" || form.test(value)) return value || undefined;
    throw argumentError(options[option] === undefined ? variableOf(option) : option, expected, value);
  };

  const address = text("searchUrl").trim();
  if (!address) return undefined;
  const { nodes, ...inAddress } = readNodes(address);
  const [username, password] = [inAddress.username || text("searchUser"), inAddress.password || text("searchPassword")];
  if (!username !== !password) {
    const step = "give both, in KITH_SEARCH_USER and KITH_SEARCH_PASSWORD";
    throw new KithError("usage", `The search cluster's ${username ? "password" : "user"} is missing`, step);
  }
  const tls = { ca: path("searchCa"), cert: path("searchCert"), key: path("searchKey") };
  if (Object.values(tls).some(Boolean) && !nodes[0].startsWith("https:")) {
    const problem = `Certificates were given for ${nodes[0]}, which doesn't use TLS`;
    throw new KithError("usage", problem, "start its address with https://");
  }
  const shards = matching("searchShards", /^[1-9]\d{0,2}$/, "a number from 1 to 999");
  return {
    nodes,
    auth: username ? { username, password } : undefined,
    // One file may hold both the certificate and its key.
    tls: { ...tls, cert: tls.cert ?? tls.key, key: tls.key ?? tls.cert },
    prefix: matching("searchPrefix", /^[a-z\d][a-z\d_-]{0,99}$/, "small letters, digits and hyphens") ?? "kith",
    shards: shards ? Number(shards) : undefined,
    replicas: Number(matching("searchReplicas", /^\d$/, "a number from 0 to 9") ?? 1),
  };
}
