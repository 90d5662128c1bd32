import { inParallel } from "../../base/in-parallel.js";
import type { PullContext } from "../../context/pull-context.js";
import type { Gate } from "../../verdict/verdict.js";
import { inspectPull, type PullVerdicts } from "./inspect-pull.js";

/**
 * Enqueues the open pull requests that this one affects: those that no longer share its head, and those from its
 * branch, which inherit its findings once it closes. Returns the others on its current head.
 */
export async function enqueueRelatedPulls(
  { context, pull }: PullContext,
  before: string | undefined,
): Promise<number[]> {
  const others = (await context.repo.pulls.probablyOpen()).filter(({ number }) => number !== pull.number);
  for (const { number, head } of others) {
    const isLeft = head.sha === pull.head.sha ? pull.state !== "open" : head.sha === before;
    if (isLeft || (pull.state === "closed" && head.label === pull.head.label))
      context.enqueue({ kind: "pull", number });
  }
  return others.filter(({ head }) => head.sha === pull.head.sha).map(({ number }) => number);
}

/** Enqueues the other open pull requests that hold one of these commits, as its findings follow it there. */
export async function enqueuePullsHolding(
  { context, pull }: PullContext,
  commits: readonly string[] = [],
): Promise<void> {
  if (!context.writes.ledger) return;
  const numbers = (await inParallel(commits, (commit) => context.repo.pulls.openWith(commit))).flat();
  for (const number of new Set(numbers)) if (number !== pull.number) context.enqueue({ kind: "pull", number });
}

/** The verdicts of the given pull requests, if they are still open on the same head. */
export async function siblingVerdicts(
  { context, pull }: PullContext,
  numbers: readonly number[],
  gates: readonly Gate[],
): Promise<PullVerdicts[]> {
  const siblings: PullVerdicts[] = [];
  for (const number of numbers) {
    const sibling = await context.repo.pulls.get(number);
    if (sibling?.state !== "open" || sibling.head.sha !== pull.head.sha) continue;
    const { verdicts, fault } = await inspectPull(context, sibling, gates);
    if (fault) throw fault;
    siblings.push({ number, verdicts });
  }
  return siblings;
}
