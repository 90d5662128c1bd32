import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { cleanEnvironment, expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";

const LAUNCHERS = ["light-check.sh", "push-gate.sh", "hourly-suite.zsh", "hub-sweep.zsh"];

describe.each(["sh", "bash", "zsh"])("in %s", (shell) => {
  it.skipIf(spawnSync(shell, ["-c", "true"]).error)("each launcher hands its arguments and exit code on", () => {
    // A stand-in for node shows what it was given.
    const { dir, write } = repoAt(tempDir());
    write({ node: `#!/bin/sh\nprintf '%s\\n' "$@"; exit 7` });
    spawnSync("chmod", ["+x", `${dir}/node`]);
    const env = cleanEnvironment({ PATH: `${dir}:${process.env.PATH}` });
    for (const name of LAUNCHERS) {
      const { status, stdout } = spawnSync(shell, [name, "a b", "*"], { cwd: "local-gates", env, encoding: "utf8" });
      const [cli, ...args] = stdout.trimEnd().split("\n");
      expect([status, resolve(cli), args]).toEqual([
        7,
        resolve("dist/cli/teamgate.js"),
        [name.split(".")[0], "a b", "*"],
      ]);
    }
  });
});

it.each([
  [["select"], "select.not-a-repo", "select.file-invalid"],
  [["light-check"], "light-check.not-a-repo", "light-check.file-invalid"],
  [["push-gate"], "push-gate.not-a-repo", "push-gate.file-invalid"],
  [["hourly-suite"], "hourly-suite.not-a-repo", "hourly-suite.file-invalid"],
  [["red", "list"], "red-list.not-a-repo", "red-list.file-invalid"],
  [["red", "clear", "RED", "--reason", "why"], "red-clear.not-a-repo", "red-clear.file-invalid"],
])("%j needs a repository with valid settings", async (args, outside, invalid) => {
  const { dir } = gitRepo({ ".github/teamgate.yml": "gates: { map: { a: sweet } }" });
  expectExit(await teamgate([...args, "--json"], { cwd: tempDir() }), outside);
  expectExit(await teamgate([...args, "--json"], { cwd: dir }), invalid);
});

it("gives git's own reason when it cannot read a checkout", async () => {
  const { dir } = gitRepo({ ".git/config": "[core" });
  const result = await teamgate(["select", "--json"], { cwd: dir });
  expectExit(result, "select.threw");
  expect(result.json.error.message).toContain("bad config line");
});
