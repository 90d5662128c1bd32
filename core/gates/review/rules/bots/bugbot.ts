import { type BotFormat, completed, NOT_REVIEWED, type Refusals, refusalIn } from "./format.js";
import { findingIn, withoutFences } from "./markup.js";

const REFUSALS: Refusals = [
  [/^(<h3>|#+ )?Bugbot couldn't run.*usage limit/m, NOT_REVIEWED.limited],
  [/^<!-- BUGBOT_TOO_LARGE_TO_REVIEW -->/m, NOT_REVIEWED.tooLarge],
  [/^(<h3>|#+ )?Bugbot (failed to|couldn't) run/m, NOT_REVIEWED.failed],
];

export const BUGBOT: BotFormat = {
  repeatsFindings: false,

  finding(written) {
    const text = withoutFences(written);
    const description = text.split("<!-- DESCRIPTION START -->")[1]?.split("<!-- DESCRIPTION END -->")[0];
    return findingIn(description ?? text, /^\*\*(\w+) Severity\*\*$/m.exec(text)?.[1], /^### (.*)/m.exec(text)?.[1]);
  },

  review(text) {
    // The account also writes code, and a later run overwrites this body with a stale mark.
    if (!text.startsWith("<!-- BUGBOT_REVIEW -->") || text.includes("<!-- BUGBOT_REVIEW_STALE -->")) return {};
    const found = /found (?:no new issues|no bugs|(\d+) potential issue)/.exec(text);
    return { status: refusalIn(text, REFUSALS) ?? (found ? completed(null, found[1]) : NOT_REVIEWED.unknown) };
  },

  comment: (text) => ({ status: refusalIn(text, REFUSALS) }),
};
