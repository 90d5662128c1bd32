import * as core from "@actions/core";
import { getOctokit } from "@actions/github";
import { Api, newCache } from "../core/adapters/github/api.js";
import { GitHubError, withRetries } from "../core/adapters/github/client.js";
import { githubClock } from "../core/adapters/github/clock.js";
import { Meter } from "../core/adapters/github/meter.js";
import { loginOfToken, repositoryOf, WORKFLOW_LOGIN } from "../core/adapters/github/repository.js";
import { readFindings } from "../core/adapters/read-findings.js";
import { attempt, Failure, messageOf } from "../core/base/failure.js";
import { counted } from "../core/base/strings.js";
import type { Host } from "../core/context/host.js";
import type { Job } from "../core/context/job.js";
import { openRepoContext } from "../core/context/repo-context.js";
import { allWrites, ONLY_COMMENTS, type Writes, withWrites } from "../core/context/writes.js";
import { ACTION_CANNOT_FREEZE } from "../core/gates/red-marker/rules/freeze-ruleset.js";
import type { Policy } from "../core/policy/policy.js";
import type { UnrecordedFailure } from "../core/ports/unrecorded-failures.js";
import { submitReview } from "../core/queries/submit-review.js";
import { worstOf } from "../core/verdict/verdict.js";
import { isLeftToApp } from "./beside-app.js";
import { type Inputs, readInputs } from "./inputs.js";
import { escapeForLog, writeOutputs } from "./outputs.js";
import { withPolicyInOneCall } from "./policy-files.js";
import { runJobs } from "./run-jobs.js";
import { readTrigger, type Trigger } from "./trigger.js";

/** Long enough for a secondary rate limit. Waiting for the hourly one would waste runner minutes. */
const LONGEST_WAIT_MS = 5 * 60_000;

const NO_POLICY = "the default branch has no team file or settings yet. Run teamgate init, and merge what it writes.";
const NO_OPEN_PULL = "this event is not about one open pull request. Each pull request's own statuses show its result.";

/** Runs the step and returns its exit code. */
export async function runAction(): Promise<number> {
  try {
    return await judge(readInputs(), await readTrigger());
  } catch (error) {
    core.setOutput("verdict", "undecided");
    return failed([error]);
  }
}

async function judge(inputs: Inputs, trigger: Trigger): Promise<number> {
  const meter = new Meter();
  const { api, host } = connect(inputs, meter);
  const seen: { policy?: Policy | null; hasPublished?: boolean } = {};
  const onPolicy = (policy: Policy | null): void => {
    seen.policy = policy;
  };
  const writing = { ...host, onPolicy, knownChanges: trigger.knownChanges };
  const limitedTo = (writes: Writes): Host => ({ ...writing, ...withWrites(writing.repo, writes) });
  const publishes = async (job: Job): Promise<boolean> => {
    const isOurs = inputs.publish && !(await isLeftToApp(api, writing.repo, job));
    seen.hasPublished ||= isOurs;
    return isOurs;
  };
  const jobs: Job[] = inputs.pull ? [{ kind: "pull", number: inputs.pull }] : trigger.jobs;
  const { review } = inputs;
  const posted =
    review && (await attempt(() => postFindings(limitedTo(ONLY_COMMENTS), review, inputs, trigger, publishes)));
  const ownCommentId = typeof posted === "number" ? posted : undefined;

  let { judgement, faults, left } = await runJobs({ ...writing, ownCommentId }, jobs, meter, publishes);
  if (left > 0)
    core.notice(
      `This run left ${counted(left, "job")} for the next scheduled runs, to stay within GitHub's rate limit.`,
    );
  if (trigger.mayBeReadOnly && faults.some((fault) => fault instanceof GitHubError && fault.status === 403)) {
    core.notice(
      "No status was posted, because this run's token is read-only. For forks and Dependabot, teamgate-relay.yml starts a second run that posts them.",
    );
    ({ judgement, faults } = await runJobs(writing, jobs, meter, async () => false));
  }
  await writeOutputs(judgement);
  if (posted instanceof Failure) faults.push(posted);
  if (faults.length > 0) {
    if (!judgement || posted instanceof Failure) core.setOutput("verdict", "undecided");
    return failed(faults);
  }
  // The gates are still posted, so that the setting leaves no merge unchecked and none stuck.
  if (seen.policy?.settings.policies["red-freeze"] === "ruleset" && seen.hasPublished)
    return failed([new Failure("file-invalid", ACTION_CANNOT_FREEZE.message, ACTION_CANNOT_FREEZE.repair)]);
  if (!judgement) core.info(`No verdict: ${seen.policy === null ? NO_POLICY : NO_OPEN_PULL}`);
  const state = worstOf(judgement?.verdicts ?? [])?.state;
  return inputs.fail && (state === "refused" || state === "undecided") ? 1 : 0;
}

