import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";

const TEAM = ".agents/team.yaml";
const SETTINGS = ".github/teamgate.yml";
const run = (repo, line, options) => teamgate(line.split(" "), { cwd: repo.dir, ...options });

function project(files = {}) {
  const repo = gitRepo({ [TEAM]: TEAM_FILE, "body.md": signedText("Text"), ...files });
  repo.commit(signedCommit("Start"));
  return repo;
}

it("reports a range in TeamCLI's document", async () => {
  const repo = project({ [TEAM]: `${TEAM_FILE}coordinator: lead\n` });
  const since = repo.commit("Old and unsigned");
  const good = repo.commit(signedCommit("Good"));
  repo.commit("By hand", {}, "--author=M <maintainer@example.com>");
  const leak = repo.commit("Leak\n\nSECRET-1", {}, "--author=M <maintainer@example.com>");
  const result = await run(repo, "commits check HEAD~4..HEAD --since HEAD~3 --point ci --json");

  expectExit(result, "commits.refused");
  expect(Object.keys(result.json).join(" ")).toBe(
    "schema format ref since commits skipped pull_request differences notes summary notice",
  );
  expect(result.stdout).toBe(`${JSON.stringify(result.json, null, 2)}\n`);
  expect(result.json).toMatchObject({
    ...{ ref: "HEAD~4..HEAD", since, skipped: 1, pull_request: null, notice: null },
    commits: [
      { status: "refused", exempt: "human", findings: [{ kind: "forbidden", line: 3, text: "SECRET-1" }] },
      { status: "exempt", exempt: "human", findings: [] },
      { hash: good, subject: "Good", status: "ok", exempt: null },
    ],
    differences: [{ what: expect.stringContaining(`commit ${leak.slice(0, 10)} "Leak", line 3: `), who: "any seat" }],
    notes: [expect.stringContaining("line 12: `coordinator:`")],
    summary: { commits: 3, refused: 1, exempt: 2, skipped: 1, ok: false },
  });
});

it("shows people the line, the repair and the signatures, with no terminal escapes", async () => {
  const repo = project();
  repo.commit("Fix \u001b[2J\n\nAgent: GPT 5 · implementer");
  const result = await run(repo, "commits check HEAD");
  expectExit(result, "commits.refused");
  expect(result.stdout).toMatch(
    /line 3: .*\n {2}> Agent: GPT 5 · implementer\n {2}repair: .*model: GPT, version: "5", vendor: openai }\n/,
  );
  expect(result.stdout).toMatch(/\n1 commit checked: 1 refused, 0 exempt\n$/);
  expect(result.stdout).not.toContain("\u001b");
});

it("refuses a body exactly as TeamCLI does", async () => {
  const repo = project({ "body.md": "" });
  const result = await run(repo, "pr check body.md --json");
  expectExit(result, "pr.refused");
  expect(result.json).toEqual({
    schema: { name: "team.pr", version: 1 },
    format: 1,
    differences: [
      {
        what: 'pull request body: no signature: expected "**Agent:** {display} · {role}" in the last line',
        repair: "end the pull request body with a seat's signature (its author can edit it on the pull request)",
        who: "any seat",
      },
    ],
    notes: [],
    summary: { differences: 1, owner_differences: 0 },
    notice: null,
  });
});

it("checks a body from standard input outside any repository", async () => {
  const folder = repoAt(tempDir());
  folder.write({ "team.yaml": TEAM_FILE });
  const input = `\ufeff${signedText("").trim()}\r\n\r\nGenerated with Claude Code\r\n`;
  expectExit(await run(folder, "pr check - --file team.yaml", { input }), "pr.passed");
});

it("answers to the older name, with a range, a body or both", async () => {
  const repo = project();
  const both = await run(repo, `check HEAD --pr - --file ${TEAM} --json`, { input: "Unsigned" });
  expectExit(both, "commits.refused");
  expect(both.json).toMatchObject({
    pull_request: [{ kind: "signature-missing" }],
    summary: { refused: 0, ok: false },
  });
  expect(both.json.notice).toContain("commits check");
  const body = await run(repo, "check --pr body.md --json");
  expectExit(body, "pr.passed");
  expect(body.json).toMatchObject({ schema: { name: "team.pr" }, notice: both.json.notice });
});

