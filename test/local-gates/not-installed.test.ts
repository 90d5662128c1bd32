import { expect, it } from "vitest";
import { missingProgram } from "../../core/local/checks/not-installed.js";
import { expectExit } from "../support/cli.js";
import { gatedRepo } from "../support/local-checks.js";

it.each([
  ["light-check", "typecheck"],
  ["push-gate", "test"],
])("%s says what to install when the %s program is missing", async (gate, step) => {
  const repo = gatedRepo({ [step]: "no-such-runner", install: "npm ci" });
  repo.commit("Work", { "a.test.ts": "" });
  const result = await repo.run([gate, "--json"]);
  expectExit(result, `${gate}.not-installed`);
  expect(result.json.error).toMatchObject({
    message: "no-such-runner is not installed",
    repair: "run npm ci in this worktree",
  });
});

it("points at missing dependencies when a test fails without them", async () => {
  const repo = gatedRepo({}, { "package.json": '{"dependencies":{"yaml":"2"}}' });
  repo.commit("Work", { "a.test.ts": "FAIL" });
  expect((await repo.run(["light-check"])).stderr).toContain("there is no node_modules folder here");
});

it("calls a missing runner an ERROR of the hourly suite, with no marker, and tries again", async () => {
  const repo = gatedRepo({ suite: "no-such-runner" });
  for (const _ of [1, 2]) {
    const result = await repo.run(["hourly-suite"]);
    expectExit(result, "hourly-suite.error");
    expect(result.stdout).toContain("set gates.install");
  }
  expect(repo.notesIn("hourly-suite").sort()).toEqual([`${repo.start}.log`, `${repo.start}.md`]);
});

it.each([
  [127, "sh: 1: vitest: not found\nnpm error code 127", "vitest"],
  [1, "packages/a test: sh: vitest: command not found\n ELIFECYCLE", "vitest"],
  [254, 'ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL  Command "jest" not found', "jest"],
  [1, 'npm error npx canceled due to missing packages and no YES option: ["vitest@3.2.4"]', "vitest"],
  [1, "/usr/bin/python3: No module named pytest", "pytest"],
  [1, "FAIL a.test.ts\n/bin/sh: 1: convert: not found", null],
  [127, "1 test failed", null],
  [0, "sh: 1: vitest: not found", null],
])("reads exit code %i with %j as missing: %s", (code, tail, program) => {
  expect(missingProgram("npm test", { code, tail })).toBe(program);
});
