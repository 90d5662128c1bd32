import { Failure } from "../../core/base/failure.js";
import { requirePull } from "../../core/context/require-pull.js";
import { reviseText } from "../../core/local/revise/report.js";
import { type Expectation, reviseOutcome } from "../../core/local/revise/rules/outcome.js";
import { changesSince, readBefore } from "../../core/local/revise/watch-revision.js";
import { tryGit } from "../../core/local/system/git/git.js";
import { interruptible } from "../../core/local/system/processes.js";
import { runWatched } from "../../core/local/system/run-watched.js";
import type { ReviseReport } from "../../schema/generated/reports/revise.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";
import { readingHost } from "../hosted-context.js";

interface Flags {
  pr: number;
  expect: Expectation;
  issue?: number;
  repo?: string;
  json?: boolean;
}

export async function revise(command: readonly string[], flags: Flags): Promise<Outcome> {
  const host = readingHost(await connect(flags.repo));
  const pull = await requirePull(host.repo, flags.pr);
  if (pull.state !== "open")
    throw new Failure("no-pull", `#${pull.number} is no longer open`, "pass an open pull request with --pr");
  const before = await readBefore(host, pull, flags.expect);

  const { code, left, interrupted } = await interruptible(async (signal) => {
    const ended = await runWatched(command, {
      cwd: process.cwd(),
      signal,
      input: "inherit",
      // With --json, standard output holds the report alone.
      onOutput: (text, stream) => process[flags.json ? "stderr" : stream].write(text),
    });
    return { ...ended, interrupted: signal.aborted };
  });
  const after = interrupted
    ? null
    : await changesSince(before, host, pull, flags.expect, flags.issue ? [flags.issue] : []);
  const json: ReviseReport = {
    schema: { name: "teamgate.revise", version: 1 },
    outcome: after ? reviseOutcome(flags.expect, after, code) : "interrupted",
    pull: pull.number,
    expected: flags.expect,
    exit_code: code,
    tip: { before: before.tip, after: after?.tip ?? null },
    new_comments: after?.newComments ?? null,
    hand_backs: after?.handBacks ?? [],
    uncommitted: await uncommittedFiles(pull.head.branch),
    left_running: left,
    faults: after?.faults ?? [],
  };
  return { exit: json.outcome, text: reviseText(json), json };
}

/** In the worktree that has the branch checked out, else here. Null outside a checkout. */
async function uncommittedFiles(branch: string): Promise<number | null> {
  const format = "--format=%(worktreepath)";
  const worktree = (await tryGit(process.cwd(), ["for-each-ref", format, `refs/heads/${branch}`])).stdout.trim();
  const asked = ["-C", worktree || ".", "status", "--porcelain", "--untracked-files=no"];
  const { status, stdout } = await tryGit(process.cwd(), asked);
  return status === 0 ? stdout.split("\n").filter(Boolean).length : null;
}
