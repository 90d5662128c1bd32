import { markdownOf } from "../base/markdown.js";
import { type Block, code, list, own, paragraph, t } from "../base/text.js";
import { COMMENT_COMMANDS } from "./table.js";

/** The outcome of one command. Every later job tries a postponed command again. */
export type Answer = { kind: "done" | "help" } | { kind: "refused" | "postponed"; line: number; why: string };

/** The hidden first line of the reply, which tells later jobs that it was posted. Null if no reply is needed. */
export function replyTag(commentId: number | string, answers: readonly Answer[]): string | null {
  if (answers.every(({ kind }) => kind === "done")) return null;
  return `<!-- teamgate:${answers.some(({ kind }) => kind === "postponed") ? "postponed" : "reply"} ${commentId} -->`;
}

export function replyTo(url: string, answers: readonly Answer[]): string {
  const comment = [{ label: "this comment", url }];
  const refusals = answers.flatMap((answer): Block[] => {
    if (!("why" in answer)) return [];
    const isFinal = answer.kind === "refused";
    return [
      paragraph(
        t`The command on line ${answer.line} of ${comment} ${own(isFinal ? "was not run" : "cannot run yet")}:`,
      ),
      code("text", [answer.why]),
      paragraph(
        isFinal
          ? t`Editing that comment does nothing. Put your next command in a new one.`
          : t`It will run by itself once that is fixed.`,
      ),
    ];
  });
  return markdownOf([...refusals, ...(answers.some(({ kind }) => kind === "help") ? helpBlocks() : [])]);
}

function helpBlocks(): Block[] {
  return [
    paragraph(
      t`Start a line of a new comment with a command. Commands in quotes, in code and in edited comments do not run. ${"<sha>"} is a commit's full hash, all 40 digits.`,
    ),
    list(COMMENT_COMMANDS.map(({ usage, does, who }) => t`${`/teamgate ${usage}`} ${own(`${does} Who: ${who}.`)}`)),
    paragraph(
      t`An agent ends the comment with its signature. A person whose account agents also use ends it with ${"Owner: <login>"}. A seat is an agent that the team file lists.`,
    ),
  ];
}
