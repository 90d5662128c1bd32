import { spawn } from "node:child_process";
import { Failure } from "../../../base/failure.js";
import { shortSha } from "../../../base/strings.js";
import type { Commit } from "../../../ports/commit.js";

/** Revisions as git takes them, made of full hashes only: `a`, `^a`, `a..b`, `a...b`, or `a^!` for one commit. */
export type Revisions = readonly string[];

// Replace refs and grafts change what git shows here, but not what a push sends.
const AS_STORED = ["--no-replace-objects", "-c", "core.useReplaceRefs=false"];
// Into a pipe, git would otherwise flush after every commit.
const ENVIRONMENT = { GIT_GRAFT_FILE: "", GIT_FLUSH: "0" };
// `rev-list` ignores the log.*, notes.* and mailmap settings. It prints "commit <hash>" above each record.
const LOG = ["rev-list", "--encoding=UTF-8", "--format=%P%n%ae%n%ce%n%B%x00"];
/** Less than the pipe holds, so that git goes on writing while a batch is checked, and neither waits for the other. */
const BATCH_BYTES = 100 * 1024;

/** The commits of a repository on this machine, as they are stored. */
export class LocalHistory {
  constructor(private readonly cwd: string) {}

  /** The full hash of the commit that a name stands for, or null. */
  async resolve(name: string): Promise<string | null> {
    const verify = (what: string): Promise<string> =>
      this.gitText("rev-parse", "--verify", "--quiet", what).catch(() => "");
    if (name.startsWith("-")) return null;
    // A search such as ":/fix" would take the suffix for part of its text.
    const hash = await verify(`${name.startsWith(":/") ? await verify(name) : name}^{commit}`);
    return /^[0-9a-f]+$/.test(hash) ? hash : null;
  }

  /** True also when both are the same commit. */
  async isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    return (await this.count(["--max-count=1", ancestor, `^${descendant}`])) === 0;
  }

  async count(revisions: Revisions): Promise<number> {
    return Number(await this.gitText("rev-list", "--count", ...revisions, "--"));
  }

  /** Newest first, in batches that `checkCommits` can take. Fails when a shallow clone hides some. */
  async *commits(revisions: Revisions): AsyncIterable<Commit[]> {
    for await (const batch of batchesIn(output(this.cwd, [...LOG, ...revisions, "--"]))) {
      for (const commit of batch) if (commit.parentCount === 0) await this.restoreParents(commit, revisions);
      yield batch;
    }
  }

  private async gitText(...args: string[]): Promise<string> {
    let answer = "";
    for await (const chunk of output(this.cwd, args)) answer += chunk;
    return answer.trim();
  }

  /** A shallow clone shows its oldest commits without parents, which hides merges and whatever lies below. */
  private async restoreParents(commit: Commit, revisions: Revisions): Promise<void> {
    const [header = ""] = (await this.gitText("cat-file", "commit", commit.hash)).split("\n\n", 1);
    const parents = header.match(/(?<=^parent )\w+$/gm) ?? [];
    commit.parentCount = parents.length;
    if (parents.length === 0 || revisions.includes(`${commit.hash}^!`)) return;
    const below = await this.count([...revisions, ...parents]).catch(() => null);
    if (below === (await this.count(revisions))) return;
    const cut = `this shallow clone lacks the commits before ${shortSha(commit.hash)}, so they cannot be checked`;
    throw new Failure("range", cut, "run git fetch --unshallow, or check out with fetch-depth: 0");
  }
}

/** Decodes record by record, because V8 decodes several times more slowly after the first byte that is not ASCII. */
async function* batchesIn(chunks: AsyncIterable<Buffer>): AsyncGenerator<Commit[]> {
  let batch: Commit[] = [];
  let size = 0;
  let unfinished: Buffer[] = [];
  for await (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(0); end >= 0; end = chunk.indexOf(0, start)) {
      const isWhole = start > 0;
      const record = isWhole
        ? chunk.toString("utf8", start, end)
        : Buffer.concat([...unfinished, chunk.subarray(0, end)]).toString();
      batch.push(commitOf(record));
      start = end + 1;
    }
    if (start > 0) unfinished = [];
    unfinished.push(chunk.subarray(start));
    size += chunk.length;
    if (size < BATCH_BYTES) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  yield batch;
}

/** Git prints a newline after each NUL, so every record but the first starts with one. */
function commitOf(record: string): Commit {
  const hashStart = record.indexOf(" ") + 1;
  const hashEnd = record.indexOf("\n", hashStart);
  const parentsEnd = record.indexOf("\n", hashEnd + 1);
  const emailEnd = record.indexOf("\n", parentsEnd + 1);
  const committerEnd = record.indexOf("\n", emailEnd + 1);
  const hash = record.slice(hashStart, hashEnd);
  return {
    hash,
    message: record.slice(committerEnd + 1),
    authorEmail: record.slice(parentsEnd + 1, emailEnd),
    committerEmail: record.slice(emailEnd + 1, committerEnd),
    parentCount: Math.floor((parentsEnd - hashEnd) / (hash.length + 1)),
  };
}

/** Streams git's output, then throws if git failed, so that a truncated list of commits cannot pass a check. */
async function* output(cwd: string, args: readonly string[]): AsyncGenerator<Buffer> {
  const env = { ...process.env, ...ENVIRONMENT };
  const child = spawn("git", [...AS_STORED, ...args], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  let stderr = "";
  child.stderr.on("data", (text: Buffer) => {
    stderr += text;
  });
  const fault = new Promise<string | null>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("close", (status, signal) => resolve(status === 0 ? null : stderr.trim() || `${signal ?? status}`));
  });
  yield* child.stdout;
  if (await fault) throw new Failure("threw", `git ${args[0]} failed: ${await fault}`);
}
