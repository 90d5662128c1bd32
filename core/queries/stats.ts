import type { ObservedStats, StatsReport } from "../../schema/generated/reports/stats.js";
import { attemptOrRetry, Failure } from "../base/failure.js";
import { inParallel } from "../base/in-parallel.js";
import { PullContext } from "../context/pull-context.js";
import { integrationBranches, type RepoContext } from "../context/repo-context.js";
import { floorOf } from "../gates/review/rules/convergence-floor.js";
import { Ledger } from "../ledger/ledger.js";
import { flakesPath, threadPath } from "../ledger/paths.js";
import { foldThread } from "../ledger/thread-record.js";
import type { Policy } from "../policy/policy.js";
import type { ListedPull } from "../ports/pulls.js";
import { isAgainst } from "../verdict/observed.js";
import { checkName, type Verdict } from "../verdict/verdict.js";
import { readOverview } from "./overview.js";
import { branchStats } from "./stats/branches.js";
import { authorStats, type PullHistory, reviewerStats } from "./stats/pulls.js";
import { markerEventsSince } from "./timeline.js";

const DAY_MS = 86_400_000;

/** At two or three API calls each, this stays within a personal token's hourly rate limit. */
const MOST_PULLS = 1000;

export type Stats = Omit<StatsReport, "schema" | "repository" | "observed">;

export async function statsReport(context: RepoContext, days: number): Promise<StatsReport> {
  const { policy, repo } = context;
  const stats = await readStats(context, days, MOST_PULLS);
  const open = policy.settings.policies.observe.length > 0 ? (await readOverview(context)).pulls : [];
  const schema = { name: "teamgate.stats", version: 1 } as const;
  return { schema, repository: repo.name, ...stats, observed: wouldStop(policy, open) };
}

/** For each observed gate, how many of the open pull requests it would stop. */
export function wouldStop({ settings }: Policy, open: readonly { verdicts: Verdict[] }[]): ObservedStats[] {
  const against = open.flatMap(({ verdicts }) => verdicts).filter(isAgainst);
  return settings.policies.observe.map((gate) => ({
    gate: checkName(gate),
    open: open.length,
    would_stop: against.filter((verdict) => verdict.gate === gate).length,
  }));
}

/** Counts the last days. It reads only the ledger files and the pull requests that changed in them. */
export async function readStats(context: RepoContext, days: number, mostPulls: number): Promise<Stats> {
  const { repo, policy, redact } = context;
  const ledger = new Ledger(repo.ledger);
  const until = context.now();
  const from = new Date(until.getTime() - days * DAY_MS);
  const months = Array.from({ length: days + 1 }, (_, day) => flakesPath(new Date(from.getTime() + day * DAY_MS)));
  const [markerEvents, flakes, branches, listed] = await Promise.all([
    markerEventsSince(repo.ledger, ledger, from),
    inParallel([...new Set(months)], (path) => ledger.events(path)),
    integrationBranches(context),
    repo.pulls.updatedSince(from, mostPulls + 1),
  ]);

  const unreadable: number[] = [];
  const found = await inParallel(listed.slice(0, mostPulls), async (pull) => {
    const history = await attemptOrRetry(() => historyOf(context, ledger, pull, from));
    if (!(history instanceof Failure)) return history ?? [];
    unreadable.push(pull.number);
    return [];
  });
  const histories = found.flat();
  const opened = histories.filter(({ pull }) => new Date(pull.openedAt) >= from);
  const shown = <Row extends { name: string }>(rows: readonly Row[]): Row[] =>
    rows.map((row) => ({ ...row, name: redact(row.name) }));
  return {
    from: from.toISOString(),
    until: until.toISOString(),
    pulls: { read: found.length, more: listed.length > mostPulls, unreadable: unreadable.sort((a, b) => a - b) },
    reviewers: shown(reviewerStats(histories, from)),
    authors: shown(authorStats(opened, markerEvents, policy.settings.notify.length > 0)),
    branches: shown(branchStats(branches, [...markerEvents, ...flakes.flat()], from, until)),
  };
}

/** Null for an older pull request with nothing recorded in the period. */
async function historyOf(
  context: RepoContext,
  ledger: Ledger,
  pull: ListedPull,
  from: Date,
): Promise<PullHistory | null> {
  const events = await ledger.events(threadPath(pull.number));
  if (![pull.openedAt, ...events.map(({ at }) => at)].some((time) => new Date(time) >= from)) return null;
  const record = foldThread(events);
  // A list gives no counts of comments, and finding the authors needs none.
  const authors = await new PullContext(context, { ...pull, commentCount: 0, inlineCommentCount: 0 }).authors(record);
  const floor = floorOf(record, authors, context.policy.settings.policies["review-floor"]);
  return { pull, events, record, authors, floor };
}
