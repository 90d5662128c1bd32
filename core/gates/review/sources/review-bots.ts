import { isAfter, latestOf } from "../../../base/times.js";
import type { PullContext } from "../../../context/pull-context.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import { accountActor } from "../../../policy/actor.js";
import { isAccountOf } from "../../../policy/review-bots.js";
import { readBotActivity } from "../bot-reviews.js";
import { type BotActivity, reviewedCommitOf, timeOf } from "../rules/bot-activity.js";
import { botClosures } from "../rules/bot-closures.js";
import { botFindings, postSourceOf, threadSourceOf } from "../rules/bot-findings.js";
import { closerOfButton } from "./button-actor.js";
import type { SourceClosure, SourceEntry, SourceReview } from "./source.js";

/** The bots under `reviewers`: their findings, their completed reviews, and the resolving of their threads. */
export async function reviewBots(pr: PullContext, record: ThreadRecord): Promise<SourceEntry[]> {
  const entries: SourceEntry[] = [];
  const recorded = new Map(record.findings.map((history) => [history.raised.source, history]));
  const now = pr.context.now().toISOString();
  for (const activity of await readBotActivity(pr)) {
    const hasFindings = activity.threads.length > 0 || record.findings.length > 0;
    const { isCurrent } = hasFindings ? await pr.facts(record) : { isCurrent: () => false };
    const findings = botFindings(activity, record, pr.context.redact);
    // GitHub's clock may be ahead of this one, and a closure must be recorded after its finding.
    const at = latestOf([now, ...findings.map((finding) => finding.at)]) ?? now;
    entries.push(
      ...findings,
      ...(await completedReviews(pr, record, activity)),
      ...botClosures(activity, { head: pr.pull.head.sha, now: at, recorded, isCurrent }),
      ...(await resolvedByOthers(pr, record, activity, at)),
    );
  }
  return entries;
}

async function completedReviews(
  pr: PullContext,
  record: ThreadRecord,
  { actor, statements }: BotActivity,
): Promise<SourceReview[]> {
  const fresh: SourceReview[] = [];
  for (const statement of statements) {
    const named = reviewedCommitOf(statement);
    const source = `${postSourceOf(statement.post)}${named}`;
    if (!named || record.outcomes.has(source)) continue;
    const commit = (await pr.comparison()).commits.find(({ hash }) => hash.startsWith(named))?.hash;
    if (commit) fresh.push({ kind: "review", source, actor, at: timeOf(statement), commit });
  }
  // Changing the base branch changes the diff, so only reviews given after that count.
  const retargetedAt = fresh.length > 0 ? (await pr.events()).retargetedAt : null;
  return fresh.filter(({ at }) => !retargetedAt || isAfter(at, retargetedAt));
}

/** Each account's Resolve is recorded once, as GitHub does not say when it was pressed. Rights are checked later. */
async function resolvedByOthers(
  pr: PullContext,
  record: ThreadRecord,
  { bot, threads, wasToldToResolve }: BotActivity,
  at: string,
): Promise<SourceClosure[]> {
  const closures: SourceClosure[] = [];
  for (const { first, resolvedBy } of threads) {
    if (!resolvedBy) continue;
    const account = resolvedBy === "unknown" ? { login: "an unnamed account", isBot: true } : resolvedBy;
    const finding = threadSourceOf(first.id);
    const source = `${finding}:resolved:${account.id ?? "unknown"}`;
    const isOwn = isAccountOf(bot, account);
    if (record.outcomes.has(source) || (isOwn && !wasToldToResolve)) continue;

    const actor = resolvedBy === "unknown" || isOwn ? accountActor(account) : await closerOfButton(pr, record, account);
    const reason = isOwn ? "resolved the thread when told to" : "resolved the thread";
    closures.push({ kind: "closure", source, of: [finding], actor, at, commit: null, reason });
  }
  return closures;
}
