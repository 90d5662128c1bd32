import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { CLI, cleanEnvironment, expectExit } from "../support/cli.js";
import { gatedRepo, until } from "../support/local-checks.js";

const INSTALL = ["hook", "install", "--push", "--json"];
const textOf = (repo, path) => readFileSync(join(repo.dir, path), "utf8");
const push = (repo, cwd = repo.dir) =>
  spawnSync("git", ["push", "origin", "HEAD"], { cwd, env: cleanEnvironment(repo.env), encoding: "utf8" });

function script(repo, path, text) {
  repo.write({ [path]: `#!/bin/sh\n${text}\n` });
  chmodSync(join(repo.dir, path), 0o755);
}

function brokenWorktree(repo) {
  const linked = join(repo.out, "linked");
  repo.commit("Break", { "a.test.ts": "FAIL" });
  repo.git("worktree", "add", "-qb", "other", linked);
  return linked;
}

it("gates the pushes of every worktree, and gives the earlier hook the refs too", async () => {
  const repo = gatedRepo({});
  const remote = repo.withRemote();
  script(repo, ".git/hooks/pre-push", 'cut -d" " -f3 >> "$OUT/refs"');
  const linked = brokenWorktree(repo);
  expectExit(await repo.run(INSTALL, {}, { cwd: linked }), "hook.installed");
  expect(push(repo, linked)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("failed: the tests did not pass"),
  });
  const fixed = repo.commit("Fix", { "a.test.ts": "" });
  expect(push(repo).status).toBe(0);
  expect(remote()).toEqual([`feat/x ${fixed}`, `main ${repo.start}`]);
  expect(repo.trace("refs")).toEqual(["refs/heads/other", "refs/heads/feat/x"]);
});

it("replaces a dangling link to the launcher", async () => {
  const repo = gatedRepo({});
  symlinkSync("/gone/node_modules/teamgate/local-gates/push-gate.sh", join(repo.dir, ".git/hooks/pre-push"));
  expect((await repo.run(INSTALL)).json.kept).toBeNull();
  expect(textOf(repo, ".git/hooks/pre-push")).toContain("push-gate --hook");
});

it("under Husky, commits no path of this machine, and serves a new worktree", async () => {
  const repo = gatedRepo({}, { ".husky/post-checkout": "exit 0\n" });
  repo.withRemote();
  for (const name of ["pre-push", "post-checkout"])
    script(repo, `.husky/_/${name}`, `sh -e "$(dirname "$(dirname "$0")")/${name}" "$@"`);
  repo.write({ ".husky/_/.gitignore": "*" });
  repo.git("config", "core.hooksPath", ".husky/_");
  await repo.run(INSTALL);
  await repo.run(["hook", "install"]);
  const written = ["pre-push", "commit-msg"].map((name) => textOf(repo, `.husky/${name}`)).join();
  for (const path of [CLI, process.execPath]) expect(written).not.toContain(path);
  expect(textOf(repo, ".husky/post-checkout").match(/cp -R/g)).toHaveLength(1);

  const linked = brokenWorktree(repo);
  expect(push(repo, linked)).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("failed: the tests did not pass"),
  });
  repo.git("config", "--unset", "teamgate.cli");
  const PATH = process.env.PATH.split(":").filter((folder) => !existsSync(join(folder, "teamgate")));
  const lost = push({ ...repo, env: { ...repo.env, PATH: PATH.join(":") } });
  expect(lost).toMatchObject({ status: 1, stderr: expect.stringContaining("teamgate was not found") });
});

it("joins lefthook's scripts where lefthook would replace the hook", async () => {
  const repo = gatedRepo({}, { "lefthook.yml": "# Ours\npre-push:\n  commands:\n    lint: { run: eslint }\n" });
  const { json } = await repo.run(INSTALL);
  expect(json.path).toBe(join(repo.dir, ".lefthook/pre-push/teamgate.sh"));
  expect(json.notes.at(-1)).toContain("lefthook install");
  expect(textOf(repo, "lefthook.yml")).toContain("# Ours");
  expect(parse(textOf(repo, "lefthook.yml"))["pre-push"]).toEqual({
    commands: { lint: { run: "eslint" } },
    scripts: { "teamgate.sh": { runner: "sh", use_stdin: true } },
  });
});

it("checks HEAD when no refs arrive, and says so when HEAD is already pushed", async () => {
  const repo = gatedRepo({});
  const idle = await repo.run(["push-gate", "--hook"]);
  expect(idle).toMatchObject({ code: 0, stderr: expect.stringMatching(/no refs arrived.*nothing was checked/) });
  repo.commit("Break", { "a.test.ts": "FAIL" });
  expectExit(await repo.run(["push-gate", "--hook"]), "push-gate.failed");
});

it("does not call a dry run a push", async () => {
  const repo = gatedRepo({});
  repo.withRemote();
  repo.commit("Work");
  expect((await repo.run(["push-gate", "--dry-run"])).stdout).toMatch(/dry run: \w+ was not pushed/);
  expect((await repo.run(["push-gate", "--dry-run", "--json"])).json.pushed).toBe(false);
});

it("waits for another process's lock on git's configuration", async () => {
  const repo = gatedRepo({});
  repo.withRemote();
  const sha = repo.commit("Work");
  repo.write({ ".git/config.lock": "" });
  const trace = join(repo.out, "trace");
  const gate = repo.launch(["push-gate", "-u"], { GIT_TRACE: trace });
  await until(() => repo.trace("trace").filter((line) => line.includes("x.remote origin")).length > 1);
  rmSync(join(repo.dir, ".git/config.lock"));
  expectExit(await gate.ended, "push-gate.passed");
  expect(repo.git("rev-parse", "@{upstream}")).toBe(sha);
});
