import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// These replace modules or the network for their whole process.
const isolated = ["test/app/retries.test.ts", "test/adapters/cut-commit-list.test.ts"];

const common = {
  testTimeout: 60_000,
  hookTimeout: 60_000,
  setupFiles: ["test/support/loopback-only.ts"],
  // The developer's own git configuration must not reach the repositories that tests make.
  // Extra certificates are of no use on loopback, and every Node that a test starts would load them.
  env: {
    GIT_CONFIG_GLOBAL: fileURLToPath(new URL("support/gitconfig", import.meta.url)),
    GIT_CONFIG_NOSYSTEM: "1",
    NODE_EXTRA_CA_CERTS: "",
  },
};

export default defineConfig({
  test: {
    // A worker is idle while its test waits for a retry or a poll, so there is one more than there are cores.
    maxWorkers: availableParallelism() + 1,
    projects: [
      // Each worker then loads Probot and compiles GitHub's schemas once, not once for every file.
      { test: { ...common, name: "shared", isolate: false, include: ["test/**/*.test.ts"], exclude: isolated } },
      { test: { ...common, name: "isolated", include: isolated } },
    ],
  },
});
