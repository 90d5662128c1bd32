import { type BotFinding, type BotFormat, completed, notReviewed, refusalIn, WHY } from "./format.js";
import { findingIn, piecesOf, placeOf, withoutFences } from "./markup.js";

const BADGE = /!\[(?:security-)?(critical|high|medium|low)\]\(https:\/\/www\.gstatic\.com\/codereviewagent\//g;
const LEVELS = ["critical", "high", "medium", "low"];

const REFUSALS: [RegExp, string][] = [
  [/^[> ]*You have reached your daily quota limit/m, WHY.limited],
  [/^[> ]*The consumer version of Gemini Code Assist.{0,30} has been sunset/m, WHY.notSetUp],
];

export const GEMINI: BotFormat = {
  repeatsFindings: true,
  finding,
  comment: (text) => ({ status: refusalIn(withoutFences(text), REFUSALS) }),

  review(written) {
    const text = withoutFences(written);
    // Inline comments that GitHub refused are moved into the body.
    const listed = piecesOf(text, /^### (\S+) \((\d+)(?:-\d+)?\)$/gm).map(({ match: [, path, line], rest }) => ({
      ...finding(rest),
      ...placeOf(path, line),
    }));
    const status = /^## Code Review$/m.test(text) ? completed() : notReviewed(WHY.unknown);
    return { listed, status: refusalIn(text, REFUSALS) ?? status };
  },
};

/** With a security badge beside the usual one, the more severe counts. */
function finding(text: string): BotFinding {
  const [first = ""] = text.trim().split("\n", 1);
  const given = [...first.matchAll(BADGE)].map(([, level]) => level);
  return findingIn(
    text,
    LEVELS.find((level) => given.includes(level)),
  );
}
