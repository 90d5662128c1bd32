import { Failure } from "../../report/failure.js";
import { GATES, type Gate, undecided } from "../../report/verdict.js";
import { attempt } from "../attempt.js";
import type { Host, Judgement } from "../host.js";
import type { Job } from "../job.js";
import { queuedGroups } from "../judge-group.js";
import type { Pull, PullSummary } from "../ports/pulls.js";
import { publish } from "../publish.js";
import { openSite, type Site } from "../site.js";
import { assess, settle } from "./assess.js";
import { showFindings } from "./display.js";
import { inspectPull, type PullVerdicts, sharedVerdicts } from "./inspect-pull.js";
import { PullCase } from "./pull-case.js";

type PullJob = Extract<Job, { kind: "pull" }>;

/** The one step behind every event on a pull request: run its commands, judge it, write what changed. */
export async function judgePull(host: Host, job: PullJob, gates: readonly Gate[] = GATES): Promise<Judgement | null> {
  const pull = await host.repo.pulls.get(job.number);
  const site = pull && (await openSite(host, pull.repository));
  if (!pull || !site) return null;
  const subject = new PullCase(site, pull);
  const settled = await settle(subject, gates.includes("review"));
  if (pull.state !== "open") {
    promptNeighbours(site, await host.repo.pulls.probablyOpen(), pull, [pull.head.sha, job.before]);
    await settled.commands.answer();
    if (settled.failure?.id === "github") throw settled.failure;
    return null;
  }

  const own = await assess(subject, settled, gates);
  const siblings = await attempt(() => siblingsOf(site, pull, job, gates));
  const others =
    siblings instanceof Failure
      ? [{ number: pull.number, verdicts: gates.map((gate) => undecided(gate, siblings)) }]
      : siblings;
  const verdicts = sharedVerdicts([{ number: pull.number, verdicts: own.verdicts }, ...others]);
  const published = await publish(site, pull.head.sha, verdicts, job.force);

  const rest = await attempt(async () => {
    // What was just written may already be stale, and may have covered a newer result.
    // Only markers, and findings inherited, change by another job's hand.
    const isShared = gates.some((gate) => gate !== "signatures");
    if (published.wrote && (others.length > 0 || (isShared && (await settled.ledger.hasMoved()))))
      site.enqueue({ kind: "pull", number: pull.number });
    if (published.revoked || settled.commands.ranAny)
      for (const group of await queuedGroups(site, pull.trunk)) site.enqueue(group);
    await settled.commands.answer();
    if (own.review) await showFindings(subject, own.review);
  });
  if (own.review?.revision?.kind === "awaited")
    site.enqueue({ kind: "pull", number: pull.number }, new Date(own.review.revision.until));
  const fault = [own.fault, siblings, published.fault, rest].find((found) => found instanceof Failure) ?? null;
  return { pull: pull.number, commit: pull.head.sha, verdicts, fault };
}

async function siblingsOf(
  site: Site,
  pull: Pull,
  { before }: PullJob,
  gates: readonly Gate[],
): Promise<PullVerdicts[]> {
  const open = await site.repo.pulls.probablyOpen();
  promptNeighbours(site, open, pull, before === pull.head.sha ? [] : [before]);
  const siblings: PullVerdicts[] = [];
  for (const { number } of open.filter(({ number, head }) => number !== pull.number && head.sha === pull.head.sha)) {
    const sibling = await site.repo.pulls.get(number);
    if (sibling?.state !== "open" || sibling.head.sha !== pull.head.sha) continue;
    const { verdicts, fault } = await inspectPull(site, sibling, gates);
    if (fault) throw fault;
    siblings.push({ number, verdicts });
  }
  return siblings;
}

/** Pull requests on a head that this one has left no longer share its verdict. Those from its branch inherit its findings. */
function promptNeighbours(
  site: Site,
  open: readonly PullSummary[],
  pull: Pull,
  left: readonly (string | undefined)[],
): void {
  for (const { number, head } of open) {
    const inherits = pull.state === "closed" && head.label === pull.head.label;
    if (number !== pull.number && (inherits || left.includes(head.sha))) site.enqueue({ kind: "pull", number });
  }
}
