import type { BotName, ReviewBot } from "../../../../policy/review-bots.js";
import { BUGBOT } from "./bugbot.js";
import { CLAUDE } from "./claude.js";
import { CODERABBIT } from "./coderabbit.js";
import { CODEX } from "./codex.js";
import { COPILOT } from "./copilot.js";
import type { BotFormat } from "./format.js";
import { GEMINI } from "./gemini.js";
import { GREPTILE } from "./greptile.js";
import { findingIn, withoutFences } from "./markup.js";

const FORMATS: Record<BotName, BotFormat> = {
  coderabbit: CODERABBIT,
  codex: CODEX,
  copilot: COPILOT,
  bugbot: BUGBOT,
  greptile: GREPTILE,
  gemini: GEMINI,
  claude: CLAUDE,
};

/** For a bot that is listed by `login`. Each thread is an ungraded finding, and no text is read as a result. */
const ANY_OTHER: BotFormat = {
  repeatsFindings: false,
  finding: (text) => findingIn(text, null),
  review: () => ({}),
  comment: () => ({}),
};

export function formatOf({ name }: ReviewBot): BotFormat {
  const format = name ? FORMATS[name] : ANY_OTHER;
  return {
    ...format,
    review: (text) => format.review(withoutFences(text)),
    comment: (text) => format.comment(withoutFences(text)),
  };
}
