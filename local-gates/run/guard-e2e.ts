import { Failure, messageOf } from "../../core/base/failure.js";
import { shortSha } from "../../core/base/strings.js";
import { REAL_RUN_STATUS } from "../../core/context/rules/check-reports.js";
import { type E2ePlan, type E2eResult, runE2e } from "../../core/local/guards/run-e2e.js";
import { git } from "../../core/local/system/git/git.js";
import { Worktree } from "../../core/local/system/git/worktree.js";
import { interruptible } from "../../core/local/system/processes.js";
import { millisecondsOf } from "../../core/policy/settings.js";
import type { Repository } from "../../core/ports/repository.js";
import type { EndToEndReport } from "../../schema/generated/reports/guard-e2e.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";
import { openGuardProject } from "../project.js";
import { githubToken } from "../token.js";

interface Flags {
  name?: string;
  require?: string[];
  exists?: string;
  teardown?: string;
  wait?: string;
  maxLoad?: number;
  minFreeMemory?: number;
  maxSwap?: number;
  repo?: string;
  json?: boolean;
}

/** The commit to post the run's status on, or the reason that there is none. */
type Target = { commit: string; repo: Repository } | { why: string };

export async function guardE2e(command: readonly string[], flags: Flags): Promise<Outcome> {
  const { root, policy } = await openGuardProject();
  const settings = policy.settings.guards.e2e ?? {};
  const plan: E2ePlan = {
    command,
    cwd: root,
    name: flags.name ?? settings.name ?? "teamgate-e2e",
    programs: flags.require ?? settings.require ?? [],
    exists: flags.exists ?? settings.exists,
    teardown: flags.teardown ?? settings.teardown,
    waitMs: millisecondsOf(flags.wait ?? settings.wait ?? "60s"),
    limits: {
      perCore: flags.maxLoad ?? settings["max-load"] ?? 2,
      freeMemoryPercent: flags.minFreeMemory ?? settings["min-free-memory"] ?? 10,
      swapPercent: flags.maxSwap ?? settings["max-swap"] ?? 90,
    },
    // With --json, standard output holds the report alone.
    onOutput: (text, stream) => process[flags.json ? "stderr" : stream].write(text),
  };
  const target = await targetAt(root, flags.repo);
  const result = await interruptible((signal) => runE2e(plan, signal));
  const { kind, message } = await postResult(plan, target, result);

  const exit = result.outcome === "passed" && kind === "failed" ? "not-posted" : result.outcome;
  const json: EndToEndReport = {
    schema: { name: "teamgate.guard-e2e", version: 1 },
    ok: exit === "passed",
    name: plan.name,
    ...result,
    status: { posted: kind === "posted", message },
  };
  return { exit, text: result.code === null ? result.message : `${result.message}\n${message}`, json };
}

async function targetAt(root: string, named: string | undefined): Promise<Target> {
  if (!githubToken()) return { why: "neither GITHUB_TOKEN nor GH_TOKEN is set" };
  const commit = await new Worktree(root).resolve("HEAD");
  if (!commit) return { why: "there is no commit here" };
  if (await isDirty(root, "normal")) return { why: "the tree has uncommitted changes" };
  try {
    return { commit, repo: await connect(named) };
  } catch (error) {
    if (named !== undefined || !(error instanceof Failure)) throw error;
    return { why: `${error.message}; ${error.repair}` };
  }
}

async function postResult(
  { name, cwd }: E2ePlan,
  target: Target,
  { outcome, code }: E2eResult,
): Promise<{ kind: "posted" | "skipped" | "failed"; message: string }> {
  const notPosted = `${REAL_RUN_STATUS} not posted`;
  if (code === null || outcome === "interrupted")
    return { kind: "skipped", message: `${notPosted}: the run did not finish` };
  if ("why" in target) return { kind: "skipped", message: `${notPosted}: ${target.why}` };
  const { commit, repo } = target;
  // New untracked files are the run's own reports and logs.
  if ((await new Worktree(cwd).resolve("HEAD")) !== commit || (await isDirty(cwd, "no")))
    return { kind: "skipped", message: `${notPosted}: the checkout changed during the run` };

  const state = outcome === "passed" ? "success" : "failure";
  // Leave the command line out of the status, because it may hold secrets or forbidden text.
  const description = `${name} ${outcome === "passed" ? "passed" : "failed"} in a local run`;
  try {
    await repo.results.postStatus(commit, { name: REAL_RUN_STATUS, state, description, url: null });
    return { kind: "posted", message: `${REAL_RUN_STATUS} posted on ${shortSha(commit)}: ${state}` };
  } catch (error) {
    const why = `${REAL_RUN_STATUS} could not be posted on ${shortSha(commit)}: ${messageOf(error)}`;
    return { kind: "failed", message: `${why}\nrepair: push the commit, and use a token that can write statuses` };
  }
}

async function isDirty(root: string, untracked: "normal" | "no"): Promise<boolean> {
  return (await git(root, ["status", "--porcelain", `--untracked-files=${untracked}`])) !== "";
}
