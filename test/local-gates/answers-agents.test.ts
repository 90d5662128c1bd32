import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { describe, expect, it, onTestFinished } from "vitest";
import { CLI, cleanEnvironment, expectExit } from "../support/cli.js";
import { gatedRepo } from "../support/local-checks.js";
import { ROUND_GATES, roundIn } from "../support/round.js";
import { TEAM_FILE } from "../support/team.js";

const TEAM = { ".github/team.yaml": TEAM_FILE };

describe("teamgate todo's options", () => {
  it("leaves out the commits of --base, and passes it on to sign", async () => {
    const repo = gatedRepo({}, TEAM);
    repo.commit("Below", { "a.txt": "\n" });
    repo.git("switch", "-qc", "stacked");
    repo.commit("Above", { "b.txt": "\n" });
    const { json } = await repo.run(["todo", "--as", "claude", "--base", "feat/x", "--json"]);
    expect(json.yours).toMatchObject([
      { title: "Sign 1 commit", commands: ["teamgate sign --as claude --base feat/x"] },
    ]);
  });

  it("says that the commits were not checked when --base names nothing", async () => {
    const { stdout } = await gatedRepo({}, TEAM).run(["todo", "--base", "mian"]);
    expect(stdout).toContain('the commits: the base "mian" names no commit');
  });

  it("does not try to reach GitHub with --offline, and still answers for this machine", async () => {
    const repo = gatedRepo({}, TEAM);
    repo.commit("Add", { "a.txt": "\n" });
    const result = await repo.run(["todo", "--offline", "--json"], { GH_TOKEN: "unused" });
    expectExit(result, "todo.pending");
    expect(result.json.unchecked).toEqual([expect.stringMatching(/on GitHub: --offline was given$/)]);
  });
});

describe("teamgate mcp, in a round", () => {
  it("records a review, and the builder's decline of its finding", async () => {
    const repo = gatedRepo(ROUND_GATES, TEAM);
    repo.git("switch", "-q", "main");
    const { run, build, worktree, env } = roundIn(repo.dir, repo.out);
    await run("round.ok", "round start --branch r --seats claude --items 1");
    await run("next.ok", "next --seat claude");
    build("claude", { "src/a.ts": "\n" });
    await run("round.ok", "round integrate");

    const client = new Client({ name: "test", version: "1" });
    const server = { command: process.execPath, args: [CLI, "mcp"], cwd: worktree("claude").dir };
    await client.connect(new StdioClientTransport({ ...server, env: cleanEnvironment(env) }));
    onTestFinished(() => client.close());
    const call = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;

    const review = { seat: "gemini", commit: repo.git("rev-parse", "r"), findings: [{ title: "Drops a row" }] };
    expect(await call("review", review)).toMatch(/^Recorded a review of \w+ in round 1, with 1 finding, 1 blocking/);
    expect(await call("todo", { seat: "claude" })).toContain("Fix or decline F1");
    const decline = { seat: "claude", findings: ["F1"], reason: "It is meant" };
    expect(await call("decline", decline)).toBe("recorded: decline F1; still blocking: F1");
    expect(await call("todo", { seat: "claude" })).not.toContain("Fix or decline F1");
  });
});
