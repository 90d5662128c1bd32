import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { cleanEnvironment, expectReport } from "../support/cli.js";
import { tempDir } from "../support/git-repo.js";
import { runStep, stepEnvironment, stepResults } from "../support/hosts.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, SIGNATURES } from "../support/world.js";

const signed = { body: signedText("A change."), commits: [{ message: signedCommit("Work") }] };
const last = (world, name) => world.github.outbox.take().findLast((event) => event.name === name);

it("runs from the bundle alone, by action.yml's own scripts, with no checkout and no packages", async () => {
  const world = await openWorld("Action");
  const pr = world.repo.openPull({ head: "x", body: signedText("A change."), commits: [{ message: "Unsigned" }] });
  const [actionPath, workspace] = [tempDir(), tempDir()];
  for (const path of ["dist/action", "package.json"]) cpSync(path, join(actionPath, path), { recursive: true });
  const env = {
    ...stepEnvironment(world.github, world.repo, last(world, "pull_request"), {}, tempDir()),
    GITHUB_ACTION_PATH: actionPath,
  };
  const script = parse(readFileSync("action.yml", "utf8"))
    .runs.steps.map(({ run }) => run)
    .join("\n");

  const { exitCode, stdout } = await execa("bash", ["-ec", script], {
    cwd: workspace,
    env: cleanEnvironment(env),
    extendEnv: false,
    reject: false,
  });
  const { verdict, report, summary } = stepResults(env);
  expect([exitCode, verdict]).toEqual([1, "refused"]);
  expectReport("verdicts", report);
  expect(report.gates.map((gate) => gate.verdict)).toEqual(["refused", "passed", "passed"]);
  expect(stdout).toContain("::error title=teamgate/signatures%3A refused::1 commit does not say which agent wrote it");
  expect(summary).toContain("teamgate sign --as claude");
  expect(pr.result(SIGNATURES)).toMatchObject({
    kind: "status",
    state: "failure",
    url: expect.stringContaining("/actions/runs/1"),
  });
});

it("fails the step when refused or undecided, and not when waiting or told not to", async () => {
  const outcome = async (options, spec, inputs) => {
    const world = await openWorld("Action", options);
    world.repo.openPull({ head: "x", ...spec });
    const { code, verdict } = await runStep(world.github, world.repo, last(world, "pull_request"), inputs);
    return `${code} ${verdict}`;
  };
  expect(await outcome({}, signed)).toBe("0 passed");
  expect(await outcome({ settings: "policies: { review-count: 1 }" }, signed)).toBe("0 waiting");
  expect(await outcome({ settings: "nonsense: 1" }, signed)).toBe("1 undecided");
  expect(await outcome({}, {}, { fail: "False" })).toBe("0 refused");
  expect(await outcome({ team: null }, {})).toBe("0 none");
  expect(await outcome({}, signed, { publish: "maybe" })).toBe("1 undecided");
  expect(await outcome({}, signed, { token: "ghs_revoked", fail: "false" })).toBe("1 undecided");
});

it("gives the right exit status with a fork's read-only token, and fails where a write token was due", async () => {
  const world = await openWorld("Action");
  const pr = world.repo.openPull({ head: "x", fork: "outsider" });
  expect(await runStep(world.github, world.repo, last(world, "pull_request"))).toMatchObject({
    code: 0,
    verdict: "passed",
  });
  pr.edit({ body: "SECRET-1" });
  expect(await runStep(world.github, world.repo, last(world, "pull_request"))).toMatchObject({
    code: 1,
    verdict: "refused",
  });
  expect(pr.result(SIGNATURES)).toBeUndefined();

  world.repo.openPull({ head: "own", ...signed });
  const token = world.repo.workflowToken({ readOnly: true });
  expect(await runStep(world.github, world.repo, last(world, "pull_request"), { token })).toMatchObject({
    code: 1,
    log: expect.stringContaining("403"),
  });
});

it("writes nothing with publish off", async () => {
  const world = await openWorld("Action");
  const pr = world.repo.openPull({ head: "x", ...signed });
  pr.comment("maintainer", "/teamgate finding Not recorded yet, and still counts");
  const { verdict } = await runStep(world.github, world.repo, last(world, "pull_request"), { publish: "false" });
  expect([verdict, world.github.calls.writes]).toEqual(["refused", 0]);
});

it("checks the pushed range on a push, and posts no status for it", async () => {
  const world = await openWorld("Action");
  const { repo, github } = world;
  const pushed = async () => (await runStep(github, repo, last(world, "push"))).report.gates[0].headline;

  repo.commit("main", [{ message: signedCommit("One") }, { message: "Two" }]);
  expect(await pushed()).toContain("1 of 2 commits does not say");
  repo.commit("new", { from: "main", message: signedCommit("A new branch") });
  expect(await pushed()).toBe("Passed: 1 commit");

  const pr = repo.openPull({ head: "new" });
  repo.commit("main", { message: "Unsigned, and judged on main" });
  pr.updateBranch();
  expect(await pushed()).toBe("Passed: 1 commit");
  pr.amend({ message: "Merge with SECRET-1" });
  expect(await pushed()).toContain("Forbidden text is in 1 commit");
  expect(pr.result(SIGNATURES)).toBeUndefined();
});
