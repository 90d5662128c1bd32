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
import { findingIn, piecesOf, placeOf, totalOf, wordsOf } from "./markup.js";

/** The heading of a collapsed list. A finding's own `<summary>` starts with its badge. */
const SECTION = /^<summary>(?!<picture|<img)(.*)/gm;
const THREAD_LINK = /alt="(\w+) severity".{0,300}? \[(.{1,500}?)\]\([^()\s]*#discussion_r(\d+)\)/g;
const MISSED = /^<summary>.{0,1000}?alt="(\w+) severity"[^<>]*>(.*)/gm;
const SUPPRESSED = /^\*\*([^*\n]+):(\d+)\*\*$/gm;
const THREADLESS_COUNT = /(?:Previously missed|Suppressed comments|suppressed due to low confidence) \((\d+)\)/g;

const REFUSALS: Refusals = [
  [/^Copilot wasn't able to review.*exceeds/m, NOT_REVIEWED.tooLarge],
  [/^Copilot wasn't able to review/m, NOT_REVIEWED.skipped],
  [/^Copilot was unable to review/m, NOT_REVIEWED.limited],
  [/^Copilot encountered an error/m, NOT_REVIEWED.failed],
];

/** Its inline comments have no severity or title. The review's body gives both, with a link to each thread. */
export const COPILOT: BotFormat = {
  repeatsFindings: true,
  finding: (text) => findingIn(text, null),
  comment: () => ({}),

  review(text) {
    const linksIn = (isResolved: boolean): RegExpExecArray[] =>
      piecesOf(text, SECTION)
        .filter(({ match }) => /resolved since last review/i.test(match[0]) === isResolved)
        .flatMap(({ rest }) => [...rest.matchAll(THREAD_LINK)]);
    return {
      status: statusIn(text),
      listed: withUnread(listedIn(text), totalOf(text, THREADLESS_COUNT)),
      open: new Map(
        linksIn(false).map(([, level = null, title = "", id = ""]) => [id, { level, title: wordsOf(title) }]),
      ),
      addressed: linksIn(true).map(([, , , id = ""]) => id),
    };
  },
};

function statusIn(text: string): BotReport["status"] {
  const refusal = refusalIn(text, REFUSALS);
  if (refusal) return refusal;
  if (/^### 🔵 Needs a closer look/m.test(text)) return notReviewed("says that this change needs a closer look");
  if (/^### 🟢 Approval recommended/m.test(text)) return completed();
  const earlier = /^Copilot reviewed \d+ out of \d+ changed files.{0,40} generated (?:no|(\d+)) /m.exec(text);
  if (earlier) return completed(null, earlier[1]);
  if (!/^### 🟡 Changes recommended/m.test(text)) return NOT_REVIEWED.unknown;
  const hasFindings = /#discussion_r\d/.test(text) || totalOf(text, THREADLESS_COUNT) > 0;
  return hasFindings ? completed() : notReviewed("recommends changes, but lists none");
}

function listedIn(text: string): BotFinding[] {
  const ownPart = (rest: string): string => rest.split("</details>", 1)[0] ?? "";
  const missed = piecesOf(text, MISSED).map(({ match: [, level, title], rest }) => {
    const [place = "", path, line] = /^`([^`\n]+):(\d+)(?:-\d+)?`$/m.exec(ownPart(rest)) ?? [];
    return { ...findingIn(ownPart(rest).replace(place, ""), level, title), ...placeOf(path, line) };
  });
  const suppressed = piecesOf(text, SUPPRESSED).map(({ match: [, path, line], rest }) => ({
    ...findingIn(ownPart(rest).replace(/^\* /m, ""), null),
    ...placeOf(path, line),
  }));
  return [...missed, ...suppressed];
}
