import type { Gate } from "../../report/verdict.js";
import { inspectPull, type PullVerdicts } from "./inspect-pull.js";
import type { PullCase } from "./pull-case.js";

/**
 * Prompts the open pull requests that this one bears on, and gives those on its head.
 * Any on a head that it has left no longer share its verdict; any from its branch inherit its findings once it closes.
 */
export async function promptNeighbours({ site, pull }: PullCase, before: string | undefined): Promise<number[]> {
  const others = (await site.repo.pulls.probablyOpen()).filter(({ number }) => number !== pull.number);
  for (const { number, head } of others) {
    const isLeft = head.sha === pull.head.sha ? pull.state !== "open" : head.sha === before;
    if (isLeft || (pull.state === "closed" && head.label === pull.head.label)) site.enqueue({ kind: "pull", number });
  }
  return others.filter(({ head }) => head.sha === pull.head.sha).map(({ number }) => number);
}

/** The verdicts of those of these pull requests that are still open on the same head. */
export async function siblingVerdicts(
  { site, pull }: PullCase,
  numbers: readonly number[],
  gates: readonly Gate[],
): Promise<PullVerdicts[]> {
  const siblings: PullVerdicts[] = [];
  for (const number of numbers) {
    const sibling = await site.repo.pulls.get(number);
    if (sibling?.state !== "open" || sibling.head.sha !== pull.head.sha) continue;
    const { verdicts, fault } = await inspectPull(site, sibling, gates);
    if (fault) throw fault;
    siblings.push({ number, verdicts });
  }
  return siblings;
}
