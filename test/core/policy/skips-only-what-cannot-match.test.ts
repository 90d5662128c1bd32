import fc from "fast-check";
import { expect, it } from "vitest";
import { writersOfCommit } from "../../../core/policy/identity.js";
import { loadPolicy } from "../../../core/policy/load-policy.js";
import { scan, userPattern } from "../../../core/policy/patterns.js";
import { TEAM_FILE } from "../../support/team.js";

it("finds a pattern whose first characters are optional, repeated or one of several choices", () => {
  const atom = fc.tuple(
    fc.constantFrom("a", "b", "-", "(a|b)", "|a", "[ab]"),
    fc.constantFrom("", "?", "*", "+", "{0,2}"),
  );
  const source = fc.array(atom, { minLength: 1, maxLength: 3 }).map((atoms) => atoms.flat().join(""));
  const holds = (anchor, rest, text) =>
    scan([text], [userPattern(anchor + rest)])[0].length > 0 === new RegExp(anchor + rest).test(text);
  const text = fc.string({ unit: fc.constantFrom(..."ab-"), maxLength: 3 });
  fc.assert(fc.property(fc.constantFrom("", "^"), source, text, holds), { seed: 1, numRuns: 1000 });
});

it.each([
  ["an invisible character", "Ag\u200bent"],
  ["a colour code", "Ag\x1b[0ment"],
])("finds a squashed signature whose first word holds %s", async (_, word) => {
  const read = async (path) => (path === ".github/team.yaml" ? TEAM_FILE : null);
  const { policy } = await loadPolicy({ read, readElsewhere: async () => null });
  const commit = { message: `Squash\n\n  ${word}: GPT 6 · reviewer\n`, authorEmail: "a@example.com" };
  expect(writersOfCommit(commit, policy)[0]?.name).toBe("GPT 6 · reviewer");
});
