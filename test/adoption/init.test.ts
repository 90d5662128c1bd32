import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { showsAgent } from "../../core/local/init/rules/agent-traces.js";
import { proposedSeats } from "../../core/local/init/rules/proposed-seats.js";
import { suitesAmong } from "../../core/local/init/rules/suites.js";
import { readWorkflow } from "../../core/local/init/rules/workflows.js";
import { usablePolicy } from "../../core/policy/load-policy.js";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, tempDir } from "../support/git-repo.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";

const [TEAM, SETTINGS, WORKFLOW] = [".github/team.yaml", ".github/teamgate.yml", ".github/workflows/teamgate.yml"];
const BY_CLAUDE = "Co-Authored-By: Claude Opus 4.6 (1M context) <noreply@anthropic.com>";
const ON_A_TERMINAL = { NODE_OPTIONS: "--import data:text/javascript,process.stdin.isTTY=process.stderr.isTTY=true" };

const read = ({ dir }, path) => readFileSync(join(dir, path), "utf8");
const init = ({ dir }, flags = [], options = {}) => teamgate(["init", ...flags], { cwd: dir, ...options });

function withHistory() {
  const repo = gitRepo({ ".github/workflows/ci.yml": "\uFEFFname: C++ tests\r\non: [push, pull_request]\r\n" });
  const by = (address, message) => repo.commit(message, {}, `--author=Someone <${address}>`);
  by("Maintainer@example.com", "Start");
  by("49699333+dependabot[bot]@users.noreply.github.com", "Bump yaml");
  by("cursoragent@cursor.com", "Add a filter\n\nCo-authored-by: Pair <pair@example.com>");
  by("pair@example.com", "Fix a typo");
  by("agents@example.com", `Add \u001b[2J search\n\nhttps://claude.ai/code/session_private\n\n${BY_CLAUDE}`);
  by("agents@example.com", signedCommit("Add paging", "codex"));
  by("agents@example.com", signedCommit("Add sorting", "codex"));
  return repo;
}

/** Agents that nobody told about Teamgate. */
function withMarks(files = {}) {
  const repo = gitRepo(files);
  const by = (address, message) => repo.commit(message, {}, `--author=Someone <${address}>`);
  by("maintainer@example.com", "Start");
  by("cursoragent@cursor.com", "Add a filter");
  by("7+Maintainer@users.noreply.github.com", `Add search (#2)\n\n  ${BY_CLAUDE}\n\n* Fix it\n\n${BY_CLAUDE}`);
  by("maintainer@example.com", "Add paging\n\nCo-authored-by: GPT-5 <codex@openai.com>");
  return repo;
}

it("does not say that it found no test workflow, when the existing settings name none", async () => {
  const repo = gitRepo({ [SETTINGS]: "notify: [alice]\n", ".github/workflows/ci.yml": "name: CI\non: push\n" });
  expect((await init(repo)).stdout).toContain("Suites: none named.");
});

