import { spawn } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { CLI, cleanEnvironment, teamgate } from "./cli.js";
import { gitRepo, repoAt, tempDir } from "./git-repo.js";

/** Logs each file it is given, and fails on one that holds FAIL. */
export const RUNNER = `c=0; for f in {files}; do printf '%s\\n' "$f" >> "$OUT/ran"; if grep -q FAIL "$f"; then c=1; fi; done; exit $c`;
/** Logs its process id under a name, then waits until the test lets it go. */
export const pause = (name) =>
  `echo $$ >> "$OUT/${name}"; while [ -d "$OUT" ] && [ ! -e "$OUT/go" ]; do sleep 0.1; done`;

export const until = (condition) => vi.waitUntil(condition, { timeout: 40_000, interval: 25 });

/** A zombie counts as dead: without an init, as in a container, nothing reaps it. */
export function isAlive(pid) {
  const stat = existsSync("/proc/self") ? textOf(`/proc/${pid}/stat`) : null;
  if (stat !== null) return stat !== "" && !/\) Z /.test(stat);
  try {
    return process.kill(Number(pid), 0);
  } catch {
    return false;
  }
}

function textOf(path) {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** A repository on `feat/x`, with `origin/main` at its first commit. `$OUT` is a folder for its commands' traces. */
export function gatedRepo(gates, files = {}, settings = {}) {
  const out = tempDir();
  const repo = gitRepo({}, mkdirSync(join(out, "my repo"), { recursive: true }));
  const yaml = JSON.stringify({ ...settings, gates: { test: RUNNER, ...gates } });
  const start = repo.commit("Start", { ".github/teamgate.yml": yaml, ...files });
  repo.git("update-ref", "refs/remotes/origin/main", "HEAD");
  repo.git("switch", "-qc", "feat/x");
  const notes = join(repo.dir, ".git/teamgate");
  const env = { OUT: out, TMPDIR: out };

  return {
    ...repo,
    start,
    out,
    notes,
    env,
    run: (args, more = {}, options = {}) => teamgate(args, { cwd: repo.dir, env: { ...env, ...more }, ...options }),
    launch: (args, more = {}) => launch(args, repo.dir, { ...env, ...more }),
    trace: (name) => textOf(join(out, name)).split("\n").filter(Boolean),
    letGo: () => writeFileSync(join(out, "go"), ""),
    note: (path) => textOf(join(notes, path)),
    writeNotes: repoAt(notes).write,
    notesIn: (folder) => (existsSync(join(notes, folder)) ? readdirSync(join(notes, folder)) : []),
    withRemote() {
      const remote = join(out, "remote.git");
      repo.git("clone", "-q", "--bare", "--single-branch", "-b", "main", ".", remote);
      repo.git("remote", "add", "origin", remote);
      return () => repoAt(remote).git("for-each-ref", "--format=%(refname:short) %(objectname)").split("\n");
    },
  };
}

/** Starts the CLI, for a test that signals it. `ended` is as `teamgate` gives it. */
export function launch(args, cwd, env) {
  const child = spawn(process.execPath, [CLI, ...args], { cwd, env: cleanEnvironment(env), stdio: "pipe" });
  const seen = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) child[stream].on("data", (text) => (seen[stream] += text));
  const ended = new Promise((resolve) => child.on("close", resolve)).then((code) => ({
    code,
    ...seen,
    json: args.includes("--json") && seen.stdout ? JSON.parse(seen.stdout) : undefined,
  }));
  onTestFinished(() => void child.kill("SIGKILL"));
  const stop = (signal) => child.kill(signal) && ended;
  return { child, seen, ended, stop };
}
