import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { describe, expect, it, onTestFinished } from "vitest";
import { runSelftest } from "../../core/local/selftest/run-selftest.js";
import { CLI, cleanEnvironment, expectExit, teamgate } from "../support/cli.js";
import { startFakeGitHub } from "../support/github/index.js";
import { APP_GRANTS, startApp, startWorkflows } from "../support/hosts.js";
import { connectAs, steppedTime } from "../support/selftest.js";

const ARGS = ["selftest", "--repo", "acme/web"];
const PLAYED = ["results", "rulesets", "signatures", "findings", "ledger-lock", "red-marker", "free-304"];
const MAY_FREEZE = { ...APP_GRANTS, permissions: { ...APP_GRANTS.permissions, administration: "write" } };
const NOBODY = { handle: async () => {}, stop: async () => {} };

async function scratchRepo(host, { files = { "README.md": "# Scratch\n" }, app = APP_GRANTS } = {}) {
  const github = await startFakeGitHub({ app });
  const repo = github.createRepo("acme/web", { files });
  github.outbox.take();
  const runner = host === "App" ? await startApp(github) : host === "Action" ? startWorkflows(github, repo) : NOBODY;
  onTestFinished(async () => {
    await runner.stop();
    await github.close();
    expect(github.violations).toEqual([]);
  });
  const env = (login = "maintainer") => ({ GITHUB_API_URL: github.url, GITHUB_TOKEN: github.userToken(login) });
  return {
    github,
    repo,
    env,
    /** In this process. `onStep` gets each line of progress, and `keep` filters the events. */
    play: ({ onStep = () => {}, keep, signal = new AbortController().signal } = {}) =>
      runSelftest(...connectAs(github, "maintainer"), { ...steppedTime(github, runner, keep), say: onStep }, signal),
    /** Delivers events for as long as a CLI runs. */
    async serve(running) {
      let isDone = false;
      const result = running.finally(() => (isDone = true));
      while (!isDone) await Promise.all([runner.handle(github.outbox.take()), sleep(10)]);
      return result;
    },
    expectClean() {
      expect(Object.fromEntries(repo.paths("main").map((path) => [path, repo.read("main", path)]))).toEqual(files);
      expect(repo.rulesets).toEqual([]);
      expect([...repo.pulls, ...repo.issues].filter(({ state }) => state === "open").map(({ title }) => title)).toEqual(
        [],
      );
      expect(repo.pulls.filter(({ branch }) => repo.tip(branch)).map(({ branch }) => branch)).toEqual([]);
    },
  };
}

const idsIn = ({ assumptions }, wanted) => assumptions.filter(({ state }) => state === wanted).map(({ id }) => id);
const failures = ({ assumptions }) =>
  Object.fromEntries(assumptions.filter(({ state }) => state === "failed").map(({ id, detail }) => [id, detail]));

