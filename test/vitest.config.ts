import { defineConfig } from "vitest/config";

// These replace modules or the network for their whole process.
const isolated = ["test/app/retries.test.ts", "test/adapters/cut-commit-list.test.ts"];

const common = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  setupFiles: ["test/support/loopback-only.ts"],
  // The developer's own git configuration must not reach the repositories that tests make.
  env: { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" },
};

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      // Each worker then loads Probot and compiles GitHub's schemas once, not once for every file.
      { test: { ...common, name: "shared", isolate: false, include: ["test/**/*.test.ts"], exclude: isolated } },
      { test: { ...common, name: "isolated", include: isolated } },
    ],
  },
});
