import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { cleanEnvironment, expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";

const CODEX = { TEAMGATE_SEAT: "Codex" };
const install = (repo) => teamgate(["hook", "install", "--json"], { cwd: repo.dir });
const git = (repo, args, env) =>
  spawnSync("git", args, { cwd: repo.dir, env: cleanEnvironment(env), encoding: "utf8" });
const commit = (repo, flags, env) => git(repo, ["commit", "-q", "--allow-empty", ...flags], env);
const message = (repo) => `${repo.git("log", "-1", "--format=%B")}\n`;

function project(files = {}) {
  const repo = gitRepo();
  repo.commit(signedCommit("Start"));
  repo.write({ ".agents/team.yaml": TEAM_FILE, ".git/info/exclude": ".*\n", ...files });
  for (const path of Object.keys(files)) chmodSync(join(repo.dir, path), 0o755);
  return repo;
}

it("refuses an unsigned message, signs for a seat, and lets a human be", async () => {
  const repo = project();
  expectExit(await install(repo), "hook.installed");
  expect(commit(repo, ["-m", "Fix"])).toMatchObject({ status: 1, stderr: expect.stringContaining("no signature") });
  expect(commit(repo, ["-m", "By hand", "--author=M <maintainer@example.com>"]).status).toBe(0);
  commit(repo, ["-m", "Fix"], { ...CODEX, TEAMGATE_MODEL: "gpt-6" });
  expect(message(repo)).toBe(signedCommit("Fix", "codex"));

  commit(repo, ["--amend", "-m", signedCommit("Reworded", "codex")], {
    TEAMGATE_SEAT: "gemini",
    TEAMGATE_MODEL: "gemini-4",
  });
  expect(message(repo)).toBe(`${signedCommit("Reworded", "codex")}Agent: Gemini 4 · reviewer\n`);
  const stale = commit(repo, ["-m", "More"], { ...CODEX, TEAMGATE_MODEL: "gpt-7" });
  expect(stale).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('names GPT 6, but TEAMGATE_MODEL is "gpt-7"'),
  });
});

it("signs above the diff of git commit -v, whatever starts a comment", async () => {
  const repo = project();
  await install(repo);
  for (const [comment, subject] of [
    [";", "#1 Fix"],
    ["auto", "#2 Fix"],
  ]) {
    repo.git("config", "core.commentChar", comment);
    repo.write({ "SECRET-1": Buffer.from(`SECRET-2 é ${comment}\n`, "latin1") });
    repo.git("add", "-A");
    expect(commit(repo, ["-v", "-e", "-m", subject], { ...CODEX, GIT_EDITOR: "true" })).toMatchObject({ status: 0 });
    expect(message(repo)).toBe(signedCommit(subject, "codex"));
  }
});

it("asks no signature of a merge, amended or not, and asks again after it", async () => {
  const repo = project();
  const side = repo.git("commit-tree", "-p", "HEAD", "-m", "Side", "HEAD^{tree}");
  await install(repo);
  expect(git(repo, ["merge", "--no-ff", "-m", "Merge", side]).status).toBe(0);
  expect(commit(repo, ["--amend", "-m", "Merge", "-m", "Why"]).status).toBe(0);
  expect(commit(repo, ["-m", "Next"]).status).toBe(1);
});

it("serves every worktree, from wherever it was installed", async () => {
  const [repo, linked] = [project(), repoAt(tempDir())];
  repo.git("worktree", "add", "-q", "--detach", linked.dir);
  expect((await install(linked)).json.path).toBe(join(repo.dir, ".git/hooks/commit-msg"));
  commit(linked, ["-m", "Fix"], CODEX);
  expect(message(linked)).toBe(signedCommit("Fix", "codex"));
});

