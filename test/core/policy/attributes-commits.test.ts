import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { authorsOf } from "../../../core/context/rules/authors.js";
import { loadSignatureRule } from "../../../core/index.js";
import { checkDraft } from "../../../core/local/commits/check-draft.js";
import { commenterOf } from "../../../core/policy/commenter.js";
import { marksOf } from "../../../core/policy/marks.js";
import { loadFiles, policyFrom } from "../../support/policy.js";
import { TEAM_FILE } from "../../support/team.js";

const ANY = "attribution: any";
const GH = "@users.noreply.github.com";
const CURSOR = "Co-authored-by: Cursor <cursoragent@cursor.com>";
const CURSOR_SEAT = '  - { name: editor, cli: cursor-agent, role: fixer, model: Grok, version: "4", vendor: xai }\n';
const [any, signature] = [await policyFrom(TEAM_FILE, ANY), await policyFrom(TEAM_FILE)];

const commitOf = (message) => ({ hash: "1", message, authorEmail: "a@example.com", parentCount: 1, authorLogin: "a" });
function authors(message, policy = any, pull = {}) {
  const { seats, labs, people } = authorsOf({ body: "", opener: "o", ...pull }, [commitOf(message)], policy);
  return { seats: [...seats].sort(), labs: [...labs], people: people.map(({ login }) => login) };
}

it.each([
  ["NoReply@Anthropic.com", "Claude"],
  [`41898282+claude[bot]${GH}`, "Claude"],
  [`242468646+Claude${GH}`, "Claude"],
  ["codex@openai.com", "Codex"],
  ["cursoragent@cursor.com", "Cursor"],
  [`198982749+Copilot${GH}`, "Copilot"],
  [`223556219+Copilot${GH}`, "Copilot"],
  [`158243242+devin-ai-integration[bot]${GH}`, "Devin"],
  [`161369871+google-labs-jules[bot]${GH}`, "Jules"],
  ["amp@ampcode.com", "Amp"],
  ["noreply@opencode.ai", "OpenCode"],
  [`175728472+Copilot${GH}`, null],
  [`41898282+github-actions[bot]${GH}`, null],
  ["copilot@github.com", null],
  ["noreply@anthropic.com.example.org", null],
])("reads %s as %s, whether author, committer or co-author", (address, name) => {
  const commit = { message: `W\n\nCo-authored-by: X <${address}>`, authorEmail: address, committerEmail: address };
  expect(marksOf(commit).map(({ agent }) => agent.name)).toEqual(name ? [name, name, name] : []);
});

it.each([
  `Work\n\n${CURSOR}\n\nMore prose.`,
  `Work\r\n\r\n    ${CURSOR.toUpperCase()}  \r\n`,
  `Work\\n\\n${CURSOR}`,
  "Work\n\nCo-authored-by: Cursor cursoragent@cursor.com",
  "Work\n\nCo-authored-by: Cursor Agent\n<cursoragent@cursor.com>",
  `Work\n\nCo-authored-by: A <a@example.com> ${CURSOR}`,
])("finds the co-author in %j", (message) => {
  expect(marksOf(commitOf(message)).map(({ agent }) => agent.name)).toEqual(["Cursor"]);
});

it("takes a mark's lab from the model's maker, else from the agent's seat, else knows none", async () => {
  const seated = await policyFrom(TEAM_FILE + CURSOR_SEAT, ANY);
  expect(authors(CURSOR.replace("Cursor", "Cursor (GPT-6)"), seated)).toMatchObject({
    seats: ["editor"],
    labs: ["openai"],
  });
  expect(authors(CURSOR, seated)).toMatchObject({ seats: ["editor"], labs: ["xai"] });
  expect(authors(CURSOR)).toMatchObject({ seats: [], labs: [null] });
});

it.each([
  ["Co-authored-by: Claude <noreply@anthropic.com>", {}, ["claude", "lead"]],
  ["Assisted-by: Claude:claude-opus-5 coccinelle", {}, ["claude", "lead"]],
  ["Assisted-by: ChatGPTv5", {}, ["codex", "codex-reviewer"]],
  ["Work", { opener: "claude[bot]" }, ["claude", "lead"]],
  ["Work", { branch: "codex/search" }, ["codex", "codex-reviewer"]],
])("makes every seat of the agent an author, only under any: %s %j", (message, pull, seats) => {
  expect(authors(message, any, pull).seats).toEqual(seats);
  expect(authors(message, signature, pull).seats).toEqual([]);
});

