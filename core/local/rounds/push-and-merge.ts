import { attempt } from "../../base/attempt.js";
import { Failure } from "../../base/failure.js";
import { markdownOf } from "../../base/markdown.js";
import { shortSha } from "../../base/strings.js";
import { joined, own, paragraph, section, t } from "../../base/text.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { ReviewContext } from "../../gates/review/rules/command-events.js";
import { findingsOf } from "../../gates/review/rules/findings.js";
import { nameOf } from "../../policy/actor.js";
import { renderSignature } from "../../policy/template.js";
import type { PullSummary } from "../../ports/pulls.js";
import { trunkOf } from "../checks/branches.js";
import { checkForPush, noRemoteTrunk } from "../checks/push-checks.js";
import { postStatuses } from "../checks/status-queue.js";
import { awaitChecks } from "./await-checks.js";
import { inScratch } from "./batch-check.js";
import { CLOSE_AGAIN, type CloseRun, HOW_TO_ABANDON, HOW_TO_REVISE, howToMergeIn, type PullPlan } from "./close-run.js";
import { copyReview } from "./copy-review.js";
import type { NewPull } from "./github-pull-writer.js";
import { requireNoRed, review } from "./local-steps.js";
import { timed } from "./record.js";
import { authorsIn, reviewContextOf } from "./review.js";
import { findingState } from "./rules/review-rules.js";
import { reviewersIn } from "./rules/review-stop.js";

/** Steps 5 to 8 of the close. Each first asks git or GitHub, in case a killed run did the work but saved nothing. */
export async function pushAndMerge(close: CloseRun, plan: PullPlan): Promise<void> {
  const { commit } = plan;
  if (close.passed("merge", commit)) return;
  await close.once("push", commit, () => push(close, plan));
  let [pull, owed]: [number, string[]] = [0, []];
  await close.always("pull-request", commit, async () => {
    const { context } = await close.host.hosted();
    const reviewContext = await reviewContextOf(close.host, close.round, plan.whole);
    const found = await pullFor(close, plan, reviewContext);
    pull = found.number;
    if (found.state === "open") owed = await copyReview(context, pull, plan, reviewContext);
    return { detail: `${context.about.url}/pull/${pull}`, pull };
  });
  await close.always("ci", commit, () => awaitChecks(close.host, pull, plan, owed));
  await close.once("merge", commit, () => merge(close, pull, plan));
}

async function push({ host }: CloseRun, { branch, base, commit }: PullPlan): Promise<string> {
  const [trunk, remote] = [await trunkOf(host.worktree), await host.clone.remoteOf(branch)];
  if (!trunk?.isRemote) throw noRemoteTrunk(trunk);
  const done = `${shortSha(commit)} is on ${remote} as ${branch}`;
  if ((await host.git.remoteTip(remote, branch)) === commit) return done;

  const what = { name: "push-gate", subject: branch, budget_ms: host.limits.pushGate };
  // The close has run the whole suite, so no sweep is needed.
  const { failure, log } = await inScratch(host, commit, (there) =>
    timed(host, what, () =>
      checkForPush(
        { ...there, envOptions: { ...there.envOptions, base, queuesSweeps: false } },
        { branch, commit, trunk },
      ),
    ),
  );
  if (failure)
    throw new Failure(
      "push",
      `the push gate's ${failure.step} step failed; its output is in ${host.notes.dir}/${log}`,
      HOW_TO_REVISE,
    );
  const code = await host.clone.push(["--no-follow-tags", "--", remote, `${commit}:refs/heads/${branch}`], commit);
  if (code !== 0)
    throw new Failure(
      "push",
      `git push exited with ${code}`,
      `fix what git reported, then ${CLOSE_AGAIN}\n${howToMergeIn(branch)}`,
    );
  await postStatuses(host);
  return done;
}

async function pullFor(
  close: CloseRun,
  plan: PullPlan,
  reviewContext: ReviewContext,
): Promise<Pick<PullSummary, "number" | "state">> {
  const { context, writer } = await close.host.hosted();
  const known = await findPull(close, context, plan);
  if (known?.state === "closed") {
    const repair = `reopen it on GitHub, then ${CLOSE_AGAIN}\n${HOW_TO_ABANDON}`;
    throw new Failure("pull", `pull request #${known.number} was closed without being merged`, repair);
  }
  if (known) return known;
  const opened = await attempt(async () => writer.open(await newPull(close, context, plan, reviewContext)));
  if (!(opened instanceof Failure)) return { number: opened, state: "open" };
  // GitHub may have created the pull request even though the request failed.
  const made = await findPull(close, context, plan);
  if (made) return made;
  throw opened;
}

async function findPull(
  close: CloseRun,
  { repo }: RepoContext,
  { branch, commit }: PullPlan,
): Promise<PullSummary | undefined> {
  const recorded = close.passed("pull-request", commit)?.pull;
  const known = recorded && (await repo.pulls.get(recorded));
  if (known) return known;
  const open = (await repo.pulls.open()).find(({ head }) => head.branch === branch && !head.isFork);
  return (
    open ??
    (await repo.pulls.closedFrom(`${repo.name.split("/")[0]}:${branch}`)).find(({ head }) => head.sha === commit)
  );
}

async function newPull(
  { host, round }: CloseRun,
  context: RepoContext,
  { branch, base, commit }: PullPlan,
  reviewContext: ReviewContext,
): Promise<NewPull> {
  const { signer } = await authorsIn(host, round, base, commit);
  const { findings } = findingsOf(reviewContext.record, reviewContext);
  const text = markdownOf([
    paragraph(t`Round ${round.start.round}, reviewed as a whole by ${joined(reviewersIn(reviewContext).map(nameOf))}.`),
    ...section(
      "Items",
      [...round.items.values()].map(({ id, progress }) => t`${id}: ${own(progress.state)}`),
    ),
    ...section(
      "Findings in the round",
      findings.map((finding) => t`${finding.title}: ${own(findingState(finding))}`),
    ),
  ]);
  const body = `${context.redact(text)}\n\n${renderSignature(context.policy.bodies.template, signer)}`;
  return {
    branch,
    base: context.about.defaultBranch,
    title: context.redact(`Round ${round.start.round}: ${branch}`),
    body,
  };
}

async function merge(close: CloseRun, number: number, { branch, commit, whole }: PullPlan): Promise<string> {
  const { host } = close;
  const { context, writer } = await host.hosted();
  const isMerged = async (): Promise<boolean> => {
    const pull = await context.repo.pulls.get(number);
    return pull?.state === "merged" && pull.head.sha === commit;
  };
  if (!(await isMerged())) {
    // Check again: a finding or a red marker may have appeared while CI ran.
    await review(close, whole);
    await requireNoRed(close);
    const refusal = await attempt(() => writer.merge(number, commit));
    if (refusal instanceof Failure && !(await isMerged())) {
      const repair = `do what GitHub asks, or merge #${number} on GitHub yourself, then ${CLOSE_AGAIN}\n${howToMergeIn(context.about.defaultBranch)}`;
      throw new Failure("merge", refusal.message, repair);
    }
  }
  // The next round starts from the remote's default branch.
  const stale = await attempt(async () => host.git.fetch(await host.clone.remoteOf(branch)));
  if (stale instanceof Failure) host.say(`warning: ${stale.message}`);
  return `#${number} is merged at ${shortSha(commit)}`;
}
