import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { readComment } from "../../../core/commands/read-comment.js";
import { COMMENT_COMMANDS } from "../../../core/commands/table.js";

const SEEDED = { seed: 3, numRuns: 300 };
const SHA = "ab12".repeat(10);
const CLAIM = "/teamgate claim R1";
const LOST_FINDINGS = { name: "review", why: expect.stringContaining("in a fenced block") };
const commandsOf = (comment) => readComment(comment).map(({ command: { name, args } }) => ({ name, ...args }));

const HIDDEN = [
  `> ${CLAIM}`,
  `> Quoted\n${CLAIM}`,
  `\`\`\`\n${CLAIM}\n\`\`\``,
  `~~~~\n~~~\n${CLAIM}\n~~~~`,
  `A span \`\n${CLAIM}\n\``,
  `Indented:\n\n    ${CLAIM}`,
  `<!--\n\n${CLAIM}\n\n-->`,
  `Inline <!--\n${CLAIM}\n-->`,
  `<div><!--\n\n${CLAIM}\n\n<div>--></div>`,
  `<blockquote>\n\n${CLAIM}\n\n</blockquote>`,
  `<pre>\n\n${CLAIM}\n\n</pre>`,
  `Say <code>\n${CLAIM}\n</code>`,
  `[a]: b "\n${CLAIM}\n"`,
  `Run ${CLAIM}`,
  "/teamgates claim R1",
  "&#xE000;0&#xE000; claim R1",
  "<!-- <code> -->",
  "<!-->",
  `<details>\n\`\`\`\n${CLAIM}\n\`\`\`\n</details>`,
  `<div>\n> Quoted\n${CLAIM}\n</div>`,
  `<div><blockquote\nclass="a">\n${CLAIM}\n</blockquote></div>`,
  `<!--\n${CLAIM}\n-->`,
];

describe("a comment", () => {
  it("holds exactly its plain command lines, whatever hidden ones stand between and however lines end", () => {
    const part = fc.oneof(fc.constantFrom(...HIDDEN), fc.integer({ min: 2, max: 99 }));
    const holds = (parts, newline, start) => {
      const text = parts.map((one) => (typeof one === "number" ? `/teamgate claim R${one}` : one)).join("\n\n");
      const meant = parts.filter((one) => typeof one === "number").map((number) => `R${number}`);
      const read = readComment(start + text.replaceAll("\n", newline));
      expect(read.map(({ command }) => command.args.id)).toEqual(meant);
      expect(read.map(({ line }) => text.split("\n")[line - 1].split(" ").at(-1))).toEqual(meant);
    };
    const newlines = fc.constantFrom("\n", "\r\n", "\r");
    fc.assert(fc.property(fc.array(part), newlines, fc.constantFrom("", "\uFEFF"), holds), SEEDED);
  });

  it("gives a command or a reason, and never throws, whatever follows a command's name", () => {
    const name = fc.constantFrom(...COMMENT_COMMANDS.map(({ name }) => name));
    const word = fc.oneof(
      fc.constantFrom("R1", "F1,F2", "all", SHA, "[", "`", "review"),
      fc.string({ unit: "grapheme" }),
    );
    const holds = (typed, words) => {
      const [command] = commandsOf(`/teamgate ${typed} ${words.join(" ")}`);
      if (command.why) expect(command.why).toContain(`Usage: /teamgate ${typed}`);
      else expect([typed, "close"]).toContain(command.name);
    };
    fc.assert(fc.property(name, fc.array(word), holds), SEEDED);
  });

  it.each([
    ["- ", "refused"],
    ["> Quoted\n", "refused"],
    ["The <code> tag\n", "refused"],
    ["> ", "accepted"],
    ["```text\n", "accepted"],
  ])("with a finding line after %j is %s, never a clean review by accident", (before, outcome) => {
    const commands = commandsOf(`/teamgate review ${SHA}\n${before}/teamgate finding Wrong`);
    expect(commands.map(({ name, why }) => [name, why ? "refused" : "accepted"])).toEqual([["review", outcome]]);
  });

  it.each([
    ["/teamgate", { name: "help" }],
    [`  /Teamgate FIX r1 \`${SHA.toUpperCase()}\``, { name: "fix", id: "R1", named: { typed: SHA } }],
    ["/teamgate clear R12: it was *flaky*", { name: "clear", id: "R12", reason: "it was *flaky*" }],
    ["/teamgate clear F1 done", { name: "close", findings: ["F1"] }],
    [`/teamgate waive teamgate/red-marker ${SHA} urgent`, { name: "waive", gate: "red-marker" }],
    ["/teamgate red release/1.2 broken", { name: "red", branch: "release/1.2" }],
    [`<img src="screen.png" />\n${CLAIM}.`, { name: "claim", id: "R1" }],
    [`<details>\n\nThe log\n</details>\n${CLAIM}`, { name: "claim" }],
    [`| a | b |\n| - | - |\n| 1 | 2 |\n${CLAIM}`, { name: "claim" }],
    ["/teamgate red `main`: broken", { name: "red", branch: "main", reason: "broken" }],
    [`/teamgate close f1, f2 ${SHA}: mended`, { findings: ["F1", "F2"], sha: SHA, reason: "mended" }],
    [`/teamgate review ${SHA}.`, { name: "review", inputs: [] }],
  ])("%j is parsed", (comment, command) => {
    expect(commandsOf(comment)).toMatchObject([command]);
  });

  it.each([
    [`/teamgate review ${SHA} [{"title": "Wrong"}]`, LOST_FINDINGS],
    [`/teamgate review ${SHA}\n[{"line": 1, "title": "Wrong"}]`, LOST_FINDINGS],
    [`/teamgate review ${SHA}\n- { line: 1, title: Wrong }`, LOST_FINDINGS],
    [
      `/teamgate reviewed ${SHA}\n\`\`\`yaml\n- title: Wrong\n\`\`\``,
      { name: "review", why: expect.stringContaining("no command") },
    ],
    [`/teamgate review ${SHA}\n${"a".repeat(100_000)}`, { name: "review", why: expect.stringContaining("100000") }],
    [`/teamgate close all ${SHA}0 mended`, { why: expect.stringContaining("full hash") }],
    ["/teamgate close F1 <sha> mended", { why: expect.stringContaining("full hash") }],
    ["/teamgate review ab12ab1", { why: expect.stringContaining("full hash") }],
    ["/teamgate clear R1 <reason>", { why: expect.stringContaining("The command needs a reason") }],
    ["/teamgate cleer R1", { why: expect.stringContaining("clear") }],
    [`${CLAIM}\n`.repeat(51), { why: expect.stringContaining("at most 50") }],
    [
      `/teamgate review ${SHA}\n\`\`\`yaml\n${"[".repeat(50_000)}`,
      { why: expect.stringContaining("nested more than") },
    ],
  ])("is refused with the reason, case %#", (comment, command) => {
    expect(commandsOf(comment)).toMatchObject([command]);
  });
});
