import type { PullContext } from "../../context/pull-context.js";
import type { Ledger } from "../../ledger/ledger.js";
import { threadPath } from "../../ledger/paths.js";
import type { FindingAct } from "../../ledger/thread-record.js";
import { type FindingsFrom, findingsOnHeldCommits } from "./blocked-commits.js";
import { nextFindingNumber } from "./rules/findings.js";

/**
 * Pull requests from the same branch that were closed unmerged since it last merged into this base, newest first.
 * Merges into other bases are ignored, or merging into a scratch branch would drop every finding.
 */
export async function predecessorsOf({ context, pull }: PullContext): Promise<number[]> {
  // If GitHub cannot resolve the `head` filter, as for a deleted fork, it lists every pull request.
  const ended = (await context.repo.pulls.closedFrom(pull.head.label)).filter(
    ({ head }) => head.label === pull.head.label,
  );
  const landed = ended.findIndex(({ state, trunk }) => state === "merged" && trunk === pull.trunk);
  return ended
    .slice(0, landed < 0 ? undefined : landed)
    .flatMap(({ number, state }) => (state === "closed" ? [number] : []));
}

export async function inheritFindings(pr: PullContext, ledger: Ledger): Promise<void> {
  const { number, state } = pr.pull;
  if (state !== "open" || (await ledger.tip()).kind === "unused") return;
  const predecessors = await predecessorsOf(pr);
  for (const earlier of predecessors) {
    await copyFindings(ledger, { pull: earlier, findings: (await ledger.thread(earlier)).findings }, number);
    await copySignings(ledger, earlier, pr);
  }
  // The newest already has the older ones' refused reviews, except those that were sent again.
  if (predecessors[0]) await copyRefusedReviews(ledger, predecessors[0], number);
  for (const found of await findingsOnHeldCommits(pr, ledger)) await copyFindings(ledger, found, number);
}

/** Closures are copied too, also those made since the last copy, but apply here only if they hold for this change. */
async function copyFindings(ledger: Ledger, { pull: from, findings }: FindingsFrom, to: number): Promise<void> {
  const here = await ledger.thread(to);
  const copies = new Map(here.findings.map((copy) => [copy.raised.origin ?? `${to}:${copy.raised.finding}`, copy]));
  let next = nextFindingNumber(here);
  for (const { raised, acts } of findings) {
    const origin = raised.origin ?? `${from}:${raised.finding}`;
    const copy = copies.get(origin);
    const [finding, source] = [copy?.raised.finding ?? `F${next++}`, `inherited:${origin}`];
    await ledger.add(
      threadPath(to),
      ...(copy ? [] : [{ ...raised, finding, origin, source }]),
      ...actsAfter(copy?.acts ?? [], acts).map((act) => ({ ...act, findings: [finding], source })),
    );
  }
}

/** Leaves out what is known, and what is older than the last known act, which it must not override. */
function actsAfter(known: readonly FindingAct[], acts: readonly FindingAct[]): FindingAct[] {
  const last = Math.max(0, ...known.map(({ at }) => Date.parse(at)));
  return acts.filter(
    ({ at, type }) => Date.parse(at) >= last && !known.some((act) => act.at === at && act.type === type),
  );
}

/** A `/teamgate sign` still covers the same commits in a new pull request, but not its new body. */
async function copySignings(ledger: Ledger, from: number, pr: PullContext): Promise<void> {
  const { number } = pr.pull;
  const { outcomes } = await ledger.thread(number);
  const signings = (await ledger.thread(from)).signings.filter(({ source }) => !outcomes.has(source));
  if (signings.length === 0) return;
  const here = new Set((await pr.comparison()).commits.map(({ hash }) => hash));
  const kept = signings.filter(({ commits }) => commits.some((hash) => here.has(hash)));
  await ledger.add(threadPath(number), ...kept.map((signing) => ({ ...signing, body: false })));
}

/** A refused review may contain blocking findings that were never recorded. */
async function copyRefusedReviews(ledger: Ledger, from: number, to: number): Promise<void> {
  const { outcomes } = await ledger.thread(to);
  const { refusedReviews } = await ledger.thread(from);
  await ledger.add(threadPath(to), ...refusedReviews.filter(({ source }) => !outcomes.has(source)));
}
