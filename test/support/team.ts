/** Three labs, and two seats in each of the first two. */
export const TEAM_FILE = `format: 1
project: web
identity:
  humans: [maintainer@example.com]
  forbidden: ['SECRET-\\d+']
seats:
  - { name: lead, role: lead, model: Claude Opus, version: "5", vendor: anthropic, leads: true }
  - { name: claude, role: implementer, model: Claude Opus, version: "5", vendor: anthropic }
  - { name: codex, role: implementer, model: GPT, version: "6", vendor: openai }
  - { name: codex-reviewer, role: reviewer, model: GPT, version: "6", vendor: openai }
  - { name: gemini, role: reviewer, model: Gemini, version: "4", vendor: google }
`;

const NAMES = {
  lead: "Claude Opus 5 · lead",
  claude: "Claude Opus 5 · implementer",
  codex: "GPT 6 · implementer",
  "codex-reviewer": "GPT 6 · reviewer",
  gemini: "Gemini 4 · reviewer",
};

export const signedCommit = (subject, seat = "claude") => `${subject}\n\nAgent: ${NAMES[seat]}\n`;
/** A pull-request body or a comment. */
export const signedText = (text, seat = "claude") => `${text}\n\n**Agent:** ${NAMES[seat]}`;
