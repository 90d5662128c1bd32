import { expect, it } from "vitest";
import { COMMANDS } from "../../local-gates/commands/index.js";
import { expectExit, teamgate } from "../support/cli.js";
import { tempDir } from "../support/git-repo.js";

it.each(COMMANDS)("$name refuses an option it does not know", async ({ name, id }) => {
  const result = await teamgate([...name.split(" "), "--json", "--no-such-option"], { cwd: tempDir() });
  expectExit(result, `${id}.invocation`);
  expect(result.json.error.repair).toBe(`see teamgate ${name} --help`);
});
