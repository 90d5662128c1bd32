import fc from "fast-check";
import { expect, it } from "vitest";
import { formatOf } from "../../../../core/gates/review/rules/bots/index.js";
import { withoutTriggers } from "../../../../core/gates/review/rules/bots/markup.js";
import { loadPolicy } from "../../../../core/policy/load-policy.js";
import { KNOWN_BOTS } from "../../../../core/policy/review-bots.js";
import { codex, copilot, rabbit } from "../../../support/bot-samples.js";

const SHA = "ab".repeat(20);
const format = (name) => formatOf(KNOWN_BOTS.find((bot) => bot.name === name));
const fenced = (text) => `\`\`\`\n${text}\n\`\`\``;
const geminiBadge = (level) => `![${level}](https://www.gstatic.com/codereviewagent/${level}-priority.svg)`;

it.each([
  ["coderabbit", rabbit.finding("Major", "Close it."), "Major"],
  [
    "coderabbit",
    "**🔒 Security** | **🔴 Critical**\n\n<details>\n\n**Working**\n</details>\n\n**Close it.** Why.",
    "Critical",
  ],
  ["coderabbit", '<!-- v1 -->\n\n**<picture><img alt=""></picture> Minor** · **Style**\n\n**Close it.**', "Minor"],
  ["coderabbit", "**Close it.**\n\nThis is no _Minor_ matter.", null],
  ["codex", codex.finding("P2", "Close it."), "P2"],
  ["codex", `Close it. ${codex.finding("P3", "Quoted")}`, null],
  ["bugbot", "### Close it.\n\n**Low Severity**\n\nNot a **High Severity** one.", "Low"],
  ["greptile", '<a href="#"><img alt="P0" src="p0.svg"></a> **Close it.**\n\nIt leaks.', "P0"],
  ["gemini", `${geminiBadge("security-high")} ${geminiBadge("medium")}\n\nClose it. It leaks.`, "high"],
  ["claude", "🟡 Close it. It leaks.", "Nit"],
  ["copilot", "Close it. It leaks.", null],
])("reads a finding by %s: %j", (name, text, level) => {
  expect(format(name).finding(text)).toMatchObject({ level, title: "Close it." });
});

it.each([
  ["coderabbit", "review", rabbit.outside("Close it."), "Major"],
  [
    "codex",
    "review",
    `${codex.review}\n\nhttps://github.com/a/b/blob/${SHA}/src/far.ts#L8-L9\n${codex.finding("P1", "Close it.")}`,
    "P1",
  ],
  [
    "copilot",
    "review",
    '<summary>Previously missed (1)</summary>\n<summary><img alt="Low severity"> Close it.</summary>\n\n`src/far.ts:8`',
    "Low",
  ],
  [
    "copilot",
    "review",
    "<summary>Suppressed comments (1)</summary>\n\n**src/far.ts:8**\n* Close it.\n</details>",
    null,
  ],
  [
    "greptile",
    "comment",
    '<!-- greptile_outside_diff -->\n- <img alt="P1" src="x">&nbsp;**Close it.** `src/far.ts:8`',
    "P1",
  ],
  ["gemini", "review", `## Code Review\n\n### src/far.ts (8-9)\n\n${geminiBadge("low")}\n\nClose it.`, "low"],
  ["claude", "review", "### Additional findings\n\n- 🔴 Close it. See `src/far.ts:8`.", "Important"],
])("reads a finding that %s lists in a %s", (name, where, text, level) => {
  expect(format(name)[where](text).listed).toMatchObject([{ level, title: "Close it.", path: "src/far.ts", line: 8 }]);
});

it("adds an ungraded finding for the part of a list that it cannot read", () => {
  expect(format("coderabbit").review(rabbit.outside("One.", 3)).listed.at(-1)).toMatchObject({
    level: null,
    title: expect.stringContaining("only 1 of the 3"),
  });
});

it("tells Copilot's resolved threads from its open ones", () => {
  const report = format("copilot").review(copilot.overview("1 resolved since last review", "High", 7));
  expect(report).toMatchObject({ addressed: ["7"], open: new Map() });
});

