import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { buildProgram } from "../../local-gates/cli/program.js";
import { COMMANDS } from "../../local-gates/commands/index.js";

const program = buildProgram(COMMANDS, async () => {});

/** Each option that a text tells its reader to give a command, and whether that command has it. */
function advisedIn(text) {
  return COMMANDS.flatMap(({ name }) => {
    const command = name.split(" ").reduce((at, word) => at.commands.find((sub) => sub.name() === word), program);
    const known = ["--help", ...command.options.map(({ long }) => long)];
    // A command ends with its code span, its clause or its line, or where another's arguments begin.
    const uses = text.matchAll(new RegExp(`(?<!/)teamgate ${name} (?!-- )(.*?)(?= -- |teamgate |[\`"',;|#]|$)`, "gm"));
    return [...uses]
      .flatMap(([, rest]) => rest.match(/--[a-z-]+/g) ?? [])
      .map((option) => ({ advice: `${name} ${option}`, exists: known.includes(option) }));
  });
}

it("advises only options that exist, in messages and in the manual", () => {
  const files = execFileSync("git", ["ls-files", "core", "app", "action", "local-gates", "docs/*.md", "README.md"]);
  const advised = `${files}`
    .trim()
    .split("\n")
    .flatMap((path) => advisedIn(readFileSync(path, "utf8")));
  expect(advised.length).toBeGreaterThan(50);
  expect(advised.filter(({ exists }) => !exists)).toEqual([]);
});