describe("teamgate init, where agents do not sign", () => {
  it("goes by their marks, asks nothing and refuses nothing", async () => {
    const repo = withMarks();
    repo.commit(signedCommit("A stray signature", "gemini"));
    expectExit(await init(repo, ["--dry-run"], { env: ON_A_TERMINAL, input: "" }), "init.done");
    const { json } = await init(repo, ["--json"]);
    expect(json).toMatchObject({ attribution: "any", observed: [], checked: 5, refused: [] });
    expect(json.agents).toEqual(["Codex", "Claude", "Cursor"].map((name) => ({ name, commits: 1 })));
    expect(parse(read(repo, SETTINGS))).toMatchObject({ attribution: "any" });
    expect(parse(read(repo, TEAM)).seats).toContainEqual(expect.objectContaining({ display: "GPT-5", cli: "codex" }));
    expect(read(repo, TEAM)).not.toContain("example.com");
  });

  it("advises shared, with the accounts that it saw agents use", async () => {
    const repo = withMarks();
    expect((await init(repo)).stdout).toMatch(/list it under shared .* Agents have committed as maintainer\./);
    expect(read(repo, SETTINGS)).toContain("# shared: [maintainer]");
  });

  it("says how to stop an agent's links, quotes none, and forbids no more of them", async () => {
    const repo = withMarks();
    for (const link of ["claude.ai/code/session_1", "ampcode.com/threads/T-1", "app.devin.ai/sessions/1"])
      repo.commit(`Work\n\nhttps://${link}`);
    const { json } = await init(repo, ["--json"]);
    expect(json.notes.filter((note) => note.includes("linked to"))).toEqual([
      expect.stringMatching(/^Claude .* 1 commit, which the gate refuses.*"sessionUrl": false/),
      expect.stringMatching(/^Devin .* would refuse\. No setting is known/),
      expect.stringMatching(/^Amp .* would refuse.*ampThread\.enabled/),
    ]);
    expect(json.notes.join()).not.toContain("https://");
    expect(json.refused).toHaveLength(1);
    expect(parse(read(repo, SETTINGS)).forbid).toBeUndefined();
  });

  it("observes every gate with --observe", async () => {
    const repo = withMarks();
    expect((await init(repo, ["--observe"])).stdout).toContain("take it out of policies.observe");
    expect(parse(read(repo, SETTINGS)).policies.observe).toEqual(["signatures", "review", "red-marker"]);
  });

  it("gives the lines to add to settings that exist", async () => {
    const { stdout } = await init(withMarks({ [SETTINGS]: "suites: [CI]\n" }), ["--observe"]);
    expect(stdout).toContain("Add this line under policies there: observe: [signatures, review, red-marker]");
    expect(stdout).toContain("teamgate.yml: attribution: any");
    expect(stdout).toContain("Next:\n  - Add the observe line above");
    expect(stdout).not.toContain("Nobody is blocked");
  });

  it("does not say that nobody is blocked where only some gates are observed", async () => {
    const { stdout } = await init(withMarks({ [SETTINGS]: "policies: { observe: [review] }\n" }), []);
    expect(stdout).toContain("Read what the gates say on your open pull requests.\n");
  });

  it("writes settings alone with --no-team, under which unsigned work passes", async () => {
    const repo = withMarks();
    expect((await init(repo, ["--no-team"])).stdout).toContain("with no team file, red markers");
    expect(repo.git("status", "--short", "-uall")).toBe(`?? ${SETTINGS}`);
    expect((await teamgate(["commits", "check", "HEAD"], { cwd: repo.dir })).code).toBe(0);
  });

  it("writes no team file over the one that team names", async () => {
    const repo = withMarks({ [SETTINGS]: "team: acme/.github\n" });
    expect((await init(repo)).stdout).toContain("the team file is that of acme/.github");
    expect(repo.git("status", "--short")).toBe("");
  });
});