it.each([
  ["coderabbit", "comment", rabbit.clean(SHA), "completed"],
  ["coderabbit", "comment", fenced(rabbit.clean(SHA)), undefined],
  ["coderabbit", "comment", `${rabbit.notice("skip review")}\n> Too many files!`, "found this change too large"],
  ["codex", "comment", codex.clean(SHA), "completed"],
  ["codex", "comment", `As asked:\n${codex.clean(SHA)}`, undefined],
  ["codex", "comment", codex.state({ status: "completed", commit_sha: SHA, has_any_findings: false }), "completed"],
  ["codex", "comment", codex.state({ status: "completed", commit_sha: SHA, has_any_findings: true }), undefined],
  ["codex", "comment", "You have reached your Codex usage limits.", "reached its usage limit"],
  ["copilot", "review", "### 🟢 Approval recommended", "completed"],
  ["copilot", "review", "### 🔵 Needs a closer look", "says that this change needs a closer look"],
  ["copilot", "review", "Copilot wasn't able to review any files.", "skipped this change"],
  ["bugbot", "review", "<!-- BUGBOT_REVIEW -->\nBugbot found no new issues!", "completed"],
  ["bugbot", "review", "Bugbot found no new issues!", undefined],
  ["greptile", "comment", `<!-- greptile_summary -->\nLast reviewed commit: [x](/a/commit/${SHA})`, "completed"],
  ["greptile", "comment", "<!-- greptile-status -->\nExcluded author.", "skipped this change"],
  ["gemini", "review", "## Code Review\n\nI have no feedback to provide.", "completed"],
  ["gemini", "comment", "> You have reached your daily quota limit.", "reached its usage limit"],
  ["claude", "review", "**Nothing blocking.**\n\n<!-- bhrv:0a1b -->", "completed"],
  ["claude", "comment", "**Claude finished** and found nothing.", undefined],
])("reads the result in %s's %s %j", (name, where, text, expected) => {
  const { status } = format(name)[where](text);
  expect(status?.why ?? status?.kind).toBe(expected);
});

it("never takes text without a bot's markers for a completed review or a graded finding", () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom("\n", "LGTM", "no issues", "<details>", "```", "**", "> ", SHA));
  const check = (pieces) => {
    for (const bot of KNOWN_BOTS.map(formatOf)) {
      const text = pieces.join("");
      expect([bot.review(text), bot.comment(text)].map(({ status }) => status?.kind)).not.toContain("completed");
      expect(bot.finding(text).level).toBeNull();
    }
  };
  fc.assert(fc.property(fc.array(piece), check), { seed: 1, numRuns: 100 });
});

it("rewords the phrases that start a bot", () => {
  expect(withoutTriggers("@CodeRabbitAI review, @codex fix, /gemini review, bugbot run, src/gemini @claudette")).toBe(
    "CodeRabbitAI review, codex fix, gemini review, bugbot-run, src/gemini @claudette",
  );
});

const load = (own, shared = null) =>
  loadPolicy({ read: async (path) => (path.endsWith("teamgate.yml") ? own : null), readElsewhere: async () => shared });

it.each([
  ["[rabbit]", 'unknown bot "rabbit"'],
  ["[codex, { login: 'chatgpt-codex-connector[bot]' }]", "lists codex twice"],
  ["[{ bot: codex, blocks: [High] }]", 'no severity "High"; use P0, P1, P2, P3'],
  ["[{ login: acme }]", 'write "acme[bot]"'],
  ["[{ lab: acme }]", "needs a bot or a login, and not both"],
])("refuses reviewers: %s", async (value, message) => {
  expect((await load(`\nreviewers: ${value}`)).problems).toEqual([expect.stringContaining(message)]);
});

it("lets a repository add bots and blocking severities to those it extends, and remove none", async () => {
  const under = (value) => load(`extends: acme/shared\nreviewers: ${value}`, "reviewers: [codex, CodeRabbit]");
  const { policy, loosened } = await under("[gemini, { bot: codex, blocks: [P2], lab: acme }]");
  expect(policy.settings.reviewers).toMatchObject([
    { name: "codex", lab: "openai", blocks: ["P0", "P1", "P2"] },
    { name: "coderabbit" },
    { name: "gemini" },
  ]);
  expect(loosened).toEqual([expect.stringContaining("reviewers is looser")]);
  expect((await under("[{ bot: codex, blocks: [P0, P1, P2] }]")).loosened).toEqual([]);
});
