import { isDeepStrictEqual } from "node:util";
import { attempt, attemptOrRetry, Failure } from "../../base/failure.js";
import { inBackground } from "../../base/once.js";
import { firstFault } from "../../base/write-postponed.js";
import { applyCommands } from "../../commands/apply-commands.js";
import type { Host, Judgement } from "../../context/host.js";
import type { JobOf } from "../../context/job.js";
import { PullContext } from "../../context/pull-context.js";
import { awaitedChecks } from "../../context/read-reports.js";
import { openRepoContext } from "../../context/repo-context.js";
import { assess, startReads } from "../../gates/index.js";
import { findingsStateOf } from "../../gates/review/findings-state.js";
import type { Ledger } from "../../ledger/ledger.js";
import { GATES, type Gate, undecided } from "../../verdict/verdict.js";
import { queuedGroups } from "../judge-group.js";
import { enqueueReviewNotice } from "../notices/notify.js";
import { lastResults, publish } from "../publish.js";
import { leaveStamp } from "../resync/stamp.js";
import { enqueuePullsHolding, enqueueRelatedPulls } from "./enqueue-pulls.js";
import { sharedVerdicts, siblingVerdicts } from "./inspect-pull.js";
import { showFindings } from "./show-findings.js";

/** Handles every event on a pull request: runs its commands, judges it, and writes what changed. */
export async function judgePull(
  host: Host,
  job: JobOf<"pull">,
  gates: readonly Gate[] = GATES,
): Promise<Judgement | null> {
  const pull = await host.repo.pulls.get(job.number);
  // The required checks affect only a note on a passing result, so a push uses the cached list to save two calls.
  const context = pull && (await openRepoContext(host, pull.repository, job.before ? "recalled" : "fresh"));
  if (!pull || !context) return null;
  const pr = new PullContext(context, pull);
  return pull.state === "open" ? judgeOpen(pr, job, gates) : updateClosedPull(pr, job, gates);
}

async function judgeOpen(pr: PullContext, job: JobOf<"pull">, gates: readonly Gate[]): Promise<Judgement | null> {
  const { context, pull } = pr;
  const { number } = pull;
  startReads(pr, gates);
  const applied = await applyCommands(pr, gates.includes("review"));
  const { review, ...own } = await assess(pr, applied, gates);
  if (review && (await wasMergedMeanwhile(pr))) {
    context.enqueue({ kind: "pull", number });
    return null;
  }
  // The last results and the open pull requests are read last, so that they have least time to change.
  const last = lastResults(context, pull.head.sha);
  inBackground(Promise.all([gates.includes("red-marker") && last.statuses(), last.runs()]));
  const siblings = await attempt(async () => siblingVerdicts(pr, await enqueueRelatedPulls(pr, job.before), gates));
  const others =
    siblings instanceof Failure ? [{ number, verdicts: gates.map((gate) => undecided(gate, siblings)) }] : siblings;
  const verdicts = sharedVerdicts([{ number, verdicts: own.verdicts }, ...others], context.policy);
  const published = await publish(context, pull.head.sha, verdicts, job.force, others.length === 0 ? last : undefined);

  const deadline = review?.revision?.kind === "awaited" && review.revision.until;
  if (deadline) context.enqueue({ kind: "pull", number }, new Date(deadline));
  let hasNotice = false;
  const holders = await attempt(() => enqueuePullsHolding(pr, applied.blockedCommits));
  const followUp = await attempt(async () => {
    // What was just written may be stale, and may have overwritten a newer result. If so, judge again.
    if (published.wrote && (others.length > 0 || (await mayBeOutdated(pr, applied.ledger, gates))))
      context.enqueue({ kind: "pull", number });
    if (published.revoked || applied.commands.ranAny)
      for (const group of await queuedGroups(context, pull.trunk)) context.enqueue(group);
    if (!context.writes.comments) return;
    if (own.verdicts.some(({ gate, state }) => gate === "red-marker" && state === "refused"))
      await enqueueForBlocked(pr, applied.ledger);
    hasNotice = await enqueueReviewNotice(context, pull, { review, verdicts: own.verdicts, ledger: applied.ledger });
    await applied.commands.answer();
    if (review) await showFindings(pr, review, verdicts);
  });
  const fault = firstFault([own.fault, siblings, published.fault, holders, followUp]);
  // Work that is left, or due later, gets no stamp, so that a resync with no memory finds it. A lost stamp costs only calls.
  const { surveyed, listedAt } = job;
  if (surveyed && !fault && !deadline && !hasNotice && Date.parse(pull.updatedAt) === listedAt)
    await attempt(() => leaveStamp(pr, applied.ledger, surveyed, verdicts));
  return { pull: number, commit: pull.head.sha, verdicts, fault };
}

/** A pull request that a marker stops may be a revert, or a fix whose admission a push has just ended. */
async function enqueueForBlocked({ context, pull }: PullContext, ledger: Ledger): Promise<void> {
  if (context.policy.settings.policies["red-admits"] === "reverts")
    context.enqueue({ kind: "reverts", number: pull.number });
  if ((await ledger.markers()).open.some(({ fixes }) => fixes.some((fix) => fix.pull === pull.number)))
    context.enqueue({ kind: "tracking" });
}

async function mayBeOutdated({ context, pull }: PullContext, ledger: Ledger, gates: readonly Gate[]): Promise<boolean> {
  // Other jobs can change only markers and inherited findings, so the signatures gate needs no ledger check.
  if (gates.some((gate) => gate !== "signatures") && (await ledger.hasMoved())) return true;
  // The App runs one job at a time per pull request, but workflow runs from different events can overlap.
  if (context.writes.results?.as !== "statuses") return false;
  if (awaitedChecks(context.policy.settings.policies).length > 0) return true;
  return !isDeepStrictEqual(await context.repo.pulls.get(pull.number), pull);
}

/** After a merge the diff against the base is empty, so its reviews would wrongly be posted as out of date. */
async function wasMergedMeanwhile(pr: PullContext): Promise<boolean> {
  const { context, pull } = pr;
  return (
    (await pr.comparison()).commits.length === 0 && (await context.repo.pulls.get(pull.number))?.state === "merged"
  );
}

/** A closed pull request gets no verdict, but commands can still close a deferred finding or record a late review. */
async function updateClosedPull(pr: PullContext, job: JobOf<"pull">, gates: readonly Gate[]): Promise<null> {
  const { ledger, commands, failure, blockedCommits } = await applyCommands(pr, gates.includes("review"));
  await enqueuePullsHolding(pr, blockedCommits);
  await enqueueRelatedPulls(pr, job.before);
  await commands.answer();
  await attemptOrRetry(async () => {
    if (failure) throw failure;
    if (!gates.includes("review") || pr.context.policyError) return;
    const record = await ledger.thread(pr.pull.number);
    if (record.findings.length > 0) await showFindings(pr, await findingsStateOf(pr, record));
  });
  return null;
}