function connect({ token, login }: Inputs, meter: Meter): { api: Api; host: Host } {
  const { GITHUB_API_URL, GITHUB_SERVER_URL, GITHUB_REPOSITORY = "", GITHUB_RUN_ID } = process.env;
  const clock = githubClock();
  const octokit = getOctokit(token, { baseUrl: GITHUB_API_URL ?? "https://api.github.com" });
  const api = new Api(
    withRetries(octokit, { longestWaitMs: LONGEST_WAIT_MS, onAnswer: clock.onAnswer, meter }),
    GITHUB_REPOSITORY,
    newCache(2 ** 28),
  );
  const self = async (): Promise<string> => login ?? (token.startsWith("ghs_") ? WORKFLOW_LOGIN : loginOfToken(api));
  const url =
    GITHUB_SERVER_URL && GITHUB_RUN_ID
      ? `${GITHUB_SERVER_URL}/${GITHUB_REPOSITORY}/actions/runs/${GITHUB_RUN_ID}`
      : null;
  const repo = repositoryOf(api, self);
  let unrecorded: UnrecordedFailure[] = [];
  const host: Host = {
    ...withWrites({ ...repo, files: withPolicyInOneCall(api, repo.files) }, allWrites({ as: "statuses", url })),
    unrecordedFailures: {
      list: async () => unrecorded,
      keep: async (kept) => {
        unrecorded = kept;
      },
    },
    now: clock.now,
    enqueue: () => {},
  };
  return { api, host };
}

/** Posts the findings as a comment and returns its id. */
async function postFindings(
  host: Host,
  { file, seat }: NonNullable<Inputs["review"]>,
  inputs: Inputs,
  trigger: Trigger,
  publishes: (job: Job) => Promise<boolean>,
): Promise<number> {
  const [pull, sha] = [inputs.pull ?? trigger.pull, inputs.commit ?? trigger.commit];
  if (!pull || !sha)
    throw new Failure(
      "invocation",
      "this event does not say which pull request and commit were reviewed",
      "set the inputs pull-request and commit",
    );
  const context = await openRepoContext(host);
  if (!context)
    throw new Failure(
      "file",
      `the default branch has no team file, so there is no seat "${seat}" to review as`,
      "run teamgate init and merge what it writes",
    );
  const findings = await readFindings(file, process.cwd(), context.policy.patterns);
  const vouched = await publishes({ kind: "pull", number: pull });
  const { comment, problems } = await submitReview(context, { pull, sha, seat, findings, vouched });
  for (const problem of problems) core.error(escapeForLog(problem), { title: "The review was refused" });
  return comment;
}

function failed(errors: readonly unknown[]): number {
  const lines = errors.map(
    (error) => `${messageOf(error)}${error instanceof Failure && error.repair ? `. Repair: ${error.repair}` : ""}`,
  );
  for (const line of new Set(lines)) core.error(escapeForLog(line));
  return 1;
}
