import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CreateBucketCommand, DeleteObjectCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { objectAt } from "../../src/files/address.ts";
import { freePort, installed, Server, until } from "./programs.ts";

const PARTS = ["master", "volume", "filer", "s3"];

/** S3 storage with one bucket. `env` leads the AWS SDK to it, and away from any account of the user's. */
export async function startSeaweedFs(bucket: string) {
  const programs = await installed(["seaweedfs=4.18"]);
  const folder = mkdtempSync(join(tmpdir(), "kith-s3-"));
  const [accessKey, secretKey] = ["KITHTESTACCESSKEY", "kith-test-secret-key"];
  const ports: Record<string, number> = {};
  for (const part of PARTS) {
    for (const port of ["port", "port.grpc"]) ports[`${part}.${port}`] = await freePort();
  }
  const flags = {
    ...ports,
    dir: folder,
    ip: "127.0.0.1",
    "ip.bind": "127.0.0.1",
    "master.telemetry": false,
    "master.raftHashicorp": true,
    "master.volumeSizeLimitMB": 256,
    "volume.max": 32,
    "filer.localSocket": join(folder, "filer.sock"),
    s3: true,
    "s3.localSocket": join(folder, "s3.sock"),
    "s3.port.iceberg": 0,
  };
  const endpoint = `http://127.0.0.1:${ports["s3.port"]}`;
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ENDPOINT_URL_S3: endpoint,
    AWS_ACCESS_KEY_ID: accessKey,
    AWS_SECRET_ACCESS_KEY: secretKey,
    AWS_SESSION_TOKEN: "",
    AWS_PROFILE: "",
    AWS_REGION: "us-east-1",
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: join(folder, "none"),
    AWS_SHARED_CREDENTIALS_FILE: join(folder, "none"),
  };
  const credentials = { accessKeyId: accessKey, secretAccessKey: secretKey };
  process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";
  const client = new S3Client({ endpoint, credentials, region: env.AWS_REGION, forcePathStyle: true });
  const names = (path: string) => ({ Bucket: objectAt(path).bucket, Key: objectAt(path).key });
  const args = ["server", ...Object.entries(flags).map(([name, value]) => `-${name}=${value}`)];
  const server = await new Server(join(programs, "bin/weed"), args, () => fetch(endpoint), {
    cwd: folder,
    env,
  }).start();
  await until("the bucket", () => client.send(new CreateBucketCommand({ Bucket: bucket })));
  return {
    env,
    server,
    put: (path: string, bytes: string | Buffer) =>
      client.send(new PutObjectCommand({ ...names(path), Body: Buffer.from(bytes) })),
    delete: (path: string) => client.send(new DeleteObjectCommand(names(path))),
    async remove() {
      client.destroy();
      await server.stop();
      rmSync(folder, { recursive: true });
      // No option moves these.
      for (const part of PARTS)
        rmSync(`/tmp/seaweedfs-${part}-grpc-${ports[`${part}.port.grpc`]}.sock`, { force: true });
    },
  };
}
