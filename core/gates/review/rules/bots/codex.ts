import { dig, parsedJson } from "../../../../base/documents/conform.js";
import {
  type BotFinding,
  type BotFormat,
  type BotReport,
  completed,
  NOT_REVIEWED,
  notReviewed,
  type Refusals,
  refusalIn,
  withUnread,
} from "./format.js";
import { findingIn, piecesOf, placeOf } from "./markup.js";

const BADGE = /^\*\*(?:<sub>)*!\[(P\d) Badge\]\([^)\n]*\)(?:<\/sub>)*(.*)/;
const BLOB_LINK = /^https:\/\/\S{1,300}?\/blob\/[0-9a-f]{40}\/([^\s#]+)(?:#L(\d+))?\S*$/gm;
const HEADING = /^### 💡 Codex Review/m;

const REFUSALS: Refusals = [
  [/^You have reached your Codex usage limits/m, NOT_REVIEWED.limited],
  [/^To use Codex here,/m, NOT_REVIEWED.notSetUp],
  [/^Codex Review: Something went wrong/m, NOT_REVIEWED.failed],
];

export const CODEX: BotFormat = {
  repeatsFindings: true,
  finding,
  // Codex submits a review only if it has a finding, so one that shows none is not clean.
  review: (text) =>
    HEADING.test(text)
      ? { status: completed(null, "1"), listed: listedIn(text) }
      : { status: statusIn(text) ?? NOT_REVIEWED.unknown },
  comment: (text) => (HEADING.test(text) ? { listed: listedIn(text) } : { status: statusIn(text) }),
};

function finding(written: string): BotFinding {
  const text = written.trim();
  const [badge = "", level, title] = BADGE.exec(text) ?? [];
  return findingIn(text.slice(badge.length).replace(/^Useful\? React with.*/m, ""), level, title);
}

function listedIn(text: string): BotFinding[] {
  const listed = piecesOf(text, BLOB_LINK).map(({ match: [, path, line], rest }) => ({
    ...finding(rest),
    ...placeOf(path, line),
  }));
  return withUnread(listed, text.match(/!\[P\d Badge\]/g)?.length ?? 0);
}

/** The account also answers as a coding agent, so a result must open the comment. */
function statusIn(written: string): BotReport["status"] {
  const text = written.trim();
  if (text.startsWith("<!-- codex-pull-request-review-summary -->")) return statusOfSummary(text);
  if (!/^(<!--.{0,100}-->\s*)?Codex Review: Didn't find any major issues/.test(text)) return refusalIn(text, REFUSALS);
  const commit = /^\*\*Reviewed commit:\*\* `([0-9a-f]{10,40})`/m.exec(text)?.[1];
  return commit ? completed(commit) : notReviewed("did not say which commit it reviewed");
}

function statusOfSummary(text: string): BotReport["status"] {
  const state = dig(parsedJson(/^<!-- codex-review-state:v1 (.*) -->$/m.exec(text)?.[1] ?? ""), "code_review");
  const [status, commit] = [dig(state, "status"), dig(state, "commit_sha")];
  if (status === "running" || status === "failed") return NOT_REVIEWED[status];
  if (status !== "completed" || typeof commit !== "string" || !/^[0-9a-f]{40}$/.test(commit)) return undefined;
  // With findings, only the review that holds them counts. This comment may be visible before they are.
  return dig(state, "has_any_findings") === false ? completed(commit) : undefined;
}
