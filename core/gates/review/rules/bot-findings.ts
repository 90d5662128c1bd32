import { digestOf } from "../../../base/digest.js";
import type { FindingInput } from "../../../ledger/events.js";
import type { ThreadRecord } from "../../../ledger/thread-record.js";
import type { Redact } from "../../../policy/redact.js";
import { levelOf, type ReviewBot } from "../../../policy/review-bots.js";
import type { Post } from "../../../ports/review-threads.js";
import type { SourceFinding } from "../sources/source.js";
import type { BotActivity, Statement } from "./bot-activity.js";
import type { BotFinding } from "./bots/format.js";

const EDITED = "Someone else edited this before Teamgate read it, so it blocks whatever its severity.";

/** The ledger's `source` for the finding in a thread, by the id of its first comment. */
export function threadSourceOf(commentId: string): string {
  return `bot-thread:${commentId}`;
}

/** The start of every `source` that records part of this review or comment. */
export function postSourceOf({ id }: Post): string {
  return `bot-post:${id}:`;
}

/** Every finding of a bot. Those that are in `record` already may be among them. */
export function botFindings(activity: BotActivity, record: ThreadRecord, redact: Redact): SourceFinding[] {
  return [...threadFindings(activity, redact), ...listedFindings(activity, record, redact)];
}

/** A bot's findings have their own severities, so its Request changes blocks only if none can be read in it. */
export function hasUnreadObjection(activities: readonly BotActivity[], record: ThreadRecord, id: number): boolean {
  return activities.some(({ threads, statements }) => {
    const found = statements.find(({ review }) => review?.id === String(id));
    if (!found || found.listed?.length) return false;
    // Its threads may have been deleted since it was recorded.
    if (record.outcomes.has(`${postSourceOf(found.post)}${found.review?.commit}`)) return false;
    // A request with no text may stand for the threads of an earlier review.
    return !threads.some(({ reviewId }) => reviewId === String(id) || found.post.body.trim() === "");
  });
}

function threadFindings({ bot, format, actor, threads, statements }: BotActivity, redact: Redact): SourceFinding[] {
  const overviews = statements.filter(({ post }) => !post.isEditedByOthers);
  const grades = new Map(overviews.flatMap(({ open = [] }) => [...open]));
  const inThreads = threads.map(({ first, commit, path, line }): SourceFinding => {
    const found = { ...format.finding(first.body), ...grades.get(first.id), path, line };
    const input = inputOf(bot, found, first.isEditedByOthers, redact);
    return { kind: "finding", source: threadSourceOf(first.id), actor, at: first.at, commit, url: first.url, input };
  });

  // A review that lists its threads still shows one that was deleted before it could be recorded.
  const present = new Set(threads.map(({ first }) => first.id));
  const deleted = overviews.flatMap((statement) =>
    [...(statement.open ?? [])]
      .filter(([id]) => !present.has(id))
      .map(([id, grade]) => ({
        ...headerOf(statement),
        actor,
        source: threadSourceOf(id),
        input: inputOf(bot, grade, false, redact),
      })),
  );
  return [...inThreads, ...deleted];
}

/** A bot may list one finding in several reviews, or rewrite a comment, so the title and the file identify it. */
function listedFindings(activity: BotActivity, record: ThreadRecord, redact: Redact): SourceFinding[] {
  const { bot, actor, statements } = activity;
  const sources = [...record.outcomes.keys()];
  const known = new Set(sources.map((source) => source.split(":").at(-1)));
  return statements.flatMap((statement) => {
    const { post, review, listed = [] } = statement;
    const prefix = postSourceOf(post);
    if (post.isEditedByOthers && sources.some((source) => source.startsWith(prefix))) return [];
    // An edit may have removed findings from a review, so the edit itself blocks.
    const title = `Someone else edited a review by ${bot.login}; read its edit history`;
    const lost: BotFinding[] = post.isEditedByOthers && review ? [{ level: null, title }] : [];
    return [...listed, ...lost].flatMap((found) => {
      const input = inputOf(bot, found, post.isEditedByOthers, redact);
      // A finding with no file says too little to be told from one in another review.
      const digest = digestOf([bot.login, input.severity, found.title, found.path ?? post.id]);
      if (known.has(digest)) return [];
      known.add(digest);
      return [{ ...headerOf(statement), actor, source: `${prefix}${digest}`, input }];
    });
  });
}

function headerOf({ post, review }: Statement): Pick<SourceFinding, "kind" | "at" | "commit" | "url"> {
  return { kind: "finding", at: post.at, commit: review?.commit ?? null, url: post.url };
}

function inputOf(bot: ReviewBot, found: BotFinding, isEdited: boolean, redact: Redact): FindingInput {
  const { level: written, title, body = "", path = null, line = null } = found;
  const level = written && levelOf(bot, written);
  return {
    severity: isEdited || !level || bot.blocks.includes(level) ? "blocking" : "advisory",
    // Redact before adding to the line: a pattern may match only at its start.
    title: level ? `${level}: ${redact(title)}` : title,
    body: (isEdited ? `${EDITED}\n\n${body}` : body).trim() || null,
    path,
    line,
    direction: null,
    baseline: null,
  };
}
