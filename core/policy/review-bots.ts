import type { Actor } from "../../schema/generated/ledger-event.js";
import type { SettingsFile } from "../../schema/generated/settings.js";
import type { AccountRef } from "./actor.js";

export type BotName = "coderabbit" | "codex" | "copilot" | "bugbot" | "greptile" | "gemini" | "claude";

/** A bot under `reviewers`, with its defaults filled in. */
export interface ReviewBot {
  /** Null for a bot that is listed by `login`, whose format Teamgate does not know. */
  name: BotName | null;
  /** Lower-cased. */
  login: string;
  /** Its account's id on github.com, where that is known. */
  id?: number;
  lab: string | null;
  /** The severities that it gives. */
  levels: readonly string[];
  blocks: readonly string[];
}

export type ListedBot = NonNullable<SettingsFile["reviewers"]>[number];

const graded = (blocks: string[], lesser: string[]): Pick<ReviewBot, "levels" | "blocks"> => ({
  levels: [...blocks, ...lesser],
  blocks,
});

export const KNOWN_BOTS: readonly (ReviewBot & { name: BotName })[] = [
  {
    name: "coderabbit",
    login: "coderabbitai[bot]",
    id: 136622811,
    lab: "coderabbit",
    ...graded(["Critical", "Major"], ["Minor", "Trivial"]),
  },
  {
    name: "codex",
    login: "chatgpt-codex-connector[bot]",
    id: 199175422,
    lab: "openai",
    ...graded(["P0", "P1"], ["P2", "P3"]),
  },
  {
    name: "copilot",
    login: "copilot-pull-request-reviewer[bot]",
    id: 175728472,
    lab: "github",
    ...graded(["High"], ["Medium", "Low"]),
  },
  { name: "bugbot", login: "cursor[bot]", lab: "cursor", ...graded(["Critical", "High"], ["Medium", "Low"]) },
  {
    name: "greptile",
    login: "greptile-apps[bot]",
    id: 165735046,
    lab: "greptile",
    ...graded(["P0", "P1"], ["P2", "P3"]),
  },
  {
    name: "gemini",
    login: "gemini-code-assist[bot]",
    id: 176961590,
    lab: "google",
    ...graded(["Critical", "High"], ["Medium", "Low"]),
  },
  {
    name: "claude",
    login: "claude[bot]",
    id: 209825114,
    lab: "anthropic",
    ...graded(["Important"], ["Nit", "Pre-existing"]),
  },
];

/** Enterprise Server gives a bot another id, so the login counts too. Only an App's login can end in `[bot]`. */
export function isAccountOf(bot: ReviewBot, { login, id }: AccountRef): boolean {
  return login === bot.login || (id !== undefined && id === bot.id);
}

export function botActor({ login, lab }: ReviewBot): Actor {
  return { login, as: "bot", seats: [], lab, owner: false, trust: "verified" };
}

export function levelOf({ levels }: ReviewBot, typed: string): string | null {
  return levels.find((level) => level.toLowerCase() === typed.trim().toLowerCase()) ?? null;
}

export function reviewBotOf(listed: ListedBot): ReviewBot {
  const entry = entryOf(listed);
  const login = (entry.login ?? "").trim().replace(/^@/, "").toLowerCase();
  const name = entry.bot?.trim().toLowerCase();
  const anyOther: ReviewBot = { name: null, login, lab: null, levels: [], blocks: [] };
  const bot = KNOWN_BOTS.find((known) => known.name === name || known.login === login) ?? anyOther;
  return {
    ...bot,
    lab: entry.lab?.trim().toLowerCase() ?? bot.lab,
    blocks: entry.blocks?.flatMap((typed) => levelOf(bot, typed) ?? []) ?? bot.blocks,
  };
}

/** What is wrong with each entry of `reviewers` that the schema cannot check, or null. */
export function mistakesIn(reviewers: readonly ListedBot[]): (string | null)[] {
  const logins = reviewers.map((listed) => reviewBotOf(listed).login);
  return reviewers.map((listed, index) => {
    const [{ bot: name, login, blocks }, bot] = [entryOf(listed), reviewBotOf(listed)];
    if ((name === undefined) === (login === undefined))
      return "each entry of reviewers needs a bot or a login, and not both";
    if (name !== undefined && !bot.name)
      return `reviewers has the unknown bot "${name}"; use ${KNOWN_BOTS.map((known) => known.name).join(", ")}, or list any other as { login: "its-name[bot]" }`;
    if (!bot.login.endsWith("[bot]")) return `the login of a review bot ends in [bot]; write "${bot.login}[bot]"`;
    if (logins.indexOf(bot.login) < index) return `reviewers lists ${bot.name ?? bot.login} twice; remove one`;
    if (blocks && !bot.name)
      return `every finding of ${bot.login} blocks, as its severities are unknown; remove blocks`;
    const unknown = blocks?.find((typed) => !levelOf(bot, typed));
    return unknown ? `${bot.name} has no severity "${unknown}"; use ${bot.levels.join(", ")}` : null;
  });
}

/** Under `extends`, a repository can add bots and blocking severities. It cannot remove any, or change a bot's lab. */
export function inheritReviewers(
  inherited: readonly ListedBot[],
  own: readonly ListedBot[],
): { reviewers: ListedBot[]; isLoosened: boolean } {
  const byLogin = new Map(inherited.map((listed) => [reviewBotOf(listed).login, listed]));
  let isLoosened = false;
  for (const listed of own) {
    const { login, lab, blocks } = reviewBotOf(listed);
    const shared = byLogin.get(login);
    if (!shared) {
      byLogin.set(login, listed);
      continue;
    }
    const above = reviewBotOf(shared);
    const chosen = entryOf(listed);
    if (chosen.lab && lab !== above.lab) isLoosened = true;
    if (!chosen.blocks) continue;
    isLoosened ||= above.blocks.some((level) => !blocks.includes(level));
    byLogin.set(login, { ...entryOf(shared), blocks: [...new Set([...above.blocks, ...blocks])] });
  }
  return { reviewers: [...byLogin.values()], isLoosened };
}

function entryOf(listed: ListedBot): Exclude<ListedBot, string> {
  return typeof listed === "string" ? { bot: listed } : listed;
}
