import { linesOf } from "./lines.js";

const NOREPLY = String.raw`@users\.noreply\.github\.com$`;

/** The addresses that coding agents commit under. Review bots, which co-author a person's applied suggestion, are not here. */
const AGENT_ADDRESSES: readonly { lab: string; address: RegExp }[] = [
  {
    lab: "anthropic",
    address: new RegExp(String.raw`^noreply@anthropic\.com$|^(\d+\+claude\[bot\]|242468646\+claude)${NOREPLY}`),
  },
  { lab: "openai", address: /^(noreply|codex)@openai\.com$|^codex@example\.com$/ },
  { lab: "cursor", address: /^cursoragent@cursor\.com$/ },
  { lab: "github", address: new RegExp(String.raw`^(198982749|223556219)\+copilot${NOREPLY}`) },
  { lab: "cognition", address: new RegExp(String.raw`^\d+\+devin-ai-integration\[bot\]${NOREPLY}`) },
  { lab: "google", address: new RegExp(String.raw`^\d+\+google-labs-jules\[bot\]${NOREPLY}`) },
  { lab: "amp", address: /^amp@ampcode\.com$/ },
  { lab: "opencode", address: /^noreply@opencode\.ai$/ },
];

export function labOfAddress(email: string): string | null {
  return AGENT_ADDRESSES.find(({ address }) => address.test(email.toLowerCase()))?.lab ?? null;
}

/** Any line counts, not only a trailer: a squash buries these in the message's middle. */
export function agentCoauthors(message: string): { name: string; lab: string }[] {
  return linesOf(message).flatMap((line) => {
    const [, name = "", email = ""] = /^co-authored-by:([^<]*)<([^>]*)>$/i.exec(line) ?? [];
    const lab = labOfAddress(email);
    return lab ? [{ name: name.trim(), lab }] : [];
  });
}
