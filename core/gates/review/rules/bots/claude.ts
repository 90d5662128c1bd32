import { type BotFinding, type BotFormat, completed, NOT_REVIEWED, type Refusals, refusalIn } from "./format.js";
import { findingIn, piecesOf, placeIn, withoutDetails } from "./markup.js";

const LEVELS = new Map([
  ["🔴", "Important"],
  ["🟡", "Nit"],
  ["🟣", "Pre-existing"],
]);

const REFUSALS: Refusals = [
  [/^Code review (encountered an error|timed out)/, NOT_REVIEWED.failed],
  [/^Code review not repeated/, NOT_REVIEWED.skipped],
];

/** Claude's Code Review. The same account answers as a coding agent, and those comments say nothing here. */
export const CLAUDE: BotFormat = {
  repeatsFindings: false,
  finding,
  comment: () => ({}),

  review(text) {
    const [, strays] = text.split(/^\W{0,12}(?:summary>)?Additional findings.*/m);
    const items = piecesOf(withoutDetails(strays ?? ""), /^(?:[-*] )?(?=🔴|🟡|🟣)/gmu);
    const listed: BotFinding[] = items.map(({ rest }) => ({ ...finding(rest), ...placeIn(rest) }));
    if (strays !== undefined && listed.length === 0) listed.push(findingIn(strays, null));
    return { listed, status: /^<!-- bhrv:[0-9a-f]+ -->/m.test(text) ? completed() : undefined };
  },

  // The check never fails, so only the counts on its last line show that the review finished.
  check: {
    name: "Claude Code Review",
    status(text) {
      const important = /<!-- bughunter-severity: \{[^{}]{0,100}"normal": ?(\d+)[^{}]{0,100}\} -->$/.exec(text.trim());
      return refusalIn(text, REFUSALS) ?? (important ? completed(null, important[1]) : NOT_REVIEWED.unknown);
    },
  },
};

function finding(text: string): BotFinding {
  const [circle = ""] = text.trim();
  const level = LEVELS.get(circle);
  return findingIn(level ? text.trim().slice(circle.length) : text, level);
}