it("loses no author when a mark is added", () => {
  const marks = fc.constantFrom(CURSOR, "Co-authored-by: GLM 5 <noreply@anthropic.com>", "Assisted-by: LLM");
  const lines = fc.array(fc.oneof(marks, fc.constantFrom("", "Prose", "Agent: GPT 6 · reviewer", "  Agent: X 1 · y")));
  const onlyAdds = (before, mark) => {
    const [old, now] = [before, [...before, mark]].map((some) => authors(some.join("\n")));
    for (const key of ["seats", "labs", "people"]) expect(now[key]).toEqual(expect.arrayContaining(old[key]));
  };
  fc.assert(fc.property(lines, marks, onlyAdds), { seed: 1 });
});

it.each([
  "Squashed commit of the following:\n\ncommit 1\n\n    Work\n\n    Agent: GPT 6 · reviewer\n",
  "Work (#1)\n\n* Step\n\nAgent: GPT 6 · reviewer\n\n---------\n\nCo-authored-by: A <a@example.com>",
  "Work (#1)\n\n* Agent: GPT 6 · reviewer",
  "Work (#1)\n\nA long line that was wrapped. **Agent:** GPT 6 ·\nreviewer",
  "Work (#1)\n\nAgent: GPT 6 ·\nreviewer",
])("keeps the seat an author in the squash %j", (message) => {
  expect(authors(message, signature)).toMatchObject({ seats: ["codex-reviewer"], labs: ["openai"] });
});

it.each([
  ["Agent: {display} · {role}", "Agent: Claude Opus 5.1 · lead", ["lead"]],
  ["Agent: {display} · {role}", "Agent: Claude Opus 4 (1M context) · tester", ["claude", "lead"]],
  ["Agent: {display} · {role}", "Agent: GPT 4o · reviewer", ["codex-reviewer"]],
  ["Agent: {display} · {role}", "Agent: GPT 6 mini · reviewer", []],
  ["By: {model} {version} as {role}", "By: Claude Opus 6 as lead", ["lead"]],
  ["By: {role}/{model}/{version}", "By: lead/Claude Opus/6", ["lead"]],
])("reads any version of a seat's model, with the template %s: %s", async (template, line, seats) => {
  const team = TEAM_FILE.replace("identity:", `identity:\n  signature: { template: "${template}" }`);
  expect(authors(`Work\n\n${line}`, await policyFrom(team, ANY)).seats).toEqual(seats);
});

it("lets another version speak as the seat of its role, and of no other", () => {
  const seatsOf = (signed, policy) => {
    const account = { login: "agents", isBot: false };
    return commenterOf({ account, role: "write", text: `**Agent:** ${signed}`, openedByAgent: true }, policy).actor
      .seats;
  };
  expect(seatsOf("Gemini 4.5 · reviewer", any)).toEqual(["gemini"]);
  expect(seatsOf("Gemini 4.5 · tester", any)).toEqual([]);
  expect(seatsOf("Gemini 4.5 · reviewer", signature)).toEqual([]);
});

describe("the commit hook", () => {
  const pending = {
    cleanup: { comment: "#", stripsComments: true },
    authorEmail: "",
    isMerge: false,
    earlierMessage: "",
  };
  const check = (draft, seat) => checkDraft(draft, pending, { seat, model: "claude-opus-5-1-20261101" }, any);

  it("signs with the version that is running", () => {
    expect(check("Work", "claude")).toMatchObject({ signed: "Agent: Claude Opus 5.1 · implementer", differences: [] });
  });

  it("lets an unsigned message through", () => {
    expect(check("Work", null).differences).toEqual([]);
  });

  it("refuses a version that is not running", () => {
    expect(check("Work\n\nAgent: Claude Opus 5.2 · lead", null).differences).toHaveLength(1);
  });
});

const files = { ".agents/team.yaml": TEAM_FILE, ".github/teamgate.yml": ANY };
const rule = await loadSignatureRule(async (path) => files[path] ?? null);

it("gives the library's caller each commit's authors", () => {
  const commit = { hash: "1", message: "Work", authorEmail: "a@example.com", parentCount: 1 };
  expect(rule.checkCommits([commit, { ...commit, committerEmail: "amp@ampcode.com" }])).toEqual([
    { hash: "1", exempt: null, violations: [], authors: ["a@example.com"] },
    { hash: "1", exempt: null, violations: [], authors: ["Amp"] },
  ]);
});

it("refuses a body only for a model that the team does not have", () => {
  expect(rule.checkBody("No signature.")).toEqual([]);
  expect(rule.checkBody("**Agent:** Grok 9 · lead")).toMatchObject([{ kind: "signature-unknown", line: 1 }]);
});

it("keeps an inherited attribution: signature, and says so", async () => {
  const { policy, loosened } = await loadFiles({
    ".github/teamgate.yml": `extends: acme/.github\n${ANY}`,
    "acme/.github:.github/teamgate.yml": "attribution: signature",
  });
  expect(policy.settings.attribution).toBe("signature");
  expect(loosened).toEqual([expect.stringMatching(/line 2: attribution is looser/)]);
});