describe("where everything works", { timeout: 120_000 }, () => {
  it("plays every gate through the App, and leaves the repository as it was", async () => {
    const world = await scratchRepo("App", { app: MAY_FREEZE });
    const result = await world.serve(teamgate([...ARGS, "--json"], { env: world.env() }));
    expectExit(result, "selftest.held");
    expect([result.json.host, idsIn(result.json, "held").sort()]).toEqual(["app", [...PLAYED, "freeze"].sort()]);
    expect(result.stderr.match(/Merge #\d+: refused/g)).toHaveLength(4);
    expect(result.stderr).toMatch(/refused. Required status check "teamgate\/admitted-r2-\w+" is expected.$/m);
    expect(world.repo.pulls.map(({ merged }) => merged)).toEqual(Array(7).fill(true));
    world.expectClean();
  });

  it("plays every gate through the Action, and puts the repository's own policy back", async () => {
    const files = {
      "README.md": "# Scratch\n",
      ".agents/team.yaml": "mine\n",
      ".github/workflows/teamgate.yml": "on: push\n",
    };
    const world = await scratchRepo("Action", { files });
    const result = await world.play();
    expect([result.host, failures(result), idsIn(result, "held")]).toEqual(["action", {}, PLAYED]);
    world.expectClean();
  });
});

describe("planted faults", { timeout: 120_000 }, () => {
  it("reports that nothing posts, in a block to paste, and tries no gate", async () => {
    const world = await scratchRepo("nobody");
    const result = await teamgate([...ARGS, "--step-seconds", "1"], { env: world.env() });
    expectExit(result, "selftest.failed");
    expect(result.stdout).toMatch(/^```text\n.*\n1 held, 1 failed, \d+ not tried\n[\s\S]*```\n$/);
    expect(result.stdout).toMatch(
      /failed +[\d.]+ s +results: .*\n +gave up after 1 s: teamgate\/signatures should pass #1/,
    );
    expect(result.stdout).toMatch(/not tried +signatures: .*\n +an earlier step failed/);
    world.expectClean();
  });

  it("reports each merge and deletion that GitHub should have refused", async () => {
    const world = await scratchRepo("App");
    const result = await world.play({ onStep: () => world.repo.rulesets.map((one) => (one.enforcement = "evaluate")) });
    const merged = expect.stringMatching(/GitHub merged #\d, which it should have refused/);
    expect(failures(result)).toEqual({
      ...{ signatures: merged, findings: merged, "red-marker": merged },
      "ledger-lock": "GitHub let this token delete the branch; it was put back",
    });
    expect(world.repo.tip("teamgate/ledger")).toBeTruthy();
    world.expectClean();
  });

  it("reports events that never arrive, and goes on with the other gates", async () => {
    const world = await scratchRepo("App");
    const result = await world.play({ keep: ({ name }) => name !== "status" });
    expect(failures(result)).toEqual({
      "red-marker": expect.stringMatching(/red-marker should refuse #\d, and says: No red/),
    });
    world.expectClean();
  });

  it("reports a freeze ruleset that the App cannot activate", async () => {
    const world = await scratchRepo("App", { app: MAY_FREEZE });
    world.github.faults.fail(/PUT .*\/rulesets/, { status: 403, times: Infinity });
    expect(failures(await world.play())).toEqual({ freeze: expect.stringContaining("the App did not activate") });
    world.expectClean();
  });

  it("reports a merge that GitHub should have allowed, and what the clean-up could not undo", async () => {
    const world = await scratchRepo("App");
    world.github.faults.fail("/merge", { status: 405, times: Infinity });
    world.github.faults.fail(/DELETE .*\/git\/refs/, { status: 403 });
    const result = await world.play();
    expect(failures(result)).toEqual({ rulesets: expect.stringContaining("GitHub should merge #1") });
    expect(result.left_over).toEqual([expect.stringMatching(/^delete the branch teamgate-selftest\/.*403/)]);
    expect(world.repo.rulesets).toEqual([]);
  });
});

describe("stopping", { timeout: 120_000 }, () => {
  it("clears its marker when it is stopped while main is red", async () => {
    const world = await scratchRepo("App");
    const stop = new AbortController();
    const result = await world.play({
      signal: stop.signal,
      onStep: (line) => /repair is opened/.test(line) && stop.abort(),
    });
    expect(result.assumptions.find(({ id }) => id === "red-marker")).toMatchObject({
      state: "not-tried",
      detail: "the run was stopped",
    });
    expect(world.repo.issues).toHaveLength(1);
    world.expectClean();
  });

  it.each([
    ["SIGINT", "interrupted"],
    ["SIGTERM", "terminated"],
  ])("cleans up after %s", async (signal, exit) => {
    const world = await scratchRepo("nobody");
    const waiting = world.github.faults.hold("/check-runs");
    const running = execa(process.execPath, [CLI, ...ARGS], {
      env: cleanEnvironment(world.env()),
      extendEnv: false,
      reject: false,
    });
    await waiting.reached;
    running.kill(signal);
    waiting.release();
    const { exitCode: code, stdout, stderr } = await running;
    expectExit({ code, stdout, stderr }, `selftest.${exit}`);
    expect(world.repo.pulls).toHaveLength(1);
    world.expectClean();
  });
});

describe("what it refuses, without writing", () => {
  it.each([
    [
      "another file",
      (repo) => repo.commit("main", { message: "Add", files: { "docs/README.md": "x\n" } }),
      "docs/README.md",
    ],
    ["another branch", (repo) => repo.openPull({ head: "work", commits: [{ message: "Add" }] }), "the branch work"],
    ["the rulesets of protect", (repo) => repo.addRuleset({ name: "Teamgate gates" }), "Teamgate gates"],
    ["an open issue", (repo) => repo.openIssue({ title: "The app crashes" }), "#1"],
    ["a fork's pull request", (repo) => repo.openPull({ head: "link", fork: "stranger" }), "#1"],
  ])("a repository with %s", async (_, change, named) => {
    const world = await scratchRepo("nobody");
    change(world.repo);
    const result = await teamgate([...ARGS, "--json"], { env: world.env() });
    expectExit(result, "selftest.not-scratch");
    expect(result.json.error.message).toContain(named);
    expect(world.github.calls.writes).toBe(0);
  });

  it("an organization's .github repository, whose policy others may extend", async () => {
    const { github, env } = await scratchRepo("nobody");
    github.createRepo("acme/.github", { files: { ".github/teamgate.yml": "policies: { review-count: 1 }\n" } });
    const result = await teamgate(["selftest", "--repo", "acme/.github", "--step-seconds", "1", "--json"], {
      env: env(),
    });
    expectExit(result, "selftest.not-scratch");
    expect(github.calls.writes).toBe(0);
  });

  it("a token that is missing or not an admin's, an unknown repository, and no --repo", async () => {
    const { github, env } = await scratchRepo("nobody");
    expectExit(await teamgate([...ARGS, "--json"], { env: env("agents") }), "selftest.denied");
    expectExit(await teamgate([...ARGS, "--json"]), "selftest.token");
    expectExit(await teamgate(["selftest", "--repo", "acme/other", "--json"], { env: env() }), "selftest.github");
    expectExit(await teamgate(["selftest", "--json"], { env: env() }), "selftest.invocation");
    expect(github.calls.writes).toBe(0);
  });
});
