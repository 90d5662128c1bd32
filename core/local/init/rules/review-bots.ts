import { type Policy, SETTINGS_PATH } from "../../../policy/policy.js";
import { type BotName, KNOWN_BOTS } from "../../../policy/review-bots.js";
import type { Commit } from "../../../ports/commit.js";
import type { ProjectFiles } from "./gate-commands.js";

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

/** A note on the bots that the files or recent commits show signs of, and that the settings do not list. */
export function suggestedBots({ has, read }: ProjectFiles, recent: readonly Commit[], policy: Policy): string[] {
  const isShown = ({ name }: { name: BotName }): boolean =>
    (CONFIG_FILES[name]?.some(has) ?? false) ||
    recent.some(({ message }) => CREDITS[name]?.test(message)) ||
    (name === "codex" && /^#+ (code )?review (guidelines|rules)/im.test(read("AGENTS.md") ?? ""));
  const unlisted = unlistedBots(policy, isShown);
  return unlisted ? [`there are signs of review bots here. For their findings to count, ${unlisted.repair}`] : [];
}

/** The bots that are in use and not under `reviewers`, and how to list them. Null if there are none. */
export function unlistedBots(
  { settings: { reviewers } }: Policy,
  isInUse: (bot: { name: BotName; login: string }) => boolean,
): { names: string; repair: string } | null {
  const bots = KNOWN_BOTS.filter((bot) => isInUse(bot) && !reviewers.some(({ name }) => name === bot.name));
  if (bots.length === 0) return null;
  const names = bots.map(({ name }) => name).join(", ");
  if (reviewers.length > 0) return { names, repair: `add ${names} to reviewers in ${SETTINGS_PATH}` };
  return { names, repair: `add this to ${SETTINGS_PATH}: reviewers: [${names}]` };
}
