import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, it } from "vitest";
import { plainTrailerLines, trailersOf } from "../../../../core/gates/signatures/rules/trailers.js";
import { importMessages } from "../../../support/fast-import.js";
import { gitRepo } from "../../../support/git-repo.js";

const SCISSORS = "# ------------------------ >8 ------------------------";
const printed = (message) =>
  trailersOf(message)
    .map(({ key, value }) => `${key}: ${value}\n`)
    .join("");

function askGit(messages) {
  const { dir } = gitRepo();
  importMessages(dir, messages);
  const log = ["log", "--reverse", "-z", "--format=%(trailers:only,unfold)"];
  return execFileSync("git", log, { cwd: dir, encoding: "utf8", maxBuffer: 2 ** 28 })
    .split("\0")
    .slice(0, -1);
}

const CASES = [
  ["a block", "Fix\n\nAgent: a\nRefs: 2\n", "Agent: a\nRefs: 2\n"],
  ["a subject is no trailer", "\n\nAgent: a\n", ""],
  ["only the last paragraph", "Fix\n\nAgent: a\n\nRefs: 2", "Refs: 2\n"],
  ["prose voids the block", "Fix\n\nCloses #1\nAgent: a\n", ""],
  ["a sign-off admits three lines of prose", "Fix\n\na\nb\nc\nSigned-off-by: m\n", "Signed-off-by: m\n"],
  ["but not four", "Fix\n\na\nb\nc\nd\nSigned-off-by: m\n", ""],
  ["a cherry-pick note", "Fix\n\nAgent: a\n(cherry picked from commit 1)\n", "Agent: a\n"],
  ["a hanging line", "Fix\n\nAgent: a\n\t and b\n", "Agent: a and b\n"],
  ["closing comments", "Fix\n\nAgent: a\n\n# note\n#2\n", "Agent: a\n"],
  ["a conflict list", "Fix\n\nAgent: a\n\nConflicts:\n\tsrc/a.ts\n", "Agent: a\n"],
  ["scissors", `Fix\n\nAgent: a\n${SCISSORS}\ndiff\n`, "Agent: a\n"],
  ["CRLF", "Fix\r\n\r\nAgent: a\r\n", "Agent: a\n"],
  ["a no-break space is not blank", "Fix\n\u00a0\nAgent: a\n", ""],
  ["bold is no key", "Fix\n\n**Agent:** a\n", ""],
  ["dashes divide nothing", "Fix\n---\n\nAgent: a\n", "Agent: a\n"],
];

it.each(CASES)("%s", (_, message, trailers) => expect(printed(message)).toBe(trailers));

it("takes a bare URL for prose, as git does from 2.56", () => {
  expect(printed("Fix\n\nAgent: a\nhttps://example.com\n")).toBe("");
  expect(printed("Fix\n\nA ://x\nB: //x\nC:/x\n")).toBe("A: //x\nB: //x\nC: /x\n");
});

const keyed = fc.constantFrom("Agent: a", "b-2:c", "K :\tv ", "Empty:", "A ://x", "Signed-off-by: m", "-: é");
const blank = fc.constantFrom("", "", "", " ", "\t", "\r");
const odd = fc.constantFrom(
  ...["prose", "two words: x", ": x", "é: x", "a_b: x", "https://example.com", "---", "\f", "\v", "\u00a0", "\u2028"],
  ...[" hanging", "\thanging: x", "\rx", "# note", "#1", "#", SCISSORS, `${SCISSORS} `, "Conflicts:", "Conflicts: a"],
  ...["signed-off-by: m", "Signed-off-by:m", "Signed-off-by: ", "(cherry picked from commit 1)", "\ufeffA: b"],
);
const scribble = fc.string({ unit: fc.constantFrom(..."Aa-: \t\r#/"), maxLength: 5 });
const line = fc.oneof({ arbitrary: keyed, weight: 4 }, { arbitrary: blank, weight: 2 }, odd, odd, scribble);
const message = fc
  .tuple(
    fc.constantFrom("Fix\n\n", "Fix\n\n", ""),
    fc.array(fc.tuple(line, fc.constantFrom("\n", "\n", "\n", "\n", "\n", "\r\n")), { maxLength: 9 }),
    fc.oneof(fc.constant(""), line),
  )
  .map(([subject, lines, unended]) => subject + lines.flat().join("") + unended);

it("agrees with the installed git log on 10,000 generated messages", () => {
  const messages = [...CASES.map(([, text]) => text), ...fc.sample(message, { seed: 2056, numRuns: 10_000 })];
  // Before 2.56 `key://` began a trailer. Such a git is asked about `key!//`, which is prose to every version.
  const readsUrls = askGit(["Fix\n\nhttps://example.com\n"])[0] !== "";
  const asked = readsUrls ? messages.map((text) => text.replace(/(^|\n)([A-Za-z0-9-]+):\/\//g, "$1$2!//")) : messages;
  const answers = askGit(asked);

  expect(answers.filter(Boolean).length).toBeGreaterThan(2000);
  const differing = messages.flatMap((text, at) => (printed(text) === answers[at] ? [] : [[text, answers[at]]]));
  expect(differing.slice(0, 5)).toEqual([]);
});

it("takes its short cut only where the full reading finds the same lines", () => {
  const plain = fc.sample(message, { seed: 2057, numRuns: 5000 }).filter((text) => plainTrailerLines(text).length > 0);
  const inFull = (text) => trailersOf(text).map(({ index }) => text.split("\n")[index]);
  expect(plain.length).toBeGreaterThan(100);
  expect(plain.map(plainTrailerLines)).toEqual(plain.map(inFull));
});
