import { compareTimes } from "../../../base/times.js";
import type { Actor } from "../../../ledger/events.js";
import { botActor, isAccountOf, type ReviewBot } from "../../../policy/review-bots.js";
import type { Discussion, Post, ReviewThread, SubmittedReview } from "../../../ports/review-threads.js";
import { type BotFormat, type BotReport, type BotStatus, completed, notReviewed } from "./bots/format.js";
import { formatOf } from "./bots/index.js";

/** One of a bot's reviews, comments or check runs, and what it says. */
export interface Statement extends BotReport {
  post: Post;
  /** Null for a comment or a check run. */
  review: SubmittedReview | null;
}

/** What one review bot has done on a pull request. */
export interface BotActivity {
  bot: ReviewBot;
  format: BotFormat;
  actor: Actor;
  threads: ReviewThread[];
  /** Oldest first. */
  statements: Statement[];
  /** Someone told it to resolve its threads, so its Resolve is not its own judgement. */
  wasToldToResolve: boolean;
}

/** `check` is the bot's check run on `head`, if it gives its result there. */
export function activityOf(bot: ReviewBot, discussion: Discussion, check: Post | null, head: string): BotActivity {
  const format = formatOf(bot);
  const isOwn = ({ account }: Post): boolean => account.isBot && isAccountOf(bot, account);
  const threads = discussion.threads.filter(({ first }) => isOwn(first));
  const statements: Statement[] = [
    ...discussion.reviews
      .filter(isOwn)
      .map((review) => ({ ...reportOfReview(bot, review, threads), post: review, review })),
    ...discussion.comments.filter(isOwn).map((post) => ({ ...format.comment(post.body), post, review: null })),
  ];
  const status = check && format.check?.status(check.body);
  if (check && status)
    statements.push({
      post: check,
      review: null,
      status: status.kind === "completed" ? { ...status, commit: head } : status,
    });

  const listedCount = statements.reduce((sum, { listed = [] }) => sum + listed.length, 0);
  const shownFor = ({ review, listed = [] }: Statement): number =>
    review
      ? threads.filter(({ reviewId }) => reviewId === review.id).length + listed.length
      : threads.length + listedCount;
  const texts = [
    ...discussion.comments,
    ...discussion.reviews,
    ...discussion.threads.flatMap(({ first, replies }) => [first, ...replies]),
  ];
  // The bot's own help text names the command, so of its posts only the confirmation counts.
  const isTelling = (post: Post): boolean => {
    const found = format.toldToResolve?.exec(post.body)?.[0];
    return found !== undefined && found.startsWith("@") !== isOwn(post);
  };
  return {
    bot,
    format,
    actor: botActor(bot),
    threads,
    statements: statements
      .map((statement) => ({ ...statement, status: trustedStatus(statement, shownFor(statement)) }))
      .sort((a, b) => compareTimes(timeOf(a), timeOf(b))),
    wasToldToResolve: texts.some(isTelling),
  };
}

export function timeOf({ review, post }: Statement): string {
  return review?.submittedAt ?? post.at;
}

/** The commit of a completed review, which may be only the start of a hash. Otherwise null. */
export function reviewedCommitOf({ status, review }: Statement): string | null {
  return status?.kind === "completed" ? (review?.commit ?? status.commit) : null;
}

function reportOfReview(bot: ReviewBot, review: SubmittedReview, threads: readonly ReviewThread[]): BotReport {
  // A reply in a thread makes an empty review, which proves nothing.
  const report = review.body.trim() === "" ? {} : formatOf(bot).review(review.body);
  const hasThreads = threads.some(({ reviewId }) => reviewId === review.id);
  const isDecisive = review.state === "APPROVED" || review.state === "CHANGES_REQUESTED";
  return !bot.name && (hasThreads || isDecisive) ? { status: completed() } : report;
}

function trustedStatus({ status, post }: Statement, shown: number): BotStatus | undefined {
  if (status?.kind !== "completed") return status;
  if (post.isEditedByOthers) return notReviewed("posted a result that someone else has edited");
  return (status.count ?? 0) > shown ? notReviewed("reported more findings than can be read here") : status;
}
