import { type Policy, SETTINGS_PATH } from "../../../policy/policy.js";
import { type BotName, KNOWN_BOTS } from "../../../policy/review-bots.js";
import { AS_ADMIN, type Diagnosis, unchecked, warning } from "../../doctor/rules/diagnosis.js";
import { inline } from "./proposed-files.js";

/** The files that configure each bot's reviews. Codex has none: it shares AGENTS.md with every coding agent. */
const CONFIG_FILES: Partial<Record<BotName, string[]>> = {
  coderabbit: [".coderabbit.yaml", ".coderabbit.yml"],
  copilot: [".github/copilot-instructions.md"],
  bugbot: [".cursor/BUGBOT.md"],
  greptile: ["greptile.json", ".greptile"],
  gemini: [".gemini/config.yaml", ".gemini/styleguide.md"],
  claude: ["REVIEW.md"],
};

/** GitHub credits a bot when its suggestion is applied. These accounts never write code in any other way. */
const CREDITS: Partial<Record<BotName, RegExp>> = {
  coderabbit: /coderabbitai\[bot\]@/,
  copilot: /175728472\+copilot@/i,
  greptile: /greptile-apps\[bot\]@/,
  gemini: /gemini-code-assist\[bot\]@/,
};

export interface BotSigns {
  has(path: string): boolean;
  read(path: string): string | null;
  /** Recent commit messages. */
  messages: readonly string[];
}

/** For `init`: a note on the bots that the repository shows signs of, and that the settings do not list. */
export function suggestedBots({ has, read, messages }: BotSigns, policy: Policy): string[] {
  const isShown = (name: BotName): boolean =>
    (CONFIG_FILES[name]?.some(has) ?? false) ||
    messages.some((message) => CREDITS[name]?.test(message)) ||
    (name === "codex" && /^#+ (code )?review (guidelines|rules)/im.test(read("AGENTS.md") ?? ""));
  const names = unlisted(policy).filter(isShown);
  return names.length > 0
    ? [`there are signs of review bots here. For their findings to count, ${addition(names, policy)}`]
    : [];
}

/** For `doctor`. `seen` has the logins that reviewed recent pull requests, or is null if they cannot be read. */
export function diagnoseReviewBots(seen: readonly string[] | null, policy: Policy): Diagnosis[] {
  if (!seen)
    return [unchecked("reviewers", "the reviews of recent pull requests are hidden from this token", AS_ADMIN)];
  const active = KNOWN_BOTS.filter(({ login }) => seen.includes(login)).map(({ name }) => name);
  const names = unlisted(policy).filter((name) => active.includes(name));
  const message = `${names.join(", ")} reviewed recent pull requests, but Teamgate does not read those findings`;
  return names.length > 0 ? [warning("reviewers", message, addition(names, policy))] : [];
}

function unlisted({ settings }: Policy): BotName[] {
  return KNOWN_BOTS.map(({ name }) => name).filter((name) => !settings.reviewers.some((bot) => bot.name === name));
}

function addition(names: readonly BotName[], { settings }: Policy): string {
  return settings.reviewers.length > 0
    ? `add ${names.join(", ")} to reviewers in ${SETTINGS_PATH}`
    : `add this to ${SETTINGS_PATH}: reviewers: ${inline(names)}`;
}
