// Written for these tests, in each bot's format. No bot produced them.

export const [RABBIT, CODEX, COPILOT, BUGBOT, GREPTILE, GEMINI, CLAUDE] = [
  "coderabbitai",
  "chatgpt-codex-connector",
  "copilot-pull-request-reviewer",
  "cursor",
  "greptile-apps",
  "gemini-code-assist",
  "claude",
].map((slug) => `${slug}[bot]`);

export const rabbit = {
  finding: (level, title) => `_⚠️ Potential issue_ | _🟠 ${level}_\n\n**${title}**\n\nThe loop ends one page early.`,
  review: (count) => `**Actionable comments posted: ${count}**`,
  outside: (title, count = 1) =>
    `> <details>\n> <summary>⚠️ Outside diff range comments (${count})</summary><blockquote>\n>\n> <details>\n> <summary>src/far.ts (1)</summary><blockquote>\n>\n> \`8-9\`: _🎯 Functional Correctness_ | _🟠 Major_\n>\n> **${title}**\n>\n> </blockquote></details>\n> </blockquote></details>`,
  clean: (sha) =>
    `<!-- recent_review_start -->\n\nNo actionable comments were generated in the recent review.\n\nFiles changed between ${"0".repeat(40)} and ${sha}.\n\n<!-- recent_review_end -->`,
  notice: (name) => `<!-- This is an auto-generated comment: ${name} by coderabbit.ai -->`,
  addressed: "\n\n✅ Addressed in commit 1a2b3c4",
  withdrawn: "I misread the loop.\n\n<!-- <review_comment_withdrawn> -->",
};

export const codex = {
  finding: (level, title) =>
    `**<sub><sub>![${level} Badge](https://img.shields.io/badge/${level}-orange)</sub></sub>  ${title}**\n\nIt loses rows.`,
  review: "### 💡 Codex Review\n\nHere are some suggestions.",
  clean: (sha) => `Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** \`${sha.slice(0, 10)}\``,
  state: (state) =>
    `<!-- codex-pull-request-review-summary -->\n<!-- codex-review-state:v1 ${JSON.stringify({ code_review: state })} -->`,
};

export const copilot = {
  overview: (heading, level, id) =>
    `<!-- ccr-overview-v2 -->\n\n### 🟡 Changes recommended\n\n<details open>\n<summary><strong>${heading}</strong></summary>\n\n- <picture><img alt="${level} severity"></picture> [Escape the query](#discussion_r${id})\n</details>`,
};

export const claudeCounts = (important) =>
  `<!-- bughunter-severity: {"nit":0,"normal":${important},"pre_existing":0} -->`;
