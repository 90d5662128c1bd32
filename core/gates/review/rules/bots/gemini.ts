import { type BotFinding, type BotFormat, completed, NOT_REVIEWED, type Refusals, refusalIn } from "./format.js";
import { findingIn, piecesOf, placeOf } from "./markup.js";

const BADGE = /!\[(?:security-)?(critical|high|medium|low)\]\(https:\/\/www\.gstatic\.com\/codereviewagent\//g;
const LEVELS = ["critical", "high", "medium", "low"];

const REFUSALS: Refusals = [
  [/^[> ]*You have reached your daily quota limit/m, NOT_REVIEWED.limited],
  [/^[> ]*The consumer version of Gemini Code Assist.{0,30} has been sunset/m, NOT_REVIEWED.notSetUp],
];

export const GEMINI: BotFormat = {
  repeatsFindings: true,
  finding,
  comment: (text) => ({ status: refusalIn(text, REFUSALS) }),

  review(text) {
    // Inline comments that GitHub refused are moved into the body.
    const listed = piecesOf(text, /^### (\S+) \((\d+)(?:-\d+)?\)$/gm).map(({ match: [, path, line], rest }) => ({
      ...finding(rest),
      ...placeOf(path, line),
    }));
    const status = /^## Code Review$/m.test(text) ? completed() : NOT_REVIEWED.unknown;
    return { listed, status: refusalIn(text, REFUSALS) ?? status };
  },
};

/** With a security badge beside the usual one, the more severe counts. */
function finding(text: string): BotFinding {
  const [first = ""] = text.trim().split("\n", 1);
  const given = [...first.matchAll(BADGE)].map(([, level]) => level);
  const level = LEVELS.find((known) => given.includes(known));
  return findingIn(text, level);
}
