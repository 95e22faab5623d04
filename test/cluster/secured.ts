import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { installOpenSearch, startOpenSearch } from "./opensearch.ts";

/** Of the users "kith", who has the rights that the docs name, and "guest", who has none. */
export const PASSWORD = "p@ss/wörd:1";
const PASSWORD_HASH = "$2b$04$hHAKnpLH66n2b0a7XMjSsevnZTvtVnh4F0H9RQ7rzP8xc/aMTgQ7y";

function writeCertificates(openssl: string, folder: string): void {
  const make = (name: string, ...more: string[]) => {
    const key = ["-newkey", "rsa:2048", "-nodes", "-keyout", `${name}.key`];
    const args = ["req", "-x509", "-days", "2", "-subj", `/CN=${name}`, "-out", `${name}.pem`, ...key, ...more];
    execFileSync(openssl, args, { cwd: folder, stdio: "pipe" });
  };
  const signed = ["-CA", "authority.pem", "-CAkey", "authority.key", "-addext", "basicConstraints=CA:FALSE"];
  make("authority");
  make("stranger");
  make("node", ...signed, "-addext", "subjectAltName=IP:127.0.0.1");
  make("kith", ...signed);
}

function writeSecurityFiles(folder: string): void {
  const domain = (order: number, type: string, backend: string, config = {}) => ({
    http_enabled: true,
    order,
    http_authenticator: { type, challenge: type === "basic", config },
    authentication_backend: { type: backend },
  });
  const authc = {
    certificate: domain(0, "clientcert", "noop", { username_attribute: "cn" }),
    password: domain(1, "basic", "intern"),
  };
  const role = {
    cluster_permissions: ["cluster_composite_ops"],
    index_permissions: [{ index_patterns: ["kith-*"], allowed_actions: ["indices_all"] }],
  };
  const files = {
    config: { config: { dynamic: { authc } } },
    internal_users: { kith: { hash: PASSWORD_HASH }, guest: { hash: PASSWORD_HASH } },
    roles: { kith: role },
    roles_mapping: { kith: { users: ["kith"] } },
    action_groups: {},
    tenants: {},
    nodes_dn: {},
    allowlist: { config: { enabled: false } },
  };
  mkdirSync(folder);
  for (const [name, entries] of Object.entries(files)) {
    const _meta = { type: name.replace("_", ""), config_version: 2 };
    writeFileSync(join(folder, `${name}.yml`), JSON.stringify({ _meta, ...entries }));
  }
}

/** One node with OpenSearch's security plugin. `file` gives the path of a certificate or key, such as "kith.pem". */
export async function startSecured() {
  const openssl = join(await installOpenSearch(), "bin/openssl");
  let config = "";
  const cluster = await startOpenSearch({
    plugins: ["opensearch-knn", "opensearch-security"],
    configure(folder) {
      config = folder;
      writeCertificates(openssl, folder);
      writeSecurityFiles(join(folder, "opensearch-security"));
      const tls = {
        pemcert_filepath: "node.pem",
        pemkey_filepath: "node.key",
        pemtrustedcas_filepath: "authority.pem",
      };
      const ssl = { transport: tls, http: { ...tls, enabled: true, clientauth_mode: "OPTIONAL" } };
      return { plugins: { security: { ssl, nodes_dn: ["CN=node"], allow_default_init_securityindex: true } } };
    },
  });
  return { ...cluster, url: cluster.url.replace("http:", "https:"), file: (name: string) => join(config, name) };
}
