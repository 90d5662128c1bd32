import { attempt, Failure, isRetryable } from "../base/failure.js";
import { inParallel } from "../base/in-parallel.js";
import { integrationBranches, type RepoContext } from "../context/repo-context.js";
import { withCurrentFixes } from "../gates/red-marker/gate.js";
import { redactedMarker } from "../gates/red-marker/report.js";
import { hasEnded, lastingFreeze } from "../gates/red-marker/rules/markers.js";
import { markerVerdictOn, pullsByHead } from "../jobs/pull/inspect-pull.js";
import type { Marker } from "../ledger/events.js";
import { Ledger } from "../ledger/ledger.js";
import type { PullSummary } from "../ports/pulls.js";
import { asPosted } from "../verdict/observed.js";
import { type Gate, undecided, type Verdict } from "../verdict/verdict.js";
import { postedReader } from "./posted-verdict.js";

export interface BranchState {
  name: string;
  state: "green" | "red" | "undecided";
  /** Present when all of its markers are freezes. `state` is then "red". */
  frozen?: true;
  /** The names whose failure turns it red, besides `teamgate/suite`. */
  suites: string[];
  /** Whether the settings name a branch that does not exist. Only the status page looks. */
  isMissing?: boolean;
}

export interface Overview {
  /** Why every verdict is undecided: the policy or the ledger cannot be read. */
  problem: Failure | null;
  /** The integration branches. */
  branches: BranchState[];
  /** On any branch, oldest first, with forbidden text withheld. */
  markers: Marker[];
  /** Newest first, each with its three verdicts. */
  pulls: { pull: PullSummary; verdicts: Verdict[] }[];
}

const POSTED_GATES: readonly Gate[] = ["signatures", "review"];

/**
 * A repository's state, at about one read per pull request and no writes. The red-marker gate is judged here. The other
 * two are shown as last posted.
 */
export async function readOverview(context: RepoContext, limit: number = Number.POSITIVE_INFINITY): Promise<Overview> {
  const ledger = new Ledger(context.repo.ledger);
  const [log, names, open] = await Promise.all([
    attempt(() => ledger.markers()),
    integrationBranches(context),
    limit > 0 ? context.repo.pulls.open() : [],
  ]);
  const problem = context.policyError ?? (log instanceof Failure ? log : null);
  if (problem && isRetryable(problem)) throw problem;
  const markers = log instanceof Failure ? [] : log.open.filter((marker) => !hasEnded(marker, context.now()));
  const branches = await inParallel(names, async (name): Promise<BranchState> => {
    const own = markers.filter(({ branch }) => branch === name);
    const isUnrecorded = (await context.listUnrecorded()).some(({ branch }) => branch === name);
    const state = problem ? "undecided" : own.length > 0 || isUnrecorded ? "red" : "green";
    const frozen = state === "red" && !isUnrecorded && lastingFreeze(own) !== undefined;
    return { name: context.redact(name), state, ...(frozen && { frozen }), suites: await context.suitesOf(name) };
  });

  const [onHead, postedOn] = [pullsByHead(open), postedReader(context.repo.results, POSTED_GATES)];
  const pulls = await inParallel(open.toSorted((a, b) => b.number - a.number).slice(0, limit), async (pull) => {
    const marker = problem
      ? asPosted(undecided("red-marker", problem), context.policy)
      : (await markerVerdictOn(context, ledger, onHead.get(pull.head.sha) ?? [])).verdicts;
    return { pull, verdicts: [await postedOn(pull.head.sha), marker].flat() };
  });
  const shown = await inParallel(markers, async (marker) =>
    redactedMarker(await withCurrentFixes(context, marker), context.redact),
  );
  return { problem, branches, markers: shown, pulls };
}
