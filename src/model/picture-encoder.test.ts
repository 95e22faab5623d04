import { expect, it } from "vitest";
import { drawing, workspace } from "../../test/workspace.ts";

it("refuses a device that doesn't exist, from the library, the command line and the environment", async () => {
  const { open, kith } = workspace();
  await expect(open({ device: "tpu" })).rejects.toMatchObject({ code: "usage" });
  const runs = await Promise.all([
    kith(["status", "--device", "tpu"]),
    kith(["status"], { env: { KITH_DEVICE: "tpu" } }),
  ]);
  for (const run of runs)
    expect(run).toMatchObject({ status: 2, stderr: expect.stringMatching(/auto, cpu(,| or) gpu/) });
});

// Only there can a test hide the machine's GPU.
it.runIf(process.platform === "linux")("says so when it is asked for a GPU and there is none", async () => {
  const { write, kith } = workspace();
  write("a/dog.png", await drawing("dog").png().toBuffer());
  const env = { KITH_DEVICE: "gpu", VK_ICD_FILENAMES: "none", CUDA_VISIBLE_DEVICES: "" };
  const { status, stderr } = await kith(["index", "a"], { env });
  expect(status).toBe(1);
  expect(stderr).toMatch(/^kith: There is no GPU that Kith can use; .*--device auto\.\n$/);
});
