import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { CLI, cleanEnvironment, expectExit, teamgate } from "../support/cli.js";
import { repoAt, tempDir } from "../support/git-repo.js";
import { gatedRepo } from "../support/local-checks.js";
import { ROUND_GATES, roundIn } from "../support/round.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";
import { openWorld, REVIEW } from "../support/world.js";

const TEAM = { ".github/team.yaml": TEAM_FILE };
const kinds = (items) => items.map(({ kind }) => kind);

describe("teamgate todo, in a checkout", () => {
  it("lists unsigned commits, then the failed gate with its output, until each is put right", async () => {
    const repo = gatedRepo({ typecheck: "! grep -r TS2322 src" }, TEAM);
    repo.commit("Add paging", { "src/a.ts": "// TS2322 wrong type\n" });
    await repo.run(["light-check"]);
    const before = await repo.run(["todo", "--as", "claude", "--json"]);
    expectExit(before, "todo.pending");
    expect(before.json.yours).toMatchObject([
      { kind: "commits", commands: ["teamgate sign --as claude"] },
      { kind: "failed-gate", details: ["src/a.ts:// TS2322 wrong type"], commands: ["teamgate light-check"] },
    ]);

    await repo.run(["sign", "--as", "claude"]);
    repo.commit(signedCommit("Mend it"), { "src/a.ts": "\n" });
    await repo.run(["light-check"]);
    const after = await repo.run(["todo"], { GH_TOKEN: "unused" });
    expectExit(after, "todo.clear");
    expect(after.stdout).toMatch(/^Nothing to do on feat\/x\.\n\nNot checked: the pull request.*cannot be reached/);
  });

  it("keeps a failed push gate for its own branch only", async () => {
    const repo = gatedRepo({ typecheck: "false" }, TEAM);
    repo.commit(signedCommit("Add"), { "src/a.ts": "\n" });
    repo.withRemote();
    await repo.run(["push-gate"]);
    expect((await repo.run(["todo", "--json"])).json.yours).toMatchObject([{ commands: ["teamgate push-gate"] }]);
    repo.git("switch", "-qc", "other");
    expectExit(await repo.run(["todo"]), "todo.clear");
  });

  it("names no branch on a detached head, and names one that has no commit yet", async () => {
    const repo = gatedRepo({}, TEAM);
    repo.git("switch", "-q", "--detach");
    expect((await repo.run(["todo", "--json"])).json).toMatchObject({ branch: null, yours: [] });
    repo.git("checkout", "-q", "--orphan", "fresh");
    expect((await repo.run(["todo", "--json"])).json).toMatchObject({ branch: "fresh", yours: [] });
  });

  it("still lists the local tasks when GITHUB_API_URL is not an address", async () => {
    const repo = gatedRepo({}, TEAM);
    repo.commit("Add paging", { "src/a.ts": "\n" });
    const result = await repo.run(["todo", "--json"], { GH_TOKEN: "unused", GITHUB_API_URL: "github.example" });
    expectExit(result, "todo.pending");
    expect(result.json.unchecked).toEqual([expect.stringContaining('GITHUB_API_URL is "github.example"')]);
  });

  it("does not repeat forbidden text", async () => {
    const repo = gatedRepo({}, TEAM);
    repo.commit(signedCommit("Use SECRET-12"), { "a.txt": "\n" });
    const { stdout } = await repo.run(["todo"]);
    expect(stdout).toContain("Correct the message of 1 commit");
    expect(stdout).not.toContain("SECRET-12");
  });

  it("gives a branch's marker to its author, and the shared one to the lead", async () => {
    const repo = gatedRepo({}, TEAM);
    repo.writeNotes({ "hourly-suite/RED": "", "hub-sweep/RED-a": "branch feat/x\n", "hub-sweep/RED-b": "branch b\n" });
    const { yours, waiting } = (await repo.run(["todo", "--json"])).json;
    expect(yours).toMatchObject([{ title: expect.stringContaining("hub-sweep/RED-a") }]);
    expect(waiting).toMatchObject([{ title: expect.stringContaining("hourly-suite/RED") }]);
    expect((await repo.run(["todo", "--json"], { TEAMGATE_SEAT: "lead" })).json.yours).toHaveLength(2);
  });

  it("gives a builder its round's item and findings", async () => {
    const repo = gatedRepo(ROUND_GATES, TEAM);
    repo.git("switch", "-q", "main");
    const { run, build, worktree, env } = roundIn(repo.dir, repo.out);
    const todo = async () => (await teamgate(["todo", "--json"], { cwd: worktree("claude").dir, env })).json.yours;
    await run("round.ok", "round start --branch r --seats claude --items 1");
    await run("next.ok", "next --seat claude");
    build("claude", { "src/a.ts": "\n" });
    await run("round.ok", "round integrate");
    repoAt(repo.out).write({ "found.yml": "- title: Drops a row" });
    const head = repo.git("rev-parse", "r");
    await run("review.posted", `review --as gemini --commit ${head} --findings`, join(repo.out, "found.yml"));
    build("claude", { "test/a.test.ts": "// FAIL\n" });
    await run("round.stopped", "round integrate");
    expect(await todo()).toMatchObject([
      { title: expect.stringMatching(/^Repair item 1/), details: [expect.stringContaining("a.test.ts")] },
      { title: "Fix or decline F1: Drops a row" },
    ]);
  });

  it("refuses what it cannot answer", async () => {
    const repo = gatedRepo({}, TEAM);
    expectExit(await repo.run(["todo", "--as", "claud", "--json"]), "todo.seat");
    expectExit(await teamgate(["todo", "--json"], { cwd: tempDir() }), "todo.not-a-repo");
    repo.write({ ".github/teamgate.yml": "gates: 3" });
    expectExit(await repo.run(["todo", "--json"]), "todo.file-invalid");
  });
});

