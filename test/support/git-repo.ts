import { execFileSync } from "node:child_process";
import { appendFileSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";

/** A folder that is removed when the test ends. */
export function tempDir() {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), "teamgate-")));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true, maxRetries: 5 }));
  return dir;
}

/** A real repository on `main`, with these files written and nothing committed. */
export function gitRepo(files = {}, dir = tempDir()) {
  const repo = repoAt(dir);
  repo.git("init", "-q", "-b", "main");
  appendFileSync(join(dir, ".git/config"), "[user]\n\tname = Agents\n\temail = agents@example.com\n");
  repo.write(files);
  return repo;
}

export function repoAt(dir) {
  const git = (...args) => execFileSync("git", args, { cwd: dir, encoding: "utf8", stdio: "pipe" }).trimEnd();
  /** A null text removes the file. */
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      if (text === null) rmSync(join(dir, path));
      else writeFileSync(join(dir, path), text);
    }
  };
  const commit = (message, files = {}, ...flags) => {
    write(files);
    git("add", "-A");
    git("commit", "-q", "--allow-empty", "--allow-empty-message", "--cleanup=verbatim", "-m", message, ...flags);
    return git("rev-parse", "HEAD");
  };
  return { dir, git, write, commit };
}
