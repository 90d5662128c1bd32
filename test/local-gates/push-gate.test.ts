import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { cleanEnvironment, expectExit } from "../support/cli.js";
import { gatedRepo, pause, until } from "../support/local-checks.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";

const GATE = ["push-gate", "--json"];
const NAME = "(a file with a private name)";

it("stamps and pushes exactly the commit it checked", async () => {
  const repo = gatedRepo({ typecheck: "git commit -q --allow-empty -m Unchecked" }, { ".agents/team.yaml": TEAM_FILE });
  const remote = repo.withRemote();
  const sha = repo.commit(signedCommit("Add"), { "test/a b.test.ts": "", "test/c.test.ts": "", "yarn.lock": "" });
  repo.git("config", "push.followTags", "true");
  repo.git("tag", "-am", "Unscanned", "v1");

  const result = await repo.run(["push-gate", "-u", "origin", "HEAD"]);
  expectExit(result, "push-gate.passed");
  expect(remote()).toEqual([`feat/x ${sha}`, `main ${repo.start}`]);
  expect(repo.git("rev-parse", "HEAD^", "@{upstream}")).toBe(`${sha}\n${sha}`);
  expect(repo.note(`gate/feat_x-${sha}.ok`)).toBe(
    `${sha} feat/x typecheck test/a b.test.ts test/c.test.ts unaccounted: yarn.lock\n`,
  );
  expect(repo.note(`gate/feat_x-${sha}.log`)).toMatch(
    /private scan.*\(touched\).*no known test covers yarn\.lock.*typecheck: passed.*signatures: 1 commit.*pass [\d.]+ s test\/c/s,
  );
  expect(result.stdout).toMatch(/not checked.*yarn\.lock/s);
});

it("refuses before it runs anything", async () => {
  const repo = gatedRepo({ typecheck: 'echo > "$OUT/ran" x' });
  repo.commit("Work");
  expectExit(await repo.run([...GATE, "--tags"]), "push-gate.invocation");
  expectExit(await repo.run([...GATE, "origin", "HEAD:main"]), "push-gate.main");
  expectExit(await repo.run([...GATE, "origin", "HEAD~1:other"]), "push-gate.not-head");
  repo.write({ "untracked.ts": "" });
  expectExit(await repo.run(GATE), "push-gate.dirty");
  repo.commit("More");
  repo.git("update-ref", "-d", "refs/remotes/origin/main");
  expectExit(await repo.run(GATE), "push-gate.base");
  repo.git("switch", "-q", "--detach");
  expectExit(await repo.run(GATE), "push-gate.detached");
  repo.git("switch", "-q", "main");
  expectExit(await repo.run(GATE), "push-gate.main");
  expect(repo.trace("ran")).toEqual([]);
});

it("finds private text in every commit, however it is hidden, and never prints it", async () => {
  const repo = gatedRepo({}, { "old.txt": "hunter1 is public already\n", ".gitattributes": "*.dat -diff\n" });
  const remote = repo.withRemote();
  repo.commit("Add", { 'a "é".txt': "ok\n++ b/hunter2\n", "b c.dat": "\0hunter3", "hunter4.txt": "hunter4" });
  const removal = repo.commit("Remove\n\nAs hunter5 asked", {
    'a "é".txt': null,
    "old.txt": null,
    "é hunter7.test.ts": "",
  });
  repo.git("switch", "-qc", "side", "main");
  repo.commit("Side", { "side.txt": "one\n" });
  repo.git("switch", "-q", "feat/x");
  repo.git("merge", "-q", "--no-commit", "side");
  repo.commit("Merge", { "side.txt": "one\nhunter6\n" });
  repo.git("config", "diff.noprefix", "true");
  repo.git("config", "color.ui", "always");
  repo.writeNotes({ "private-patterns.txt": "\uFEFF# names\r\n\r\nhunter\\d \r\n" });

  const result = await repo.run(GATE);
  expectExit(result, "push-gate.failed");
  expect(result.stderr.split("\n").filter((line) => line.endsWith(" pattern 3"))).toEqual(
    [`${NAME}:0`, 'a "é".txt:2', "b c.dat:1", `${NAME}:1`, `commit:${removal}:3`, `${NAME}:0`, "side.txt:2"].map(
      (place) => `${place} pattern 3`,
    ),
  );
  expect(result.json.checks).toMatchObject({ failure: { step: "private-scan" }, stamp: null });
  expect(result.stdout + result.stderr).not.toContain("hunter");
  expect(remote()).toHaveLength(1);

  for (const pattern of ["hunter(", "^(((.*)*)*)*hunter$"]) {
    repo.writeNotes({ "private-patterns.txt": pattern });
    const refused = await repo.run(GATE);
    expectExit(refused, "push-gate.patterns");
    expect(refused.stdout + refused.stderr).not.toContain("hunter(");
    expect(refused.stdout + refused.stderr).not.toContain("hunter$");
  }
});

