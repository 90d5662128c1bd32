import fc from "fast-check";
import { expect, it } from "vitest";
import { checkDraft } from "../../../../core/local/commits/check-draft.js";
import { namesModel } from "../../../../core/policy/model-names.js";
import { policyFrom } from "../../../support/policy.js";
import { TEAM_FILE } from "../../../support/team.js";

const policy = await policyFrom(TEAM_FILE);
const CODEX = "Agent: GPT 6 · implementer";
const CLAUDE = "Agent: Claude Opus 5 · implementer";
const SCISSORS = " ------------------------ >8 ------------------------";

function check(draft, { comment = "#", edited = true, earlierMessage = "", seat = "codex", model = null, rules } = {}) {
  const cleanup = { comment, stripsComments: edited };
  const pending = { cleanup, authorEmail: "agents@example.com", isMerge: false, earlierMessage };
  return checkDraft(draft, pending, { seat, model }, rules ?? policy);
}

it.each([
  ["a subject that looks like a trailer", "fix: it", `fix: it\n\n${CODEX}\n`],
  ["other trailers", "Fix\n\nRefs: 1\n", `Fix\n\nRefs: 1\n${CODEX}\n`],
  ["another seat's signature", `Fix\n\n${CLAUDE}\n`, `Fix\n\n${CLAUDE}\n${CODEX}\n`],
  ["its own, misplaced", `Fix\n${CODEX}\n\nRefs: 1\n`, `Fix\n\nRefs: 1\n${CODEX}\n`],
  ["its own, in place", `Fix\n\n${CODEX}\nRefs: 1`, `Fix\n\n${CODEX}\nRefs: 1`],
  ["comments", "Fix\n# SECRET-1\n", `Fix\n\n${CODEX}\n# SECRET-1\n`],
  ["a diff", `Fix\n#${SCISSORS}\n# Note\n+SECRET-1\n`, `Fix\n\n${CODEX}\n#${SCISSORS}\n# Note\n+SECRET-1\n`],
])("signs a message with %s", (_, draft, text) => expect(check(draft)).toMatchObject({ text, differences: [] }));

it("joins the trailers above git's list of conflicts, which may or may not be kept", () => {
  const conflicts = "\n# Conflicts:\n#\ta.ts\n";
  const signed = check(`Fix\n\n${CLAUDE}\n${conflicts}`, { edited: false });
  expect(signed).toMatchObject({ text: `Fix\n\n${CLAUDE}\n${CODEX}\n${conflicts}`, differences: [] });
});

it("leaves an empty message empty, so that git aborts the commit", () => {
  expect(check("\n# Note\n")).toMatchObject({ text: "\n# Note\n", signed: null });
});

it.each([
  ["a # line given with -m", "Fix\n# SECRET-1", { edited: false }],
  ["a # line when comments start otherwise", "Fix\n# SECRET-1\n; SECRET-2", { comment: ";" }],
  ["a # line when git chose the character", "Fix\n# SECRET-1\n; SECRET-2\n;\n", { comment: "auto" }],
  ["text below typed scissors", `Fix\n#${SCISSORS}\nSECRET-1`, { edited: false }],
])("sees %s, which git will store", (_, draft, options) => {
  const forbidden = check(draft, options).differences.filter(({ kind }) => kind === "forbidden");
  expect(forbidden.map(({ text }) => text)).toEqual([expect.stringContaining("SECRET-1")]);
});

it.each(["trailer", "last-line", "anywhere"])("signs any message once, at position %s", async (position) => {
  const signature = `identity:\n  signature: { commits: { position: ${position} } }`;
  const rules = await policyFrom(TEAM_FILE.replace("identity:", signature));
  const line = fc.constantFrom(
    "",
    "\r",
    "prose",
    "Refs: 1",
    " hang",
    "# Conflicts:",
    "Conflicts:",
    "\tfile",
    CODEX,
    CLAUDE,
  );
  const holds = (lines, edited) => {
    const { text, differences } = check(["Fix", ...lines].join("\n"), { rules, edited });
    expect([differences, text.includes(CODEX)]).toEqual([[], true]);
    expect(check(text, { rules, edited }).text).toBe(text);
  };
  fc.assert(fc.property(fc.array(line), fc.boolean(), holds), { seed: 5, numRuns: 300 });
});

it("refuses a signature of another model", () => {
  expect(check(`Fix\n\n${CLAUDE}`, { model: "gpt-6" }).differences).toMatchObject([{ text: CLAUDE }]);
});

it("accepts another model's signature that the amended commit had", () => {
  const amended = `Fix\n\n${CLAUDE}`;
  expect(check(amended, { model: "gpt-6", earlierMessage: amended }).differences).toEqual([]);
});

it("refuses the seat's own signature from another model, even in an amended commit", () => {
  expect(check(`Fix\n\n${CODEX}`, { model: "gpt-7", earlierMessage: CODEX }).differences).toHaveLength(1);
});

it.each([
  ["claude-opus-4-8", true],
  ["anthropic/claude-opus-4.8-20260101", true],
  ["claude-4-8-opus[1m]", true],
  ["Claude Opus 4.8 (1M context)", true],
  ["opus", true],
  ["claude-opus-4", false],
  ["claude-opus-8-4", false],
  ["claude-opus-48", false],
  ["claude-opus-4-8-mini", false],
  ["claude-sonnet-4-8", false],
])("Claude Opus 4.8, shown as Opus, is %s: %s", (running, same) => {
  expect(namesModel({ model: "Claude Opus", version: "4.8", display: "Opus" }, running)).toBe(same);
});