/** A pull request by the seat `claude`, checked out. */
async function checkedOut() {
  const world = await openWorld("App", { settings: "policies: { review-count: 1 }" });
  const pr = await world.open();
  const dir = tempDir();
  world.repo.link(join(dir, "origin"));
  const identity = ["-c", "user.name=Agents", "-c", "user.email=agents@example.com"];
  repoAt(dir).git("clone", "-q", ...identity, "-b", pr.branch, "origin", "clone");
  const clone = repoAt(join(dir, "clone"));
  const env = {
    GITHUB_API_URL: world.github.url,
    GITHUB_REPOSITORY: "acme/web",
    GH_TOKEN: world.github.userToken("agents"),
  };
  const todo = async (seat = "") =>
    (await teamgate(["todo", "--json"], { cwd: clone.dir, env: { ...env, TEAMGATE_SEAT: seat } })).json;
  return { world, pr, clone, env, todo };
}

const FOUND = { title: "Drops the last page", path: "src/a.ts", line: 2, body: "Try 10 rows" };

describe("teamgate todo, with a pull request", () => {
  it("follows a finding from the reviewer to the author and back, and writes nothing", async () => {
    const { world, pr, clone, todo } = await checkedOut();
    expect(await todo()).toMatchObject({ pull: pr.number, yours: [], waiting: [{ kind: "blocker" }], unchecked: [] });
    expect((await todo("gemini")).yours[0].commands[0]).toContain(`review --pr ${pr.number} --as gemini`);

    await world.say(pr, "gemini", `/teamgate review ${pr.head}\n\`\`\`json\n${JSON.stringify([FOUND])}\n\`\`\``);
    clone.write({ "README.md": "The fix, never committed\n" });
    world.github.calls.reset();
    expect((await todo("claude")).yours).toMatchObject([
      { kind: "unpushed", title: expect.stringContaining("1 uncommitted file") },
      { kind: "finding", finding: { id: "F1", path: "src/a.ts", line: 2 }, details: ["Try 10 rows"] },
    ]);
    expect(world.github.calls.writes).toBe(0);
    expect((await todo("gemini")).yours).toEqual([]);
    clone.commit(signedCommit("Keep the last page"), { "README.md": "The fix\n" });
    expect((await todo()).yours[0].title).toContain("1 unpushed commit");

    clone.git("push", "-q", "origin", "HEAD");
    await world.settle();
    expect((await todo("claude")).yours).toEqual([]);
    expect((await todo("gemini")).yours[0].commands).toEqual([`/teamgate close F1 ${pr.head} <why>`]);
  });

  it("says what it could not ask when GitHub refuses", async () => {
    const { world, todo } = await checkedOut();
    world.github.faults.fail("/pulls", { status: 403, times: Number.POSITIVE_INFINITY });
    expect((await todo()).unchecked).toEqual([expect.stringContaining("403")]);
  });
});

describe("teamgate mcp", () => {
  it("lets the SDK's client review, list, decline and claim", async () => {
    const { world, pr, clone, env, todo } = await checkedOut();
    const client = new Client({ name: "test", version: "1" });
    const server = { command: process.execPath, args: [CLI, "mcp"], cwd: clone.dir };
    await client.connect(
      new StdioClientTransport({ ...server, env: cleanEnvironment({ ...env, TEAMGATE_SEAT: "claude" }) }),
    );
    onTestFinished(() => client.close());
    const call = async (name, input = {}) => {
      const { isError, content } = await client.callTool({ name, arguments: input });
      await world.settle();
      return `${isError ? "error: " : ""}${content[0].text}`;
    };
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual([
      "todo",
      "findings",
      "review",
      "decline",
      "claim",
    ]);

    expect(await call("review", { pr: pr.number, seat: "gemeni", findings: [] })).toMatch(/^error: .*no seat "gemeni"/);
    expect(await call("review", { pr: pr.number, seat: "gemini", findings: [FOUND] })).toMatch(/^Posted.*1 blocking/);
    expect(await call("findings", { pr: pr.number })).toContain(FOUND.title);
    expect(await call("todo")).toContain("Fix or decline F1 at src/a.ts:2");

    await call("decline", { pr: pr.number, findings: ["F1"], reason: "It is meant\n/teamgate help" });
    expect(world.events().filter(({ type }) => type === "finding.declined")).toMatchObject([
      { reason: "It is meant /teamgate help", actor: { seats: ["claude"] } },
    ]);
    expect(pr.result(REVIEW).state).not.toBe("success");

    world.repo.postStatus({ context: "teamgate/suite", state: "failure" });
    await world.settle();
    expect(await todo("claude")).toMatchObject({ yours: [], waiting: [{ kind: "marker" }, { kind: "finding" }] });
    expect(await call("claim", { marker: "R9" })).toMatch(/^error: there is no open marker R9/);
    await call("claim", { marker: "R1" });
    expect(kinds((await todo("claude")).yours)).toEqual(["marker"]);
  });

  it("ends when its input does", async () => {
    const ended = await teamgate(["mcp"], { cwd: tempDir(), input: "\n" });
    expectExit(ended, "mcp.closed");
    expect(ended.stdout).toBe("");
  });
});