it("offers --point in its help, where TeamCLI's push gate looks for it", async () => {
  expect((await teamgate(["commits", "check", "--help"])).stdout).toContain("--point");
});

it("checks patterns only with settings alone, and says so", async () => {
  const repo = gitRepo({ [SETTINGS]: "" });
  repo.commit("Unsigned");
  const result = await run(repo, "commits check HEAD");
  expectExit(result, "commits.passed");
  expect(result.stdout).toContain("only forbidden patterns");
});

it("reads the main checkout's team file and seat ledger from a linked worktree", async () => {
  const [repo, home, linked] = [gitRepo(), repoAt(tempDir()), repoAt(tempDir())];
  repo.commit("Fix\n\nAgent: Old 1 · lead");
  repo.write({ [TEAM]: TEAM_FILE });
  repo.git("worktree", "add", "-q", "--detach", linked.dir);
  const ledger = `.config/team/renamed-${createHash("sha256").update(repo.dir).digest("hex").slice(0, 12)}/ledger.json`;
  const env = { HOME: home.dir };
  home.write({
    [ledger]: '[{ "display": "Old 1", "role": "lead", "model": "Old", "version": "1" }]',
    ".config/team/other-0123456789ab/ledger.json": "broken",
  });
  expectExit(await run(linked, "commits check HEAD", { env }), "commits.passed");
  home.write({ [ledger]: "[{}]" });
  expectExit(await run(repo, "commits check missing --json", { env }), "commits.ledger");
  home.write({ [ledger]: "[" });
  expectExit(await run(repo, "pr check missing.md --json", { env }), "pr.ledger");
  expectExit(await run(repo, "hook run missing --json", { env }), "hook.ledger");
});

describe("exits 2, for the first fault in TeamCLI's order", () => {
  const pattern = (source) => ({ [TEAM]: TEAM_FILE.replace("SECRET-\\d+", source) });
  it.each([
    ["commits.invocation", "commits check HEAD --point later", { [TEAM]: "[" }],
    ["commits.invocation", "check"],
    ["commits.file", "commits check missing --file missing.yaml"],
    ["commits.file-invalid", "commits check missing", { [TEAM]: "[" }],
    ["commits.threw", "commits check missing", pattern("(")],
    ["pr.body", "check missing --pr missing.md"],
    ["commits.no-commit", "commits check missing --since missing"],
    ["commits.range", "commits check missing..also"],
    ["commits.empty-range", "commits check HEAD..HEAD --since --bad"],
    ["commits.not-a-ref", "commits check HEAD --since --bad"],
    ["commits.since-missing", "commits check HEAD --since missing"],
    ["pr.invocation", "pr check"],
    ["pr.file-invalid", "pr check missing.md", pattern("(")],
    ["pr.file-invalid", "pr check body.md", { ...pattern("(a+)+$"), "body.md": `${"a".repeat(60)}!` }],
    ["pr.body", "pr check body.md", { "body.md": Buffer.from(signedText("Text"), "utf16le") }],
  ])("%s: %s", async (id, line, files) => expectExit(await run(project(files), `${line} --json`), id));

  it("when git cannot be started", async () => {
    expectExit(await run(project(), "pr check body.md --json", { env: { PATH: "/nonexistent" } }), "pr.threw");
  });

  it("when since is on another branch", async () => {
    const repo = project();
    repo.commit("Later");
    expectExit(await run(repo, "commits check HEAD~1 --since HEAD --json"), "commits.since-unreachable");
  });

  it("with no rules, and then outside a repository", async () => {
    const repo = gitRepo({ "team.yaml": TEAM_FILE });
    expectExit(await run(repo, "check --pr missing.md --json"), "pr.file");
    rmSync(join(repo.dir, ".git"), { recursive: true });
    expectExit(await run(repo, "pr check missing.md --json"), "pr.not-a-repo");
    expectExit(await run(repo, "commits check HEAD --file team.yaml --json"), "commits.outside");
    const plain = await run(repo, "commits check HEAD");
    expectExit(plain, "commits.not-a-repo");
    expect([plain.stdout, plain.stderr]).toEqual(["", expect.stringContaining("not inside a git repository")]);
  });
});
