import { defineConfig } from "vitest/config";

const shared = { testTimeout: 180_000, hookTimeout: 600_000 };
const slow = "**/*.slow.test.ts";
const cluster = "**/*.cluster.test.ts";

export default defineConfig({
  test: {
    globalSetup: "test/prepare-model.ts",
    projects: [
      { test: { ...shared, name: "quick", include: ["{src,test}/**/*.test.ts"], exclude: [slow, cluster] } },
      { test: { ...shared, name: "slow", include: [`{src,test}/${slow}`], testTimeout: 1_200_000 } },
      // One file at a time, since each starts servers of its own.
      { test: { ...shared, name: "cluster", include: [`{src,test}/${cluster}`], fileParallelism: false } },
    ],
  },
});
