import { posix, resolve } from "node:path";
import { KithError } from "../errors.ts";

// A picture lies on a disk or in a bucket. The catalog holds both kinds of path alike: /photos/a.jpg, s3://photos/a.jpg.

const SCHEME = "s3://";

export function isInBucket(path: string): boolean {
  return path.slice(0, SCHEME.length).toLowerCase() === SCHEME;
}

/** The key is empty for the bucket itself. */
export function objectAt(path: string): { bucket: string; key: string } {
  const [bucket, ...parts] = path.slice(SCHEME.length).split("/");
  return { bucket, key: parts.join("/") };
}

/** As `resolve`, for a path that may lie in a bucket. It never ends with a slash there, and `..` stays in the bucket. */
export function absolute(path: string, from = ""): string {
  if (!isInBucket(path)) return resolve(from, path);
  const { bucket, key } = objectAt(path);
  // What stands there is left out of the message, since it may be a key and its secret.
  if (!/^\w[\w.-]*$/.test(bucket)) {
    const step = "write s3://bucket/prefix, with credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";
    throw new KithError("usage", "What follows s3:// isn't a bucket's name", step);
  }
  return SCHEME + bucket + posix.resolve("/", key).replace(/\/$/, "");
}
