import { attempt, Failure } from "../../base/failure.js";
import { markdownOf } from "../../base/markdown.js";
import { shortSha } from "../../base/strings.js";
import { joined, own, paragraph, section, t } from "../../base/text.js";
import type { RepoContext } from "../../context/repo-context.js";
import { nameOf } from "../../policy/actor.js";
import { renderSignature } from "../../policy/template.js";
import type { PullSummary } from "../../ports/pulls.js";
import { trunkOf } from "../checks/branches.js";
import { checkForPush, noRemoteTrunk } from "../checks/push-checks.js";
import { postStatuses } from "../checks/status-queue.js";
import { copyReview } from "./copy-review.js";
import { review } from "./local-steps.js";
import { readRound, record, startTiming } from "./record.js";
import { requireNoRed } from "./red.js";
import { authorsIn, readReview } from "./review.js";
import { inScratch, type RoundHost } from "./round-host.js";
import { CLOSE_AGAIN, cannotClose, closedUnmerged, HOW_TO_REVISE, howToMergeIn } from "./rules/close-advice.js";
import { findingState, type RoundReview } from "./rules/review-rules.js";
import { reviewersIn } from "./rules/review-stop.js";
import { passedStep, type Round } from "./rules/round.js";

// The steps of the close that change the remote. Each looks first, in case a killed run did the work but saved nothing.

/** A pull request that the close will open. */
export interface PullPlan {
  branch: string;
  base: string;
  commit: string;
  /** The head of the whole round, which is the commit that was reviewed. */
  whole: string;
}

export interface OpenedPull {
  pull: number;
  /** Its address. */
  detail: string;
  /** What to do about each review that could not be copied to it. */
  owed: string[];
}

export async function push(host: RoundHost, { branch, base, commit }: PullPlan): Promise<string> {
  const [trunk, remote] = [await trunkOf(host.worktree), await host.clone.remoteOf(branch)];
  if (!trunk?.isRemote) throw noRemoteTrunk(trunk);
  const done = `${shortSha(commit)} is on ${remote} as ${branch}`;
  if ((await host.git.remoteTip(remote, branch)) === commit) return done;

  await inScratch(host, commit, async (there) => {
    const timing = startTiming("push-gate", host.limits.pushGate);
    const againstBase = { ...there, envOptions: { ...there.envOptions, base } };
    const { failure, log } = await checkForPush(againstBase, { branch, commit, trunk });
    await record(host, timing(branch));
    if (failure)
      throw cannotClose(`the push gate's ${failure.step} step failed; see ${host.notes.dir}/${log}`, HOW_TO_REVISE);
  });
  const code = await host.clone.push(["--no-follow-tags", "--", remote, `${commit}:refs/heads/${branch}`], commit);
  if (code !== 0)
    throw cannotClose(`git push exited with ${code}`, `fix what it said, then ${CLOSE_AGAIN}`, howToMergeIn(branch));
  await postStatuses(host);
  return done;
}

export async function pullRequest(host: RoundHost, round: Round, plan: PullPlan): Promise<OpenedPull> {
  const { context } = await host.hosted();
  const reviewed = await readReview(host, round, plan.whole);
  const { number: pull, state } =
    (await findPull(context, round, plan)) ?? (await openPull(host, round, plan, describeRound(round, reviewed)));
  if (state === "closed") throw closedUnmerged(pull);
  const owed = state === "open" ? await copyReview({ ...plan, context, pull }, reviewed) : [];
  return { pull, detail: `${context.about.url}/pull/${pull}`, owed };
}

async function findPull({ repo }: RepoContext, round: Round, plan: PullPlan): Promise<PullSummary | undefined> {
  const recorded = passedStep(round, "pull-request", plan.commit)?.pull;
  const known = recorded && (await repo.pulls.get(recorded));
  if (known) return known;
  const open = (await repo.pulls.open()).find(({ head }) => head.branch === plan.branch && !head.isFork);
  if (open) return open;
  const closed = await repo.pulls.closedFrom(`${repo.name.split("/")[0]}:${plan.branch}`);
  return closed.find(({ head }) => head.sha === plan.commit);
}

async function openPull(
  host: RoundHost,
  round: Round,
  plan: PullPlan,
  text: string,
): Promise<Pick<PullSummary, "number" | "state">> {
  const { context, api } = await host.hosted();
  const { signer } = await authorsIn(host, round, plan.base, plan.commit);
  const signature = renderSignature(context.policy.bodies.template, signer);
  const title = context.redact(`Round ${round.start.round}: ${plan.branch}`);
  const body = `${context.redact(text)}\n\n${signature}`;
  const request = { ...api.where, head: plan.branch, base: context.about.defaultBranch, title, body };
  const opened = await attempt(() => api.rest.pulls.create(request));
  if (!(opened instanceof Failure)) return { number: opened.data.number, state: "open" };
  // GitHub may have created the pull request even though the request failed.
  const made = await findPull(context, round, plan);
  if (made) return made;
  throw opened;
}

function describeRound({ start, items }: Round, reviewed: RoundReview): string {
  const itemLines = [...items.values()].map(({ id, progress }) => t`${id}: ${own(progress.state)}`);
  const findingLines = reviewed.findings.map((finding) => t`${finding.title}: ${own(findingState(finding))}`);
  return markdownOf([
    paragraph(t`Round ${start.round}, reviewed as a whole by ${joined(reviewersIn(reviewed).map(nameOf))}.`),
    ...section("Items", itemLines),
    ...section("Findings in the round", findingLines),
  ]);
}

export async function merge(host: RoundHost, { branch, commit, whole }: PullPlan, number: number): Promise<string> {
  const { context, api } = await host.hosted();
  const isMerged = async (): Promise<boolean> => {
    const pull = await context.repo.pulls.get(number);
    return pull?.state === "merged" && pull.head.sha === commit;
  };
  if (!(await isMerged())) {
    // Check again: a finding or a red marker may have appeared while CI ran.
    const round = await readRound(host);
    await review(host, round, whole);
    await requireNoRed(host, round);
    // With `sha`, GitHub merges only while that commit is the head.
    const request = { ...api.where, pull_number: number, sha: commit, merge_method: "merge" } as const;
    const refusal = await attempt(() => api.rest.pulls.merge(request));
    if (refusal instanceof Failure && !(await isMerged())) {
      const repair = `do what GitHub asks, or merge #${number} on GitHub yourself, then ${CLOSE_AGAIN}`;
      throw cannotClose(refusal.message, repair, howToMergeIn(context.about.defaultBranch));
    }
  }
  // The next round starts from the remote's default branch.
  const stale = await attempt(async () => host.git.fetch(await host.clone.remoteOf(branch)));
  if (stale instanceof Failure) host.say(`warning: ${stale.message}`);
  return `#${number} is merged at ${shortSha(commit)}`;
}