it("keeps the hook in core.hooksPath running first, under its own name, however often it is installed", async () => {
  const earlier = '#!/bin/sh\ngrep -q WIP "$1" && exit 3\nprintf "\\nHook: %s\\n" "$(basename "$0")" >>"$1"\n';
  const repo = project({ ".my hooks/commit-msg": earlier });
  repo.git("config", "core.hooksPath", ".my hooks");
  await install(repo);
  const { json } = await install(repoAt(join(repo.dir, ".agents")));
  expect(readFileSync(json.kept, "utf8")).toBe(earlier);
  expect(commit(repo, ["-m", "WIP"], CODEX).status).toBe(1);
  commit(repo, ["-m", "Fix"], CODEX);
  expect(message(repo)).toBe("Fix\n\nHook: commit-msg\nAgent: GPT 6 · implementer\n");

  repo.write({ ".my hooks/commit-msg": "#!/bin/sh\n" });
  expectExit(await install(repo), "hook.occupied");
});

it("installs beside Husky's scripts, not in the folder that Husky rewrites", async () => {
  const repo = project({ ".husky/_/commit-msg": '#!/bin/sh\nsh -e .husky/commit-msg "$@"\n' });
  repo.write({ ".husky/commit-msg": 'echo "for review" >>"$1"\n' });
  repo.git("config", "core.hooksPath", ".husky/_");
  expect((await install(repo)).json.path).toBe(join(repo.dir, ".husky/commit-msg"));
  commit(repo, ["-m", "Fix"], CODEX);
  expect(message(repo)).toBe(signedCommit("Fix\nfor review", "codex"));
});

it("says why it cannot judge, and changes nothing", async () => {
  const repo = project({ draft: Buffer.from("Café", "latin1") });
  const run = (file, env) => teamgate(["hook", "run", file, "--json"], { cwd: repo.dir, env });
  expectExit(await run("draft"), "hook.refused");
  expectExit(await run("draft", CODEX), "hook.message");
  expectExit(await run("draft", { TEAMGATE_SEAT: "codx" }), "hook.seat");
  expect(readFileSync(join(repo.dir, "draft"), "latin1")).toBe("Café");
  repo.write({ ".agents/team.yaml": "[" });
  expectExit(await run("draft"), "hook.file-invalid");
  repo.write({ ".agents/team.yaml": null });
  expectExit(await run("draft", CODEX), "hook.passed");
  repo.write({ ".agents/team.yaml/folder": "" });
  expectExit(await run("draft"), "hook.file");
  expectExit(await run("--force"), "hook.invocation");
  repo.git("config", "core.hooksPath", "/dev/null");
  expectExit(await install(repo), "hook.threw");
  expectExit(await install(repoAt(tempDir())), "hook.not-a-repo");
});

it("follows extends, and when GitHub is silent or refuses, warns where the checks stop", async () => {
  const content = Buffer.from("forbid: [agent-links]\npolicies: { review-count: 1 }").toString("base64");
  let status = 200;
  const server = createServer((_, response) => {
    if (status) response.writeHead(status, { "content-type": "application/json" });
    if (status) response.end(JSON.stringify({ type: "file", encoding: "base64", content }));
  });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close());
  const env = { GITHUB_API_URL: `http://127.0.0.1:${server.address().port}` };
  const repo = project({
    ".github/teamgate.yml": "extends: acme/.github\npolicies: { review-count: 0 }",
    draft: signedCommit("See https://chatgpt.com/share/1"),
  });
  const run = (...args) => teamgate([...args, "--json"], { cwd: repo.dir, env });

  expectExit(await run("hook", "run", "draft"), "hook.refused");
  expect((await run("commits", "check", "HEAD")).json.notes).toEqual([expect.stringContaining("is looser than")]);
  status = 401;
  expectExit(await run("commits", "check", "HEAD"), "commits.file");
  status = 0;
  // However long git takes after the hook has given up on GitHub, the message is still judged.
  const bin = tempDir();
  writeFileSync(join(bin, "git"), `#!/bin/sh\nsleep 0.2\nPATH='${process.env.PATH}' exec git "$@"\n`, { mode: 0o755 });
  env.PATH = `${bin}:${process.env.PATH}`;
  const offline = await run("hook", "run", "draft");
  expectExit(offline, "hook.passed");
  expect(offline.json.notes).toEqual([expect.stringContaining("acme/.github cannot be read")]);
});
