import { Failure } from "../../core/base/failure.js";
import { postRealRun, type RealRunTarget } from "../../core/local/guards/post-real-run.js";
import { type E2ePlan, runE2e } from "../../core/local/guards/run-e2e.js";
import { e2eMachine } from "../../core/local/system/e2e-machine.js";
import { git, tryGit } from "../../core/local/system/git/git.js";
import { interruptible } from "../../core/local/system/processes.js";
import { millisecondsOf, type Settings } from "../../core/policy/settings.js";
import type { EndToEndReport } from "../../schema/generated/reports/guard-e2e.js";
import type { Outcome } from "../cli/command.js";
import { connect, githubToken } from "../github.js";
import { openGuardProject } from "../project.js";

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

export async function guardE2e(command: readonly string[], flags: Flags): Promise<Outcome> {
  const { root, policy } = await openGuardProject();
  const plan = planOf(command, flags, policy.settings.guards.e2e);
  const target = await targetAt(root, flags.repo);
  // With --json, standard output holds the report alone.
  const machine = e2eMachine(root, (text, stream) => process[flags.json ? "stderr" : stream].write(text));
  const end = await interruptible((signal) => runE2e(machine, plan, signal));
  const { kind, message } = await postRealRun(target, plan.name, end);

  const json: EndToEndReport = {
    schema: { name: "teamgate.guard-e2e", version: 1 },
    ok: end.outcome === "passed" && kind !== "failed",
    name: plan.name,
    ...end,
    status: { posted: kind === "posted", message },
  };
  const exit = end.outcome === "passed" && kind === "failed" ? "not-posted" : end.outcome;
  return { exit, text: end.code === null ? end.message : `${end.message}\n${message}`, json };
}

function planOf(command: readonly string[], flags: Flags, settings: Settings["guards"]["e2e"] = {}): E2ePlan {
  return {
    command,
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
  };
}

async function targetAt(root: string, repo: string | undefined): Promise<RealRunTarget> {
  if (!githubToken()) return { kind: "none", why: "neither GITHUB_TOKEN nor GH_TOKEN is set" };
  const head = async (): Promise<string> => (await tryGit(root, ["rev-parse", "-q", "--verify", "HEAD"])).stdout.trim();
  const clean = async (untracked: "normal" | "no"): Promise<boolean> =>
    (await git(root, ["status", "--porcelain", `--untracked-files=${untracked}`])) === "";
  const commit = await head();
  if (!commit) return { kind: "none", why: "there is no commit here" };
  if (!(await clean("normal"))) return { kind: "none", why: "the tree has uncommitted changes" };
  // New untracked files are the run's own reports and logs.
  const unchanged = async (): Promise<boolean> => (await head()) === commit && (await clean("no"));
  try {
    return { kind: "head", commit, unchanged, results: (await connect(repo)).results };
  } catch (error) {
    if (repo !== undefined || !(error instanceof Failure)) throw error;
    return { kind: "none", why: `${error.message}; ${error.repair}` };
  }
}
