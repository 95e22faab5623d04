import { createHash } from "node:crypto";
import { basename } from "node:path";
import { ListObjectsV2Command, paginateListObjectsV2 } from "@aws-sdk/client-s3";
import { KithError } from "../../errors.ts";
import { type FileState, type FolderListing, listingOf } from "../folder.ts";
import { request } from "./client.ts";

// A folder is a prefix of keys that ends with a slash.

/** How long the first answer may take, in milliseconds. */
const FIRST_ANSWER = 8_000;
/** How many folders are being listed at once. */
const AT_ONCE = 16;

const prefixOf = (key: string) => key && `${key}/`;

/** A folder that can't be listed says nothing of its files, so that is never a fault of one of them. */
function asServerFault(error: KithError): never {
  throw new KithError("server", error.problem, error.nextStep);
}

/** Whether anything lies under `folder`. Storage that can't be used is an error within seconds. */
export async function hasObjects(folder: string): Promise<boolean> {
  const abortSignal = AbortSignal.timeout(FIRST_ANSWER);
  const page = await request(folder, (client, { Bucket, Key }) =>
    client.send(new ListObjectsV2Command({ Bucket, Prefix: prefixOf(Key), MaxKeys: 1 }), { abortSignal }),
  ).catch(asServerFault);
  // Any web server may answer with a page that lists nothing.
  if (page.Name === undefined)
    throw new KithError("server", `The server for ${folder} isn't S3 storage`, "check AWS_ENDPOINT_URL");
  return Boolean(page.Contents?.length || page.IsTruncated);
}

/** What lies directly in a folder, by name. */
export function entriesOf(folder: string): Promise<{ files: Map<string, FileState>; folders: string[] }> {
  return request(folder, async (client, { Bucket, Key }) => {
    const [files, folders] = [new Map<string, FileState>(), new Set<string>()];
    const Prefix = prefixOf(Key);
    // XML can't hold every character that a key can. The SDK leaves the decoding to its caller.
    const query = { Bucket, Prefix, Delimiter: "/", EncodingType: "url" as const };
    for await (const page of paginateListObjectsV2({ client }, query)) {
      const nameOf = (key = "") =>
        (page.EncodingType ? decodeURIComponent(key.replaceAll("+", " ")) : key).slice(Prefix.length);
      for (const below of page.CommonPrefixes ?? []) folders.add(nameOf(below.Prefix).slice(0, -1));
      for (const { Key, Size = 0, LastModified, ETag = "" } of page.Contents ?? []) {
        const name = nameOf(Key);
        // Times are in whole seconds, so the tag stands in for a file's change time.
        const changed = createHash("sha1").update(ETag).digest().readUIntLE(0, 6);
        if (name) files.set(name, { path: `${folder}/${name}`, size: Size, modified: Number(LastModified), changed });
      }
    }
    return { files, folders: [...folders] };
  }).catch(asServerFault);
}

/** Lists every folder under `root` that `enters` lets it into. Names that sort last, as new dates do, come early. */
export async function* walkBucket(
  root: string,
  enters: (folder: string, name: string) => boolean,
): AsyncGenerator<FolderListing> {
  await hasObjects(root);
  const waiting = [root];
  const underWay: [string, ReturnType<typeof entriesOf>][] = [];
  while (waiting.length + underWay.length > 0) {
    while (waiting.length > 0 && underWay.length < AT_ONCE) {
      const folder = waiting.pop() as string;
      const entries = entriesOf(folder);
      // Its failure is thrown when its turn comes.
      entries.catch(() => {});
      underWay.push([folder, entries]);
    }
    const [folder, entries] = underWay.shift() as (typeof underWay)[number];
    const { files, folders } = await entries;
    const listing = listingOf(folder, [...files.keys()], (path) => files.get(basename(path)));
    for (const name of folders) {
      const path = `${folder}/${name}`;
      if (/^\.{0,2}$/.test(name))
        listing.problems.push({
          file: `${path}/`,
          reason: `A folder can't be named "${name}"; rename the keys in it.`,
        });
      else if (enters(path, name)) waiting.push(path);
    }
    yield listing;
  }
}
