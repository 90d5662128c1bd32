import { type BotFinding, type BotFormat, completed, notReviewed, refusalIn, WHY } from "./format.js";
import { findingIn, piecesOf, placeOf, withoutDetails, withoutFences } from "./markup.js";

const LEVELS = new Map([
  ["🔴", "Important"],
  ["🟡", "Nit"],
  ["🟣", "Pre-existing"],
]);

const REFUSALS: [RegExp, string][] = [
  [/^Code review (encountered an error|timed out)/, WHY.failed],
  [/^Code review not repeated/, WHY.skipped],
];

/** Claude's Code Review. The same account answers as a coding agent, and those comments say nothing here. */
export const CLAUDE: BotFormat = {
  repeatsFindings: false,
  finding,
  comment: () => ({}),

  review(written) {
    const text = withoutFences(written);
    const [, strays] = text.split(/^\W{0,12}(?:summary>)?Additional findings.*/m);
    const listed = piecesOf(withoutDetails(strays ?? ""), /^(?:[-*] )?(?=🔴|🟡|🟣)/gmu).map(({ rest }) => {
      const [, path, line] = /`([^`\n]+):(\d+)(?:-\d+)?`/.exec(rest) ?? [];
      return { ...finding(rest), ...placeOf(path, line) };
    });
    if (strays !== undefined && listed.length === 0)
      listed.push({ ...findingIn(strays, null), path: null, line: null });
    return { listed, status: /^<!-- bhrv:[0-9a-f]+ -->/m.test(text) ? completed() : undefined };
  },

  // The check never fails, so only the counts on its last line show that the review finished.
  check: {
    name: "Claude Code Review",
    status(text) {
      const important = /<!-- bughunter-severity: \{[^{}]{0,100}"normal": ?(\d+)[^{}]{0,100}\} -->$/.exec(text.trim());
      return refusalIn(text, REFUSALS) ?? (important ? completed(null, important[1]) : notReviewed(WHY.unknown));
    },
  },
};

function finding(text: string): BotFinding {
  const [circle = ""] = text.trim();
  const level = LEVELS.get(circle);
  return findingIn(level ? text.trim().slice(circle.length) : text, level);
}
