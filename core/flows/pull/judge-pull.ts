import { isDeepStrictEqual } from "node:util";
import { Failure } from "../../report/failure.js";
import { GATES, type Gate, undecided } from "../../report/verdict.js";
import { attempt, isPassing } from "../attempt.js";
import type { Host, Judgement } from "../host.js";
import type { Job } from "../job.js";
import { queuedGroups } from "../judge-group.js";
import { awaitedChecks } from "../markers/reports.js";
import { publish } from "../publish.js";
import { openSite } from "../site.js";
import { assess } from "./assess.js";
import { showFindings } from "./display.js";
import { findingsStateOf } from "./findings-state.js";
import { sharedVerdicts } from "./inspect-pull.js";
import { promptNeighbours, siblingVerdicts } from "./neighbours.js";
import { PullCase } from "./pull-case.js";
import { settle } from "./settle.js";

type PullJob = Extract<Job, { kind: "pull" }>;

/** The one step behind every event on a pull request: run its commands, judge it, write what changed. */
export async function judgePull(host: Host, job: PullJob, gates: readonly Gate[] = GATES): Promise<Judgement | null> {
  const pull = await host.repo.pulls.get(job.number);
  // Here the suites only word a note on a pass, which is not worth two calls on every push.
  const site = pull && (await openSite(host, pull.repository, job.before ? "recalled" : "fresh"));
  if (!pull || !site) return null;
  const subject = new PullCase(site, pull);
  return pull.state === "open" ? judgeOpen(subject, job, gates) : tendEnded(subject, job, gates);
}

async function judgeOpen(subject: PullCase, job: PullJob, gates: readonly Gate[]): Promise<Judgement | null> {
  const { site, pull } = subject;
  const { number } = pull;
  const settled = await settle(subject, gates.includes("review"));
  const { review, ...own } = await assess(subject, settled, gates);
  if (review && (await wasMergedMeanwhile(subject))) {
    site.enqueue({ kind: "pull", number });
    return null;
  }
  const siblings = await attempt(async () =>
    siblingVerdicts(subject, await promptNeighbours(subject, job.before), gates),
  );
  const others =
    siblings instanceof Failure ? [{ number, verdicts: gates.map((gate) => undecided(gate, siblings)) }] : siblings;
  const verdicts = sharedVerdicts([{ number, verdicts: own.verdicts }, ...others], site.policy);
  const published = await publish(site, pull.head.sha, verdicts, job.force);

  if (review?.revision?.kind === "awaited") site.enqueue({ kind: "pull", number }, new Date(review.revision.until));
  const followUp = await attempt(async () => {
    // What was just written may already be stale, and may have covered a newer result.
    // Only markers, and findings inherited, change by another job's hand.
    const isShared = gates.some((gate) => gate !== "signatures");
    if (
      published.wrote &&
      (others.length > 0 || (isShared && (await settled.ledger.hasMoved())) || (await mayBeOvertaken(subject)))
    )
      site.enqueue({ kind: "pull", number });
    if (published.revoked || settled.commands.ranAny)
      for (const group of await queuedGroups(site, pull.trunk)) site.enqueue(group);
    if (!site.writes.comments) return;
    await settled.commands.answer();
    if (review) await showFindings(subject, review);
  });
  const fault = [own.fault, siblings, published.fault, followUp].find((found) => found instanceof Failure) ?? null;
  return { pull: number, commit: pull.head.sha, verdicts, fault };
}

/** The App has one job at a time for a pull request. Workflow runs that different events started can overlap. */
async function mayBeOvertaken({ site, pull }: PullCase): Promise<boolean> {
  if (site.writes.results?.as !== "statuses") return false;
  if (awaitedChecks(site.policy.settings.policies).length > 0) return true;
  return !isDeepStrictEqual(await site.repo.pulls.get(pull.number), pull);
}

/** Compared with a base that now holds it, the change is empty, and its reviews would be posted as void. */
async function wasMergedMeanwhile(subject: PullCase): Promise<boolean> {
  const { site, pull } = subject;
  return (
    (await subject.comparison()).commits.length === 0 && (await site.repo.pulls.get(pull.number))?.state === "merged"
  );
}

/** No verdict is left to give, but a deferred finding can still be closed, and an owed review given. */
async function tendEnded(subject: PullCase, job: PullJob, gates: readonly Gate[]): Promise<null> {
  const { ledger, commands, failure } = await settle(subject, gates.includes("review"));
  await promptNeighbours(subject, job.before);
  await commands.answer();
  const shown = await attempt(async () => {
    if (failure) throw failure;
    if (!gates.includes("review") || subject.site.broken) return;
    const record = await ledger.thread(subject.pull.number);
    if (record.findings.length > 0) await showFindings(subject, await findingsStateOf(subject, record));
  });
  if (shown instanceof Failure && isPassing(shown)) throw shown;
  return null;
}
