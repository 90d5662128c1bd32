import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit } from "../support/cli.js";
import { repoAt } from "../support/git-repo.js";
import { gatedRepo, RUNNER } from "../support/local-checks.js";
import { TEAM_FILE } from "../support/team.js";

const BROKEN = { "packages/a/index.js": "module.exports = 2;" };

/** An installed npm workspace. Its one test passes in the main checkout. */
function workspace() {
  const repo = gatedRepo(
    { test: "node {files}", suite: "node b.test.js", selection: "complete" },
    {
      ".gitignore": "node_modules/\n.trees/\n",
      ".github/team.yaml": TEAM_FILE,
      "packages/a/package.json": '{"name":"@x/a"}',
      "packages/a/index.js": "module.exports = 1;",
      "b.test.js": 'require("@x/dep"); require("node:assert").equal(require("@x/a"), 1);',
    },
  );
  mkdirSync(join(repo.dir, "node_modules/@x"), { recursive: true });
  repo.write({ "node_modules/@x/dep/index.js": "" });
  symlinkSync("../../packages/a", join(repo.dir, "node_modules/@x/a"));
  return repo;
}

it("refuses to test in a worktree that would load the main checkout's package", async () => {
  const repo = workspace();
  const cwd = join(repo.dir, ".trees/w");
  repo.git("worktree", "add", "-q", "-b", "w", cwd);
  repoAt(cwd).write(BROKEN);
  const result = await repo.run(["light-check", "--json"], {}, { cwd });
  expectExit(result, "light-check.not-installed");
  expect(result.json.error.message).toContain("@x/a is not installed here");
});

it("runs the hourly suite on the tested commit's packages", async () => {
  const repo = workspace();
  repo.commit("Break it", BROKEN);
  repo.git("switch", "-q", "main");
  expectExit(await repo.run(["hourly-suite"]), "hourly-suite.green");
  expectExit(await repo.run(["hourly-suite"], { HOURLY_INTEGRATION_REF: "feat/x" }), "hourly-suite.red");
});

it("tests a builder's own packages in its worktree", async () => {
  const repo = workspace();
  const [{ worktree: cwd }] = (await repo.run("round start --branch r --seats claude --json".split(" "))).json.seats;
  repoAt(cwd).write(BROKEN);
  const result = await repo.run(["light-check"], {}, { cwd });
  expectExit(result, "light-check.failed");
  expect(result.stderr).toContain("2 == 1");
});

it("runs a package's reached tests even when a suite that leaves them out passes", async () => {
  const repo = gatedRepo(
    { suite: "true", selection: "complete", unaccounted: "suite", packages: { "packages/*": RUNNER } },
    { "packages/a/index.js": "", "packages/a/a.test.js": 'require("./index.js"); // FAIL', "packages/b/b.test.js": "" },
  );
  repo.commit("Work", { ...BROKEN, "package-lock.json": "{}" });
  expectExit(await repo.run(["push-gate"]), "push-gate.failed");
  expect(repo.trace("ran")).toEqual(["a.test.js"]);
});
