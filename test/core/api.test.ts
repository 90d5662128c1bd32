import { expect, it } from "vitest";
import * as teamgate from "../../dist/core/index.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";

const reader = (files) => async (path, repository) => files[repository ? `${repository}:${path}` : path] ?? null;

it("exports the signature rule, and nothing else", async () => {
  expect(Object.keys(teamgate)).toEqual(["loadSignatureRule"]);
  const rule = await teamgate.loadSignatureRule(
    reader({
      ".github/team.yaml": TEAM_FILE,
      ".github/teamgate.yml": "extends: acme/.github",
      "acme/.github:.github/teamgate.yml": "forbid: [agent-links]",
    }),
  );
  const commit = { hash: "a", message: signedCommit("Work"), authorEmail: "", parentCount: 1 };
  expect(rule.checkCommits([commit])).toEqual([{ hash: "a", exempt: null, violations: [] }]);
  expect(rule.checkBody("https://jules.google.com/task/1").map(({ kind }) => kind)).toEqual([
    "forbidden",
    "signature-missing",
  ]);
});

it("tells no policy from a broken one", async () => {
  expect(await teamgate.loadSignatureRule(reader({}))).toBeNull();
  await expect(teamgate.loadSignatureRule(reader({ ".github/teamgate.yml": "ownres: []" }))).rejects.toThrow(
    'did you mean "owners"',
  );
});
