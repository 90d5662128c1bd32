import { unique } from "../../../base/lists.js";
import { isAfter } from "../../../base/times.js";
import type { IsCurrent } from "../../../context/rules/recorded-change.js";
import type { FindingHistory } from "../../../ledger/thread-record.js";
import { isAccountOf } from "../../../policy/review-bots.js";
import type { Post, ReviewThread } from "../../../ports/review-threads.js";
import type { SourceClosure } from "../sources/source.js";
import { type BotActivity, reviewedCommitOf, type Statement, timeOf } from "./bot-activity.js";
import { threadSourceOf } from "./bot-findings.js";
import { withoutFences } from "./bots/markup.js";

export interface ClosingFacts {
  head: string;
  now: string;
  /** The recorded findings, by their `source`. */
  recorded: ReadonlyMap<string, FindingHistory>;
  isCurrent: IsCurrent;
}

/** The closures that a bot has made of its own findings. */
export function botClosures(activity: BotActivity, facts: ClosingFacts): SourceClosure[] {
  const { actor, format, threads, statements } = activity;
  const { head, now, recorded, isCurrent } = facts;
  const ofHead = statements.filter((statement) => head.startsWith(reviewedCommitOf(statement) ?? "-"));
  const repeated = repeatedIn(activity, ofHead, head);
  const byId = new Map(threads.map((thread) => [threadSourceOf(thread.first.id), thread]));
  const own = [...recorded].filter(([, { raised }]) => raised.actor.as === "bot" && raised.actor.login === actor.login);

  return unique([...byId.keys(), ...own.map(([source]) => source)]).flatMap((source) => {
    const [thread, history] = [byId.get(source), recorded.get(source)];
    const closure = (key: string, reason: string): SourceClosure[] => [
      { kind: "closure", source: `${source}:${key}`, of: [source], actor, at: now, commit: head, reason },
    ];
    const acts = history?.acts ?? [];
    const marked = acts.findLastIndex((act) => act.source === `${source}:marked`);
    // The request may have been deleted since it was recorded.
    const wasToldToResolve = activity.wasToldToResolve || history?.refusedClosure?.actor.login === actor.login;
    const mark = marked < 0 && thread && markOn(thread, { ...activity, wasToldToResolve }, history);
    if (mark) return closure("marked", mark);

    // Once someone has reopened it, the bot's silence does not overrule them.
    if (acts.some(({ type }) => type === "finding.reopened")) return [];
    const isLater = (review: Statement): boolean =>
      (thread?.commit ?? history?.raised.commit) !== head &&
      isAfter(timeOf(review), history?.raised.at ?? thread?.first.at ?? now);
    if (!ofHead.some(isLater) || (thread && repeated(thread))) return [];
    if (acts.some((act) => act.type === "finding.closed" && isCurrent(act.change, "whole"))) return [];
    // A push reopens a closed finding, and a bot marks each only once. So its next review renews the mark, unless the
    // push brought back the change that it had objected to.
    if (marked >= 0 && history && !isCurrent(history.raised.change, "whole"))
      return closure(head, "had closed it, and has reviewed this change since");
    return format.repeatsFindings && thread?.isOutdated
      ? closure(head, "reviewed the whole change again, and did not repeat it")
      : [];
  });
}

/** What the bot did to close this thread's finding, or null. */
function markOn(
  thread: ReviewThread,
  { bot, format, statements, wasToldToResolve }: BotActivity,
  history?: FindingHistory,
): string | null {
  const { first, replies, resolvedBy, isOutdated } = thread;
  const isMarked = ({ account, body, isEditedByOthers }: Post): boolean =>
    isAccountOf(bot, account) && !isEditedByOthers && (format.closingMark?.test(withoutFences(body)) ?? false);
  if ([first, ...replies].some(isMarked)) return "marked it as addressed or withdrawn";

  const isByBot = resolvedBy !== null && resolvedBy !== "unknown" && isAccountOf(bot, resolvedBy);
  if (isByBot && !wasToldToResolve) return "resolved its thread";
  // A bot may list a thread as resolved only because an author resolved it. Then the code must have changed too.
  const isListed = statements.some(({ post, addressed }) => !post.isEditedByOthers && addressed?.includes(first.id));
  const wasResolved = resolvedBy !== null || history?.refusedClosure !== undefined;
  return isListed && (isOutdated || !wasResolved) ? "listed it as resolved" : null;
}

/** Whether the bot's reviews of the head report this thread's finding again. */
function repeatedIn(
  { format, threads }: BotActivity,
  reviews: readonly Statement[],
  head: string,
): (thread: ReviewThread) => boolean {
  const titleOf = ({ first }: ReviewThread): string => format.finding(first.body).title.toLowerCase();
  const titles = new Set([
    ...threads.filter(({ commit }) => commit === head).map(titleOf),
    ...reviews.flatMap(({ listed = [] }) => listed.map(({ title }) => title.toLowerCase())),
  ]);
  return (thread) => titles.has(titleOf(thread)) || reviews.some(({ open }) => open?.has(thread.first.id));
}
