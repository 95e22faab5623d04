import { S3Client, type S3ClientConfig, S3ServiceException } from "@aws-sdk/client-s3";
import { KithError, reasonOf } from "../../errors.ts";
import { objectAt } from "../address.ts";

// Credentials, region and endpoint come from where the AWS SDK looks for them, and Kith stores none of them.

const CREDENTIALS = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE";
const WRONG_CREDENTIALS = /^(InvalidAccessKeyId|SignatureDoesNotMatch|ExpiredToken|InvalidToken)$/;

let client: Promise<S3Client> | undefined;

async function connect(): Promise<S3Client> {
  // Each of Kith's processes would print it.
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= "true";
  const config: S3ClientConfig = {
    // Other makers' servers seldom have a host name for each bucket.
    forcePathStyle: Boolean(process.env.AWS_ENDPOINT_URL_S3 || process.env.AWS_ENDPOINT_URL),
    followRegionRedirects: true,
    // Some of them answer a request for part of an object with the checksum of the whole.
    responseChecksumValidation: "WHEN_REQUIRED",
    maxAttempts: 5,
    requestHandler: { connectionTimeout: 5_000, socketTimeout: 30_000 },
  };
  const region = await new S3Client(config).config.region().catch(() => "us-east-1");
  return new S3Client({ ...config, region });
}

/** A fault of one object has the code that a file's would have. Any other has "server", and ends a run. */
function worded(error: unknown, path: string): KithError {
  if (error instanceof KithError) return error;
  const { bucket } = objectAt(path);
  const { name, code } = error as NodeJS.ErrnoException;
  if (name === "CredentialsProviderError")
    return new KithError("server", `There are no credentials for the bucket ${bucket}`, CREDENTIALS);
  // The server's own words are left out, since they may quote the key.
  if (!(error instanceof S3ServiceException)) {
    const reason = name === "AbortError" ? "no answer" : (code ?? reasonOf(error).replace(/\/\/\S*@/, "//"));
    const problem = `The storage of the bucket ${bucket} can't be reached (${reason})`;
    return new KithError("server", problem, "check the network, and AWS_ENDPOINT_URL");
  }
  const status = error.$metadata.httpStatusCode;
  if (WRONG_CREDENTIALS.test(name))
    return new KithError(
      "server",
      `The storage refused the credentials for the bucket ${bucket} (${name})`,
      CREDENTIALS,
    );
  if (name === "NoSuchBucket")
    return new KithError("server", `The bucket ${bucket} doesn't exist`, "check its name, and AWS_ENDPOINT_URL");
  if (name === "InvalidObjectState") return new KithError("bad-input", "It is in archival storage", "restore it first");
  if (status === 404) return new KithError("not-found", `${path} doesn't exist`, "check the path");
  if (status === 403) return new KithError("disk", `Permission to read ${path} is denied`, CREDENTIALS);
  if (status === 412 || status === 416)
    return new KithError("bad-input", "It was replaced while it was being read", "run kith index again");
  const problem = `The storage of the bucket ${bucket} answered with status ${status} (${name})`;
  return new KithError("server", problem, "check AWS_ENDPOINT_URL and AWS_REGION, or try again later");
}

/** Makes a request about `path`, and words its failure. */
export async function request<Answer>(
  path: string,
  send: (client: S3Client, names: { Bucket: string; Key: string }) => Promise<Answer>,
): Promise<Answer> {
  const { bucket, key } = objectAt(path);
  client ??= connect();
  try {
    return await send(await client, { Bucket: bucket, Key: key });
  } catch (error) {
    throw worded(error, path);
  }
}
