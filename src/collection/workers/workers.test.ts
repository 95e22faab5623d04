import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { workspace } from "../../../test/workspace.ts";
import { queueAddress } from "../../cluster/queue/address.ts";
import { absolute } from "../../files/address.ts";
import { packageFile } from "../../package-file.ts";
import { keepBusy } from "../reading/file-reader.ts";
import { mounted } from "./worker-reader.ts";

const seeded = { seed: 1, numRuns: 300 };

it("loads no client of a queue or a bucket unless one is used", () => {
  const clientsAfter = (...modules) => {
    const imports = modules.map((module) => `import(${JSON.stringify(packageFile(`dist/${module}.js`))})`);
    const script = `Promise.all([${imports}]).then(() => console.log(Object.keys(require.cache).join()))`;
    return new Set(
      execFileSync(process.execPath, ["-e", script], { encoding: "utf8" }).match(/bullmq|ioredis|aws-sdk/g),
    );
  };
  expect(clientsAfter("cli/working", "collection/indexing/index", "collection/indexing/index-job").size).toBe(0);
  expect(clientsAfter("cluster/queue/consumer", "files/s3/client").size).toBe(3);
});

it("reads a queue's address, with any password that is percent-encoded", () => {
  expect(queueAddress(" rediss://kith:p@[::1]:7000/2\n")).toEqual({
    shown: "rediss://[::1]:7000/2",
    host: "::1",
    port: 7000,
    db: 2,
    username: "kith",
    password: "p",
    secure: true,
  });
  const roundTrip = (password) => queueAddress(`redis://:${encodeURIComponent(password)}@queue/`).password === password;
  fc.assert(fc.property(fc.string({ unit: "grapheme", minLength: 1 }), roundTrip), seeded);
});

it("shows no part of a password that isn't encoded", () => {
  const part = fc.string({ unit: fc.constantFrom(..."/?#@:%1 \\"), maxLength: 3 });
  const property = fc.property(part, part, fc.constantFrom("", "kith"), (one, other, user) => {
    let shown: string;
    try {
      shown = queueAddress(`redis://${user}:${one}4711${other}@queue`).shown;
    } catch (error) {
      shown = error.message;
    }
    expect(shown).not.toContain("4711");
  });
  fc.assert(property, seeded);
});

it("quotes no credentials that are given in the wrong place", async () => {
  const photos = await workspace().open();
  for (const options of [
    { folders: ["redis://:sesame@queue"] },
    { folders: ["s3://key:sesame@bucket"] },
    { queue: new URL("http://:sesame@queue") },
  ]) {
    await expect(photos.index(options)).rejects.toMatchObject({
      code: "usage",
      message: expect.not.stringContaining("sesame"),
    });
  }
});

it("spells a path in a bucket one way, and keeps it in the bucket", () => {
  const typed = ["S3://b/a/", "s3://b//a", "s3://b/x/../a", "s3://b/../../a"];
  expect(typed.map((path) => absolute(path))).toEqual(typed.map(() => "s3://b/a"));
  expect(absolute("s3://b/")).toBe("s3://b");
});

it("maps a path by the longest mount that holds it", () => {
  const mounts = { "/": "/host", "/photos": "/mnt", "/photos/S\u00e3o": "/", "s3://b": "/fuse", "/old": "s3://b/old" };
  const paths = [
    "/photos/1.jpg",
    "/photos2/1.jpg",
    "/photos/Sa\u0303o/e\u0301.jpg",
    "s3://b/a/1.jpg",
    "/old/1.jpg",
    "s3://c/1.jpg",
  ];
  expect(paths.map((path) => mounted(path, mounts))).toEqual([
    "/mnt/1.jpg",
    "/host/photos2/1.jpg",
    "/e\u0301.jpg",
    "/fuse/a/1.jpg",
    "s3://b/old/1.jpg",
    "s3://c/1.jpg",
  ]);
});

it("keeps to a reader's capacity, and goes on past an item that takes long", async () => {
  let [underWay, most, release] = [0, 0, () => {}];
  await keepBusy({ capacity: 3 }, Array(100).keys(), async (item) => {
    most = Math.max(most, ++underWay);
    await new Promise((resolve) => {
      if (item === 0) release = resolve;
      else setImmediate(resolve);
    });
    if (item === 99) release();
    underWay--;
  });
  expect([most, underWay]).toEqual([3, 0]);
  await expect(keepBusy({ capacity: 3 }, [1], () => Promise.reject(new Error("lost")))).rejects.toThrow("lost");
});
