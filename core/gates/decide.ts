import type { WaiverGranted } from "../../schema/generated/ledger-event.js";
import { attempt, Failure, isRetryable } from "../base/failure.js";
import { t } from "../base/text.js";
import type { PullDiff } from "../context/pull-diff.js";
import { type LedgerEvent, REPAIR, UnreadableLedger } from "../ledger/events.js";
import type { Ledger } from "../ledger/ledger.js";
import { threadPath } from "../ledger/paths.js";
import { foldThread } from "../ledger/thread-record.js";
import { nameOf } from "../policy/actor.js";
import type { Account } from "../policy/commenter.js";
import { type Gate, isAdmissionName, undecided, type Verdict } from "../verdict/verdict.js";
import { anOwner, ownerLineAdvice, RECHECK, waiver } from "../verdict/ways-out.js";

interface Decision {
  verdict: Verdict;
  fault: Failure | null;
}

export interface GateRule {
  gate: Gate;
  judge(): Promise<Verdict>;
  /** Who opened the pull request, where that has been read. */
  opener?: Account;
  /** Digests of texts that a waiver must cover, in addition to the diff. */
  mustCover?(): Promise<string[]>;
  /** Waivers older than this are ignored: the owner could not have seen what was posted at this time. */
  mustFollow?: string | null;
}

/** Runs one gate. An error makes it undecided, never passed. An owner can waive a gate that does not pass. */
export async function decide(rule: GateRule, pr: PullDiff, ledger: Ledger): Promise<Decision> {
  const { gate } = rule;
  const { context, pull } = pr;
  const judged = context.policyError ?? (await attempt(() => rule.judge()));
  // A red marker cannot be waived: `/teamgate fix` and `/teamgate clear` get past it, and are recorded on it.
  if (!(judged instanceof Failure) && (judged.state === "passed" || gate === "red-marker"))
    return { verdict: judged, fault: null };

  const granted = await attempt(() => waiverFor(rule, pr, ledger));
  if (granted && !(granted instanceof Failure)) {
    const headline = t`Waived by ${nameOf(granted.actor)}: ${context.redact(granted.reason)}`;
    const waived: Verdict = { gate, state: "passed", headline, waysOut: [], details: [] };
    if (gate !== "red-marker" || !context.rulesets) return { verdict: waived, fault: null };
    // The ledger or the policy may be unreadable, so only the branch's rules can say what a freeze ruleset requires.
    const required = await attempt(() => context.repo.requiredChecks(pull.trunk));
    if (required instanceof Failure) return { verdict: waived, fault: required };
    return { verdict: { ...waived, admissions: required.filter(isAdmissionName) }, fault: null };
  }

  const outcome = judged instanceof Failure ? judged : (granted ?? judged);
  const fault =
    [judged, granted].find((found): found is Failure => found instanceof Failure && isRetryable(found)) ?? null;
  const verdict = outcome instanceof Failure ? undecided(gate, outcome) : outcome;
  const isDamaged = [judged, granted].some((found) => found instanceof UnreadableLedger && found.isRepairable);
  const waysOut = [
    ...verdict.waysOut,
    ...(fault ? [RECHECK] : []),
    ...(isDamaged ? [{ who: t`To repair the ledger, ${anOwner(context.policy)} comments:`, commands: [REPAIR] }] : []),
    ...(granted instanceof UnreadableLedger ? [] : [waiver(gate, pull.head.sha, context.policy)]),
    ...(rule.opener ? ownerLineAdvice(rule.opener, context.policy) : []),
  ];
  return { verdict: { ...verdict, waysOut }, fault };
}

async function waiverFor(
  { gate, mustCover, mustFollow }: GateRule,
  pr: PullDiff,
  ledger: Ledger,
): Promise<WaiverGranted | null> {
  const waivers = waiversOf(await ledger.events(threadPath(pr.pull.number)), gate).filter(
    ({ at }) => !mustFollow || Date.parse(at) >= Date.parse(mustFollow),
  );
  if (waivers.length === 0) return null;

  const isCurrent = await pr.changeMatcher(waivers.map(({ change }) => change));
  const texts = (await mustCover?.()) ?? [];
  const covers = (granted: WaiverGranted): boolean => {
    const covered = new Set(granted.covers);
    return texts.every((text) => covered.has(text));
  };
  return waivers.findLast((granted) => isCurrent(granted.change, "whole") && covers(granted)) ?? null;
}

/** A gate's waivers, for any version of the change. A blocking finding cancels the review waivers given before it. */
function waiversOf(events: readonly LedgerEvent[], gate: Gate): WaiverGranted[] {
  const isWaiver = (event: LedgerEvent): event is WaiverGranted =>
    event.type === "waiver.granted" && event.gate === gate;
  if (gate !== "review" || !events.some(isWaiver)) return events.filter(isWaiver);

  const { findings, reviews, refusedReviews } = foldThread(events);
  if (refusedReviews.length > 0) return [];
  // A review that repeats an open finding tells the owner nothing new.
  const byReview = new Set(reviews.map(({ source }) => source));
  const blocks = new Set<LedgerEvent>(
    findings
      .filter(({ raised }) => raised.claim.severity === "blocking")
      .flatMap(({ raised, acts }) => [
        raised,
        ...acts.filter(({ type, source }) => type === "finding.reopened" && !byReview.has(source)),
      ]),
  );
  return events.slice(events.findLastIndex((event) => blocks.has(event)) + 1).filter(isWaiver);
}
