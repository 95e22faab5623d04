import { KithError } from "../../errors.ts";

export interface QueueAddress {
  /** For messages: without the credentials. */
  shown: string;
  host: string;
  port: number;
  db: number;
  username?: string;
  password?: string;
  secure: boolean;
}

/** Reads redis[s]://[user:password@]host[:port][/database]. No message quotes it, since it may hold a password. */
export function queueAddress(text: string): QueueAddress {
  try {
    const url = new URL(text.trim());
    // An unescaped /, ? or # in a password would otherwise pass its first part off as the host.
    if (!/^(redis|valkey)s?:\/\/([^/?#]*@)?[^/?#@]+(\/\d*)?$/.test(url.href)) throw new Error();
    return {
      shown: `${url.protocol}//${url.host}${url.pathname}`,
      host: url.hostname.replace(/^\[|\]$/g, ""),
      port: Number(url.port || 6379),
      db: Number(url.pathname.slice(1)),
      username: decodeURIComponent(url.username) || undefined,
      password: decodeURIComponent(url.password) || process.env.KITH_QUEUE_PASSWORD || undefined,
      secure: /^(redis|valkey)s:/.test(url.protocol),
    };
  } catch {
    throw new KithError(
      "usage",
      "The queue's address isn't of the form redis://host:6379, or rediss:// for TLS",
      "percent-encode a password in it, or give that in KITH_QUEUE_PASSWORD",
    );
  }
}
