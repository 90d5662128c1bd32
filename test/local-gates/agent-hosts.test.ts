import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { parse as parseToml } from "smol-toml";
import { describe, expect, it } from "vitest";
import { stopRequestOf } from "../../core/local/agents/rules/stop-request.js";
import { CLI, cleanEnvironment, expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";
import { gatedRepo } from "../support/local-checks.js";
import { TEAM_FILE } from "../support/team.js";

function withUnsignedCommit() {
  const repo = gatedRepo({}, { ".github/team.yaml": TEAM_FILE });
  repo.commit("Add paging", { "a.txt": "\n" });
  return repo;
}
const read = ({ dir }, path) => readFileSync(join(dir, path), "utf8");
const install = ({ dir }, host) => teamgate(["hook", "install", "--agent", host, "--json"], { cwd: dir });

describe("teamgate hook stop", () => {
  it("blocks in the agent's folder until the work is done", async () => {
    const repo = withUnsignedCommit();
    const input = JSON.stringify({ cwd: repo.dir, stop_hook_active: false });
    const stop = () => teamgate(["hook", "stop", "--json"], { cwd: tempDir(), input });
    expect((await stop()).json).toEqual({ decision: "block", reason: expect.stringContaining("teamgate sign") });
    await repo.run(["sign", "--as", "claude"]);
    expect((await stop()).json).toEqual({});
  });

  it.each([
    ["input that is not JSON", "{", []],
    ["a folder that is gone", '{"stop_hook_active":false,"cwd":"gone"}', []],
    ["an unknown option", '{"stop_hook_active":true}', ["--newer", "x"]],
  ])("allows the stop on %s", async (_, input, args) => {
    const result = await withUnsignedCommit().run(["hook", "stop", ...args], {}, { input });
    expectExit(result, "hook.answered");
    expect(result.stdout).toBe("{}\n");
  });

  it.each([
    [{ stop_hook_active: true }],
    [{ loop_count: 3, status: "completed" }],
    [{ loop_count: 3, stop_hook_active: false }],
    [{ loop_count: 0, status: "aborted" }],
    [{ loop_count: 0, status: "error" }],
    [{ session_id: "no loop signal" }],
    [null],
  ])("never blocks %j", (input) => expect(stopRequestOf(input)).toBeNull());

  it("answers Cursor in its own form", () => {
    const request = stopRequestOf({ loop_count: 2, status: "completed", workspace_roots: ["/web"] });
    expect([request.cwd, request.block("Sign")]).toEqual(["/web", { followup_message: "Sign" }]);
  });
});

describe("teamgate hook install --agent", () => {
  const nested = (event) => (config) => config.hooks[event][0].hooks[0].command;
  it.each([
    ["claude", ".claude/settings.json", nested("Stop"), ".mcp.json"],
    ["codex", ".codex/hooks.json", nested("Stop"), ".codex/config.toml"],
    ["gemini", ".gemini/settings.json", nested("AfterAgent"), ".gemini/settings.json"],
    [
      "cursor",
      ".cursor/hooks.json",
      (config) => config.version === 1 && config.hooks.stop[0].command,
      ".cursor/mcp.json",
    ],
    ["copilot", ".github/hooks/teamgate.json", (config) => config.hooks.agentStop[0].bash, ".mcp.json"],
  ])("sets up %s once, with no path of this machine", async (host, hooks, commandIn, servers) => {
    const repo = gitRepo();
    expectExit(await install(repo, host), "hook.installed");
    const first = [read(repo, hooks), read(repo, servers)];
    expect(commandIn(JSON.parse(first[0]))).toBe("teamgate hook stop || exit 0");
    const { teamgate: server } = host === "codex" ? parseToml(first[1]).mcp_servers : JSON.parse(first[1]).mcpServers;
    expect(server).toMatchObject({ command: "teamgate", args: ["mcp"] });
    expect(first.join()).not.toContain("/");
    expect((await install(repo, host)).json.files.filter(({ changed }) => changed)).toEqual([]);
    expect([read(repo, hooks), read(repo, servers)]).toEqual(first);
  });

  it("writes a command that blocks through the project's own copy", async () => {
    const repo = withUnsignedCommit();
    const bin = "node_modules/.bin/teamgate";
    repoAt(repo.dir).write({ "package.json": "{}", [bin]: `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n` });
    chmodSync(join(repo.dir, bin), 0o755);
    await install(repo, "claude");
    const env = cleanEnvironment({ HOME: repo.out, npm_config_offline: "true", npm_config_update_notifier: "false" });
    const options = { cwd: repo.dir, env, extendEnv: false, input: '{"stop_hook_active":false}' };
    const { stdout } = await execa(
      "sh",
      ["-c", nested("Stop")(JSON.parse(read(repo, ".claude/settings.json")))],
      options,
    );
    expect(JSON.parse(stdout).decision).toBe("block");
  });

  it("keeps other entries, comments, tabs, the BOM and line endings", async () => {
    const hooks =
      '\uFEFF{\r\n\t// ours\r\n\t"hooks": {\r\n\t\t"Stop": [{ "hooks": [{ "command": "lint" }] }]\r\n\t}\r\n}\r\n';
    const toml = '# ours\r\n[mcp_servers.docs]\r\ncommand = "docs"';
    const repo = gitRepo({ ".codex/hooks.json": hooks, ".codex/config.toml": toml });
    await install(repo, "codex");
    const [json, config] = [read(repo, ".codex/hooks.json"), read(repo, ".codex/config.toml")];
    expect(json).toMatch(/^\uFEFF\{\r\n\t\/\/ ours.*"lint".*\t"command": "teamgate hook stop/s);
    expect(config.startsWith(toml)).toBe(true);
    expect(Object.keys(parseToml(config).mcp_servers)).toEqual(["docs", "teamgate"]);
    expect(json + config).not.toMatch(/[^\r]\n/);
  });

  it.each([
    ["claude", ".mcp.json", '{\n"a": }', "line 2"],
    ["claude", ".mcp.json", '{"mcpServers": []}', "wrong type"],
    ["codex", ".codex/config.toml", "mcp_servers = {}", "config.toml"],
  ])("changes nothing for %s when %s holds %j", async (host, path, text, cause) => {
    const repo = gitRepo({ [path]: text });
    const result = await install(repo, host);
    expectExit(result, "hook.unreadable");
    expect(result.json.error.message).toContain(cause);
    expect(read(repo, path)).toBe(text);
    expect([".claude", ".codex/hooks.json"].filter((made) => existsSync(join(repo.dir, made)))).toEqual([]);
  });
});
