/** A coding agent, and the marks that it leaves on its work without being asked. */
export interface Agent {
  name: string;
  /** The company behind the agent. */
  vendor: string;
  /** It runs its vendor's models, so a mark that names no model still gives a lab. */
  runsOwnModels: boolean;
  /** Its email addresses, lower-cased. `@gh` is short for GitHub's no-reply domain, and `*` matches any account id. */
  addresses: readonly string[];
  /** Lower-cased logins under which it opens pull requests. */
  accounts: readonly string[];
  branchPrefixes: readonly string[];
  /** Finds the agent in a seat's `cli`, name or model. */
  seatWords: RegExp;
  /** How to stop it writing links to its conversations, where that is documented. */
  linksOff?: string;
}

/**
 * Review bots are left out: they are credited when a person applies their suggestion. So is
 * `copilot@github.com`, which VS Code added to commits that people wrote.
 */
export const AGENTS: readonly Agent[] = [
  {
    name: "Claude",
    vendor: "anthropic",
    runsOwnModels: true,
    addresses: ["noreply@anthropic.com", "*+claude[bot]@gh", "242468646+claude@gh"],
    accounts: ["claude[bot]", "claude"],
    branchPrefixes: ["claude/"],
    seatWords: /\bclaude\b/i,
    linksOff: 'commit "attribution": {"sessionUrl": false} in .claude/settings.json (Claude Code 2.1.182 or later)',
  },
  {
    name: "Codex",
    vendor: "openai",
    runsOwnModels: true,
    addresses: ["noreply@openai.com", "codex@openai.com", "codex@example.com"],
    accounts: ["chatgpt-codex-connector[bot]"],
    branchPrefixes: ["codex/"],
    seatWords: /\bcodex\b/i,
  },
  {
    name: "Jules",
    vendor: "google",
    runsOwnModels: true,
    addresses: ["*+google-labs-jules[bot]@gh"],
    accounts: ["google-labs-jules[bot]"],
    branchPrefixes: [],
    seatWords: /\bjules\b/i,
  },
  {
    // It leaves no mark of its own, but a seat or an `Assisted-by` line can name it.
    name: "Gemini",
    vendor: "google",
    runsOwnModels: true,
    addresses: [],
    accounts: [],
    branchPrefixes: [],
    seatWords: /\bgemini\b/i,
  },
  {
    name: "Cursor",
    vendor: "cursor",
    runsOwnModels: false,
    addresses: ["cursoragent@cursor.com"],
    accounts: ["cursor[bot]", "cursoragent"],
    branchPrefixes: ["cursor/"],
    seatWords: /\bcursor\b/i,
  },
  {
    name: "Copilot",
    vendor: "github",
    runsOwnModels: false,
    addresses: ["198982749+copilot@gh", "223556219+copilot@gh", "*+copilot-swe-agent[bot]@gh"],
    accounts: ["copilot", "copilot-swe-agent[bot]"],
    branchPrefixes: ["copilot/"],
    seatWords: /\bcopilot\b/i,
  },
  {
    name: "Devin",
    vendor: "cognition",
    runsOwnModels: false,
    addresses: ["*+devin-ai-integration[bot]@gh"],
    accounts: ["devin-ai-integration[bot]"],
    branchPrefixes: ["devin/"],
    seatWords: /\bdevin\b/i,
  },
  {
    name: "Amp",
    vendor: "amp",
    runsOwnModels: false,
    addresses: ["amp@ampcode.com"],
    accounts: [],
    branchPrefixes: [],
    seatWords: /\bamp\b/i,
    linksOff: 'set "amp.git.commit.ampThread.enabled": false in its settings',
  },
  {
    name: "OpenCode",
    vendor: "opencode",
    runsOwnModels: false,
    addresses: ["noreply@opencode.ai"],
    accounts: [],
    branchPrefixes: [],
    seatWords: /\bopencode\b/i,
  },
];

const MAKERS: readonly { lab: string; models: RegExp }[] = [
  { lab: "anthropic", models: /\b(claude|opus|sonnet|haiku)\b/i },
  { lab: "openai", models: /\b((chat)?gpt|codex\b|o\d\b)/i },
  { lab: "google", models: /\b(gemini|gemma)\b/i },
  { lab: "xai", models: /\bgrok/i },
  { lab: "deepseek", models: /\bdeepseek/i },
  { lab: "mistral", models: /\b(mistral|codestral|devstral)/i },
  { lab: "moonshot", models: /\bkimi/i },
  { lab: "alibaba", models: /\bqwen/i },
  { lab: "zhipu", models: /\bglm\b/i },
  { lab: "meta", models: /\bllama/i },
];

/** The lab that makes the model named in a text such as `GPT-5 Codex`. */
export function labOfModel(text: string): string | null {
  return MAKERS.find(({ models }) => models.test(text))?.lab ?? null;
}

const BY_ADDRESS = new Map(AGENTS.flatMap((agent) => agent.addresses.map((address) => [address, agent] as const)));

export function agentOfAddress(email: string): Agent | null {
  const address = email.toLowerCase().replace(/@users\.noreply\.github\.com$/, "@gh");
  return BY_ADDRESS.get(address) ?? BY_ADDRESS.get(address.replace(/^(\d+\+)?/, "*+")) ?? null;
}
