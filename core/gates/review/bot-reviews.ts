import type { PullContext } from "../../context/pull-context.js";
import { isAuthor } from "../../context/rules/authors.js";
import type { ThreadRecord } from "../../ledger/thread-record.js";
import { isSameActor } from "../../policy/actor.js";
import { activityOf, type BotActivity, reviewedCommitOf } from "./rules/bot-activity.js";
import { formatOf } from "./rules/bots/index.js";
import type { AwaitedBot } from "./rules/review-state.js";
import { type Coverage, reviewsMissing } from "./rules/reviewers.js";

const activities = new WeakMap<PullContext, Promise<BotActivity[]>>();

/** What each bot under `reviewers` has done. It is read once for each `PullContext`, and never if there is no bot. */
export function readBotActivity(pr: PullContext): Promise<BotActivity[]> {
  const activity = activities.get(pr) ?? fetchActivity(pr);
  activities.set(pr, activity);
  return activity;
}

async function fetchActivity({ context: { policy, repo }, pull }: PullContext): Promise<BotActivity[]> {
  const { reviewers } = policy.settings;
  if (reviewers.length === 0) return [];
  const checks = await Promise.all(
    reviewers.map((bot) => {
      const { check } = formatOf(bot);
      return check ? repo.reviewThreads.checkBy(pull.head.sha, check.name, bot.login) : null;
    }),
  );
  // Read after the checks, so that it has the findings of any review that a check calls finished.
  const discussion = await repo.reviewThreads.discussion(pull.number);
  return reviewers.map((bot, index) => activityOf(bot, discussion, checks[index] ?? null, pull.head.sha));
}

/** While reviews are missing, why each bot does not make up for them. */
export async function awaitedBots(pr: PullContext, record: ThreadRecord, coverage: Coverage): Promise<AwaitedBot[]> {
  if (coverage.reviewsMissing === 0) return [];
  const authors = await pr.authors(record);
  const { policies } = pr.context.policy.settings;
  return (await readBotActivity(pr)).flatMap(({ bot, actor, statements }): AwaitedBot[] => {
    const name = bot.name ?? bot.login;
    const awaited = (why: string, couldCount: boolean): AwaitedBot[] => [{ name, why, couldCount }];
    if (isAuthor(actor, authors)) return awaited("wrote part of this change, so its review does not count", false);
    if (reviewsMissing([actor], authors, { ...policies, "review-count": 1 }) > 0)
      return awaited("is not known to be of another lab than every author, so its review is not enough", false);
    if (coverage.reviewers.some((reviewer) => isSameActor(reviewer, actor))) return [];

    const latest = statements.findLast(({ status }) => status);
    if (latest?.status?.kind === "not-reviewed") return awaited(latest.status.why, true);
    return awaited(latest && reviewedCommitOf(latest) ? "reviewed an earlier change" : "has not reviewed yet", true);
  });
}
