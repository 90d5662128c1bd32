import { expect, it } from "vitest";
import { COMMANDS } from "../../local-gates/commands/index.js";
import { expectExit, teamgate } from "../support/cli.js";
import { tempDir } from "../support/git-repo.js";

// The push gate hands options that it does not know to git, and a stop hook must never fail.
const strict = COMMANDS.filter(({ name }) => name !== "push-gate" && name !== "hook stop");

it.each(strict)("$name refuses an option it does not know", async ({ name, id }) => {
  const result = await teamgate([...name.split(" "), "--json", "--no-such-option"], { cwd: tempDir() });
  expectExit(result, `${id}.invocation`);
  expect(result.json.error.repair).toBe(`see teamgate ${name} --help`);
});

it("lists every command in the help by the words to type, under its task", async () => {
  const { code, stdout } = await teamgate(["--help"], { cwd: tempDir() });
  expect(code).toBe(0);
  const sections = stdout.split("\n\n");
  for (const { name, group } of COMMANDS)
    expect(sections.find((section) => section.startsWith(`${group}:`))).toContain(`\n  ${name} `);
});

it("gives a command's exit codes in its help", async () => {
  const { stdout } = await teamgate(["commits", "check", "--help"], { cwd: tempDir() });
  expect(stdout).toContain("Exit codes:\n  0   every commit passed\n  1   a commit was refused\n");
});

it("starts the help with the few commands that most people need", async () => {
  const { stdout } = await teamgate(["--help"], { cwd: tempDir() });
  const first = stdout.split("\n\n")[0].match(/(?<=^ {2}teamgate )\w+/gm);
  expect(first).toEqual(["init", "doctor", "status", "todo", "sign"]);
  expect(COMMANDS.map(({ name }) => name)).toEqual(expect.arrayContaining(first));
});