it("finds private text that a merge adds to a file that git takes for binary", async () => {
  const repo = gatedRepo({}, { ".gitattributes": "*.lock -diff\n", "a.lock": "" });
  repo.git("switch", "-q", "main");
  repo.commit("Published", { "a.lock": "hunter1 is public already\n" });
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  repo.git("switch", "-q", "feat/x");
  repo.commit("Work");
  repo.git("merge", "-q", "--no-commit", "main");
  repo.commit("Merge", { "a.lock": "hunter1 is public already\nhunter2\n", "b.bin": "\0hunter3" });
  repo.writeNotes({ "private-patterns.txt": "hunter" });

  const { stderr } = await repo.run(GATE);
  expect(stderr.match(/^.* pattern 1$/gm)).toEqual(["a.lock:2 pattern 1", "b.bin:1 pattern 1"]);
});

it("stops at an unsigned commit, a failed type check or test, and passes on git's own failure", async () => {
  const repo = gatedRepo({ typecheck: '[ -z "$BROKEN" ]' }, { ".agents/team.yaml": TEAM_FILE });
  const remote = repo.withRemote();
  const stepOf = async (env) => (await repo.run(GATE, env)).json.checks.failure;
  repo.commit("Unsigned", { "a.test.ts": "FAIL" });
  expect(await stepOf()).toEqual({ step: "signatures", files: [] });
  repo.commit(signedCommit("Signed"), {}, "--amend");
  expect(await stepOf()).toEqual({ step: "tests", files: ["a.test.ts"] });

  repo.commit(signedCommit("Fix"), { "a.test.ts": "" });
  const nowhere = await repo.run([...GATE, join(repo.out, "nowhere.git")]);
  expect([nowhere.code, nowhere.json.pushed, nowhere.json.checks.ok]).toEqual([128, false, true]);
  repo.git("push", "-q", "origin", "HEAD");
  repo.commit(signedCommit("Rewritten"), {}, "--amend");
  expectExit(await repo.run(GATE), "push-gate.push-failed");
  expect(await stepOf({ BROKEN: "1" })).toEqual({ step: "typecheck", files: [] });
  expect(repo.note(`gate/feat_x-${repo.git("rev-parse", "HEAD")}.ok`)).toBe("");
  expect(remote()).toContain(`feat/x ${repo.git("rev-parse", "HEAD@{1}")}`);
});

it.each([
  ["SIGINT", "typecheck", "push-gate.interrupted"],
  ["SIGTERM", "test", "push-gate.terminated"],
])("neither stamps nor pushes after %s during %s", async (signal, step, exit) => {
  const repo = gatedRepo({ [step]: `trap "exit 0" TERM; ${pause("pid")}` });
  const remote = repo.withRemote();
  const sha = repo.commit("Work", { "a.test.ts": "" });
  const gate = repo.launch(GATE);
  await until(() => repo.trace("pid").length > 0);
  expectExit(await gate.stop(signal), exit);
  expect([repo.notesIn("gate"), remote().length]).toEqual([[`feat_x-${sha}.log`], 1]);
});

it("works as a pre-push hook, in a linked worktree too, and checks once when it pushes itself", async () => {
  const repo = gatedRepo({ typecheck: 'echo "git dir: $GIT_DIR" >> "$OUT/checks"' });
  const remote = repo.withRemote();
  symlinkSync(resolve("local-gates/push-gate.sh"), join(repo.dir, ".git/hooks/pre-push"));
  const linked = join(repo.out, "linked");
  const options = { cwd: linked, env: cleanEnvironment(repo.env), extendEnv: false, reject: false };
  const push = (...args) => execa("git", ["push", "origin", ...args], options);

  repo.commit("Break", { "a.test.ts": "FAIL" });
  repo.git("worktree", "add", "-qb", "other", linked);
  expect(await push("HEAD")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("failed: the tests did not pass"),
  });
  const fixed = repo.commit("Fix", { "a.test.ts": "" });
  expect((await push("feat/x")).stderr).toContain("not the commit checked out here");
  repo.git("-C", linked, "merge", "-q", "feat/x");
  expect((await push("HEAD")).exitCode).toBe(0);
  expectExit(await repo.run(GATE), "push-gate.passed");
  expect(remote()).toEqual([`feat/x ${fixed}`, `main ${repo.start}`, `other ${fixed}`]);

  repo.git("tag", "v1", "main");
  expect((await push(":other", "v1")).exitCode).toBe(0);
  expect(repo.trace("checks")).toEqual(["git dir: ", "git dir: ", "git dir: "]);
});
