import { type BotFinding, type BotFormat, type BotReport, completed, NOT_REVIEWED, withUnread } from "./format.js";
import { findingIn, piecesOf, placeIn } from "./markup.js";

const BADGE = /^(?:<a [^<>]*>)?<img alt="(P\d)"[^<>]*>/;

export const GREPTILE: BotFormat = { repeatsFindings: false, finding, review: report, comment: report };

function finding(text: string): BotFinding {
  const [first = ""] = text.trim().split("\n", 1);
  const title = /\*\*(.{1,500}?)\*\*/.exec(first)?.[1];
  return findingIn(title ? text.trim().slice(first.length) : text, BADGE.exec(first)?.[1], title);
}

function report(written: string): BotReport {
  const text = written.trim();
  if (text.startsWith("<!-- greptile-status -->"))
    return { status: /too many files/i.test(text) ? NOT_REVIEWED.tooLarge : NOT_REVIEWED.skipped };

  if (text.startsWith("<!-- greptile_outside_diff -->")) {
    const listed = piecesOf(text, /^- /gm).map(({ rest }) => ({ ...finding(rest), ...placeIn(rest) }));
    return { listed: withUnread(listed, text.match(/<img alt="P\d"/g)?.length ?? 0) };
  }

  if (!/^<!-- greptile_summary -->/m.test(text)) return {};
  // The link's text is the commit's subject, which an author chooses, so only the last link on the line counts.
  const footer = text.split("\n").findLast((line) => line.includes("Last reviewed commit:")) ?? "";
  const commit = [...footer.matchAll(/\/commit\/([0-9a-f]{40})\)/g)].at(-1)?.[1];
  // The summary can be posted before the threads. It repeats their badges, and a low score means that some will come.
  const count = text.match(/<img alt="P\d"/g)?.length ?? (/Confidence Score: [0-3]\/5/.test(text) ? 1 : 0);
  return { status: commit ? completed(commit, String(count)) : NOT_REVIEWED.unknown };
}
