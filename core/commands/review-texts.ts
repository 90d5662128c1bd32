import { digestOf } from "../base/digest.js";
import { dig } from "../base/documents/conform.js";
import type { PullContext } from "../context/pull-context.js";
import { linesOf } from "../policy/lines.js";
import type { Comment } from "../ports/threads.js";
import type { Command } from "./definition.js";
import { invalidCommand, type ParsedCommand } from "./read-comment.js";

/** A text that may hold commands. `inReview` is set for a review's body or an inline comment. */
export interface PostedText extends Comment {
  inReview?: { key: string; url: string; path: string | null; line: number | null };
}

/**
 * The bodies of GitHub's reviews, and their inline comments. Neither shows whether it was edited, so they can only add
 * findings. They get no reaction: the finding is listed, and anything else gets a reply.
 */
export async function reviewTexts(pr: PullContext): Promise<PostedText[]> {
  const submittedAt = new Map((await pr.reviews()).map(({ id, at }) => [id, at]));
  const fixed = { edited: false, acknowledged: false };
  const bodies = (await pr.reviews()).map(({ id, account, body, at, url }) => ({
    ...{ ...fixed, id, account, body, createdAt: at },
    inReview: { key: `review-${id}`, url, path: null, line: null },
  }));
  const inline = (await pr.inlineComments()).map(({ id, reviewId, account, body, createdAt, url, path, line }) => ({
    // An inline comment is dated when it was drafted, but nobody sees it until its review is submitted.
    ...{ ...fixed, id, account, body, createdAt: submittedAt.get(reviewId ?? 0) ?? createdAt },
    inReview: { key: `inline-${id}`, url, path, line },
  }));
  return [...bodies, ...inline];
}

/** The command's id in the ledger. It goes by the line's text, so that an edit neither repeats nor hides a command. */
export function sourceInReview(key: string, body: string, { line }: ParsedCommand): string {
  return `${key}:${digestOf(linesOf(body.replace(/\r\n?/g, "\n"))[line - 1] ?? "")}`;
}

/** What a command becomes in a review: a finding stays one, and anything else is refused. */
export function commandInReview(command: Command): Command {
  if (command.name === "finding") return command;
  const inputs = "args" in command ? dig(command.args, "inputs") : undefined;
  const isClean = Array.isArray(inputs) && inputs.length === 0;
  // A refused `review` makes the gate wait until it is sent again, which a review without findings need not.
  const name = command.name === "review" && isClean ? "" : command.name;
  return invalidCommand(
    name,
    "Only /teamgate finding works in a review or an inline comment. Post this as a comment on the Conversation tab.",
  );
}
