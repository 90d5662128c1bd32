import {
  type BotFinding,
  type BotFormat,
  completed,
  NOT_REVIEWED,
  notReviewed,
  type Refusals,
  refusalIn,
  withUnread,
} from "./format.js";
import { findingIn, piecesOf, placeOf, totalOf, withoutDetails, withoutFences } from "./markup.js";

/** The severity is one whole field of the header, which has had italic, bold and picture forms. */
const LEVEL = /[_*>][^\w\n*<>|]{0,4}(Critical|Major|Minor|Trivial)(?:_|\*\*)/;
const HEADER = /^\s*(_[^_\n]+_\s*(\||$)|\*\*[^\n]*\*\* [|·] \*\*)/;
const THREADLESS = /(?:Outside diff range|Nitpick|Critical|Major|Minor) comments|Comments failed to post/;
const SECTION = /^(?:<summary>|\*\*)[^\w\n]{0,6}([A-Z][a-z]+ (?:[a-z]+ ){0,3}(?:comments|post|used)) \((\d+)\)/gm;
/** A file's heading, or the start of a finding: its lines, which may follow its path. */
const ENTRY =
  /^<summary>([^<\n]+) \(\d+\)<\/summary>|^(?:Line range hint )?`?(\d+)(?:-\d+)?`?: |^`([^`\n]+):(\d+)(?:-\d+)?`$/gm;
const notice = (name: string): RegExp =>
  new RegExp(`^<!-- This is an auto-generated comment: ${name} by coderabbit`, "m");

const REFUSALS: Refusals = [
  [/^[> ]*Too many files!/m, NOT_REVIEWED.tooLarge],
  [notice("rate limited"), NOT_REVIEWED.limited],
  [/You(?: are|'re currently) rate limited (by coderabbit|under our)/, NOT_REVIEWED.limited],
  [notice("skip review"), NOT_REVIEWED.skipped],
  [notice("review paused"), NOT_REVIEWED.paused],
  [/^> (## )?Reviews paused$/m, NOT_REVIEWED.paused],
  [notice("failure"), NOT_REVIEWED.failed],
  [/Summarized by CodeRabbit Free/, notReviewed("only summarized this change, as on its free plan")],
  [/^[> ]*Currently processing new changes/m, NOT_REVIEWED.running],
];

export const CODERABBIT: BotFormat = {
  repeatsFindings: false,
  closingMark: /^(✅ Addressed in commits? [0-9a-f]{7}|<!-- <review_comment_(withdrawn|addressed)> -->)/m,
  toldToResolve: /@coderabbit(ai)?\s+(resolve|approve)\b|^[> ]*Comments resolved\b/im,
  finding,

  review(written) {
    const text = written.replace(/^>[> ]*/gm, "");
    const sections = piecesOf(text, SECTION).filter(({ match }) => THREADLESS.test(match[1] ?? ""));
    const listed = sections.flatMap(({ match, rest }) => withUnread(listedIn(rest, match[1]), Number(match[2])));
    const count = /^\*\*Actionable comments posted: (\d+)\*\*/m.exec(text)?.[1];
    const isReview = count !== undefined || totalOf(text, /^<summary>\W{0,6}Duplicate comments \((\d+)\)/gm) > 0;
    return { listed, status: isReview || listed.length > 0 ? completed(null, count) : NOT_REVIEWED.unknown };
  },

  comment(text) {
    // The result of an earlier review can stay in the summary beside a later refusal.
    const refusal = refusalIn(text, REFUSALS);
    if (refusal) return { status: refusal };
    const recent = text.split("<!-- recent_review_start -->")[1]?.split("<!-- recent_review_end -->")[0] ?? "";
    if (!/^No actionable comments were generated/m.test(recent)) return {};
    const commit =
      /between [0-9a-f]{40} and ([0-9a-f]{40})/.exec(recent) ??
      /^<!-- final_review_risk_coverage:.{0,200}"coveredCommitId":"([0-9a-f]{40})"/m.exec(text);
    return { status: commit ? completed(commit[1]) : NOT_REVIEWED.unknown };
  },
};

function finding(text: string): BotFinding {
  const lines = withoutDetails(withoutFences(text))
    .split("\n")
    .filter((line) => line.trim() !== "" && !line.startsWith("<!--"));
  const header = HEADER.test(lines[0]?.slice(0, 1000) ?? "") ? (lines.shift() ?? "") : "";
  const rest = lines.join("\n");
  return findingIn(rest, LEVEL.exec(header)?.[1], /^\*\*(.{1,500}?)\*\*/m.exec(rest)?.[1]);
}

function listedIn(section: string, heading: string = ""): BotFinding[] {
  // Older nitpicks have no header, so the list's heading is their only grade.
  const usual = heading.startsWith("Nitpick") ? "Trivial" : null;
  let file: string | undefined;
  return piecesOf(section, ENTRY).flatMap(({ match: [, fileHeading, lines, path, line], rest }) => {
    file = fileHeading ?? file;
    if (fileHeading) return [];
    const found = finding(rest);
    return [{ ...found, level: found.level ?? usual, ...placeOf(path ?? file, line ?? lines) }];
  });
}