describe("teamgate init, where agents sign", () => {
  it("proposes files under which the history passes and new unsigned work does not", async () => {
    const repo = withHistory();
    const since = repo.git("rev-parse", "HEAD");
    const dry = await init(repo, ["--dry-run", "--workflow"]);
    expect(dry.stdout).toContain("These rules would have refused 3 of the last 7 commits.");
    expect(dry.stdout).toContain("your own address, agents@example.com, is not under humans");
    expect(dry.stdout).not.toContain("\u001b");
    expect(repo.git("status", "--short")).toBe("");

    const done = await init(repo, ["--workflow", "--json"]);
    expectExit(done, "init.done");
    expect(done.json.team.left_out).toContainEqual({ address: "agents@example.com", agent_commits: 3 });
    const team = parse(read(repo, TEAM));
    expect(team.identity).toEqual({ since, humans: ["maintainer@example.com"] });
    expect(team.seats).toMatchObject([
      { model: "GPT", version: "6", vendor: "openai" },
      { model: "Claude Opus", version: "4.6", vendor: "anthropic" },
      { display: "Cursor", vendor: "cursor" },
    ]);
    expect(read(repo, TEAM)).toMatch(/^# yaml-language-server: \$schema=\S+team\.schema\.json\n[\s\S]*# - pair@/);
    const settings = {
      attribution: "signature",
      suites: ["C++ tests"],
      policies: { closures: "lasting", "red-clears": "on-green" },
      gates: { selection: "complete" },
    };
    expect(parse(read(repo, SETTINGS))).toMatchObject(settings);
    expect(parse(read(repo, WORKFLOW)).on.workflow_run.workflows).toEqual(["C\\+\\+ tests", "Teamgate relay"]);

    repo.commit("Adopt Teamgate\n\nAgent: Cursor · implementer");
    const unsigned = repo.commit("Not signed");
    const checked = await teamgate(["commits", "check", "HEAD~8..HEAD"], { cwd: repo.dir });
    expect(checked.stdout).toContain(`commit ${unsigned.slice(0, 10)}`);
    expect(checked.stdout).toContain("2 commits checked: 1 refused");
  });

  it("puts scheduled and coverage workflows under watch, and recommends recovering without an owner", async () => {
    const repo = withMarks({
      ".github/workflows/cov.yml": "name: Coverage\non: push\n",
      ".github/workflows/night.yml": "name: Nightly\non: { schedule: [{ cron: 0 3 * * * }] }\n",
    });
    await init(repo, ["--workflow"]);
    const watch = ["Coverage", "Nightly"];
    expect(parse(read(repo, SETTINGS))).toMatchObject({
      watch,
      policies: { "red-retries": 1, "red-admits": "reverts" },
    });
    expect(parse(read(repo, WORKFLOW)).on.workflow_run.workflows).toEqual(expect.arrayContaining(watch));
  });

  it("lists an address on agents' commits only when told to, and writes nothing when a question is cut off", async () => {
    const repo = withHistory();
    expectExit(await init(repo, [], { env: ON_A_TERMINAL, input: "y\n" }), "init.stopped");
    expect(repo.git("status", "--short")).toBe("");

    const asked = await init(repo, ["--human", "New@example.com"], { env: ON_A_TERMINAL, input: "\n Yes\r\n" });
    expect(asked.stderr).toMatch(/^agents@example.com is on 3 commits.*pair@example.com is on 1 commit /);
    const humans = ["maintainer", "new", "pair"].map((name) => `${name}@example.com`);
    expect(parse(read(repo, TEAM)).identity.humans).toEqual(humans);
  });

  it("overwrites nothing, and does not shadow a team file kept elsewhere", async () => {
    const repo = gitRepo({ ".github/policy.yaml": "other: tool\n", ".agents/team.yaml": TEAM_FILE });
    repo.commit("Start", { [SETTINGS]: "# Mine\n", [WORKFLOW]: "not: [a workflow" });
    const { json } = await init(repo, ["--workflow", "--json"]);
    expect(json).toMatchObject({ team: null, notes: expect.arrayContaining([expect.stringContaining(WORKFLOW)]) });
    expect(repo.git("status", "--short")).toBe(
      "?? .github/workflows/teamgate-relay.yml\n?? .github/workflows/teamgate-schedule.yml",
    );
  });

  it("adds the schedule's file, at the same version, only once an older workflow has given up its own", async () => {
    const older = readFileSync("test/fixtures/workflows/first-release.yml", "utf8").replace("@v0", "@v0.1.0");
    const schedule = ".github/workflows/teamgate-schedule.yml";
    const repo = gitRepo({ [WORKFLOW]: older });
    repo.commit("Start");
    await init(repo, ["--workflow"]);
    expect(repo.git("status", "--short", "-uall")).not.toContain(schedule);
    repo.commit("Move the schedule", { [WORKFLOW]: older.replace(/ {2}schedule:\n.*\n/, "") });
    await init(repo, ["--workflow"]);
    expect(read(repo, schedule)).toContain("uses: acme/teamgate@v0.1.0\n");
  });

  it.each([
    ["suites: [CI]", true],
    ["policies: { done: { change: [CI] } }", false],
    ["extends: acme/.github", false],
  ])("with the settings %s, has the workflow skip passes on pull requests: %s", async (settings, skips) => {
    const repo = gitRepo({ [SETTINGS]: settings });
    repo.commit("Start");
    await init(repo, ["--workflow"]);
    expect(parse(read(repo, WORKFLOW)).jobs.teamgate.if.includes("'success'")).toBe(skips);
  });

  it("starts the rules where a topic branch left main, and works before the first commit", async () => {
    const [repo, empty] = [gitRepo(), gitRepo()];
    const since = repo.commit(`Start\n\n${BY_CLAUDE}`);
    repo.git("switch", "-qc", "topic");
    repo.commit("May be squashed away");
    const [onTopic, first] = await Promise.all([init(repo, ["--json"]), init(empty, ["--json"])]);
    expect(onTopic.json.team).toMatchObject({ since, humans: [] });
    expect(onTopic.json.notes).toContainEqual(expect.stringContaining("this branch's 1 commit"));
    expect(first.json).toMatchObject({ team: { since: null, seats: [] }, checked: 0 });
  });

  it("says why it cannot run", async () => {
    const [deep, shallow] = [gitRepo(), tempDir()];
    for (const message of ["One", "Two"]) deep.commit(message);
    deep.git("clone", "-q", "--depth=1", `file://${deep.dir}`, shallow);
    const cases = {
      "not-a-repo": [{ dir: tempDir() }],
      range: [{ dir: shallow }],
      file: [gitRepo({ ".github": "a file" })],
      "file-invalid": [gitRepo({ [SETTINGS]: "suits: [CI]" })],
      invocation: [deep, "--human", "nobody"],
    };
    for (const [id, [repo, ...flags]] of Object.entries(cases))
      expectExit(await init(repo, [...flags, "--json"]), `init.${id}`);
  });
});

it.each([
  ["name: CI\non: push", true],
  ["name: CI\non:\n  push:\n  pull_request:\n", true],
  ["name: Build\non: [push, pull_request]", true],
  ["name: Main\non: { push: { branches: ['ma*'] } }\njobs: { build: {}, unit_tests: {} }", true],
  ["name: Lint and test\non: push", true],
  ["name: CI/CD\non: { push: { paths-ignore: [docs/**] } }", true],
  ["on: push\njobs: { all: { steps: [{ run: cargo test --all }] } }", true],
  ["name: API tests\non: { push: { paths: [api/**] }, pull_request: {} }", true],
  ["name: Nix build\non: { push: { paths: [flake.nix] }, pull_request: {} }", false],
  ["name: Run linters\non: [push, pull_request]\njobs: { type-checks: {} }", false],
  ["name: Format check\non: [push, pull_request]", false],
  ["name: CodeQL checks\non: [push, pull_request]", false],
  ["name: Test coverage\non: [push, pull_request]\njobs: { test: {} }", false],
  ["name: Nightly build and test\non: [push, schedule]", false],
  ["name: Token cost\non: [push, pull_request]\njobs: { measure: {} }", false],
  ["name: After merge\non: push\njobs: { build-publish: { steps: [{ run: npm test }] } }", false],
  ["name: Sync\non: push\njobs: { mirror: {} }", false],
  ["name: Deploy docs\non: [push, pull_request]\njobs: { check-links: {} }", false],
  ["name: CI\non: pull_request", false],
  ["name: CI\non: { push: { tags: ['v*'] } }", false],
  ["name: CI\non: { push: { branches: ['**', '!main'] } }", false],
  ["name: CI\non: { push: { branches-ignore: [main] } }", false],
  ["name: Checks\non: push\njobs: { gate: { steps: [{ uses: acme/teamgate@v0 }] } }", false],
])("takes %j for a suite of main: %s", (text, isSuite) => {
  expect(suitesAmong([readWorkflow("w.yml", text)], "main")).toHaveLength(Number(isSuite));
});

it.each([
  ["Agent: Nobody 1 · tester", true],
  ["🤖 Generated with [Claude Code](https://claude.com/claude-code)", true],
  ["Amp-Thread-ID: https://ampcode.com/threads/T-1", true],
  ["Agent-Signature: claude-opus-4-8-high", true],
  ["Co-authored-by: Gemini CLI <gemini@example.com>", true],
  ["Assisted-by: Claude:claude-opus-4", true],
  ["Co-authored-by: Claude <claude@example.com>", false],
  ["Call the Gemini API", false],
])("sees an agent in %j: %s", (line, shows) => {
  expect(showsAgent(`Work\r\n\r\n${line}\r\n`, usablePolicy({ kind: "absent" }))).toBe(shows);
});

it("proposes one seat for each model and role, and none for a quoted template", () => {
  const lines = [
    "Agent: Claude Opus 4.6 · lead",
    "Agent: Claude Opus 4.6 · lead\r",
    BY_CLAUDE,
    "Agent: {display} · {role}",
    "Agent: GPT-6 Sol · reviewer",
    "Co-authored-by: Codex <codex@openai.com>",
  ];
  expect(proposedSeats(lines.map((line) => ({ message: `Work\n\n${line}\n`, authorEmail: "" })))).toMatchObject([
    { name: "claude-opus-4.6-lead", leads: true },
    { display: "GPT-6 Sol", role: "reviewer", vendor: "openai" },
  ]);
});
