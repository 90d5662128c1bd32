import { expect, it } from "vitest";
import { protect, unprotect } from "../../local-gates/run/protect.js";
import { adopted } from "../support/adoption.js";
import { expectExit } from "../support/cli.js";

async function protectedRepo() {
  const hosted = await adopted();
  hosted.repo.commit("teamgate/ledger");
  await hosted.report(protect, { app: "teamgate" });
  return hosted;
}

const named = (repo, name) => repo.rulesets.find((ruleset) => ruleset.name === name);
const required = (repo) => named(repo, "Teamgate gates").rules[0].parameters.required_status_checks;

it("removes both rulesets and keeps the ledger, even once the policy is invalid", async () => {
  const { repo, run } = await protectedRepo();
  repo.commit("main", { files: { ".github/team.yaml": "seats: 3\n" } });
  const [ledger, pr] = [repo.tip("teamgate/ledger"), repo.openPull({ head: "a", commits: [{ message: "A" }] })];
  const planned = await run("unprotect --dry-run");
  expectExit(planned, "unprotect.planned");
  expect(planned.stdout).toContain('delete the ruleset "Teamgate gates"\n    - no longer require teamgate/signatures');
  expect(pr.merge().merged).toBe(false);

  expectExit(await run("unprotect --json"), "unprotect.unprotected");
  expect([repo.rulesets, repo.tip("teamgate/ledger")]).toEqual([[], ledger]);
  expect(pr.merge().merged).toBe(true);
});

it("removes only the gates named, leaves the ledger locked, and changes nothing the second time", async () => {
  const { repo, report } = await protectedRepo();
  const { rulesets } = await report(unprotect, { gates: ["review", "red-marker"] });
  expect(rulesets.map(({ action }) => action)).toEqual(["update", "keep"]);
  expect(required(repo)).toEqual([{ context: "teamgate/signatures", integration_id: expect.any(Number) }]);
  expect(named(repo, "Teamgate ledger").rules).toHaveLength(4);
  expect(await report(unprotect, { gates: ["review"] })).toMatchObject({ applied: false });
});

it("keeps what someone else added, and names the other rules that require a gate", async () => {
  const { repo, report } = await protectedRepo();
  required(repo).push({ context: "CI" });
  named(repo, "Teamgate gates").rules.push({ type: "deletion" });
  repo.require("main", ["teamgate/review"]);
  const { notes } = await report(unprotect);
  expect(required(repo)).toEqual([{ context: "CI" }]);
  expect(named(repo, "Teamgate gates").rules).toHaveLength(2);
  expect(notes).toEqual([expect.stringContaining("still requires teamgate/review on main")]);
});

it("says why it cannot run", async () => {
  const { github, repo, run } = await protectedRepo();
  expectExit(await run("unprotect --json", { GITHUB_TOKEN: github.userToken("agents") }), "unprotect.denied");
  expectExit(await run("unprotect --json", { GITHUB_TOKEN: "" }), "unprotect.token");
  github.faults.fail("GET /repos/acme/web", { status: 404 });
  expectExit(await run("unprotect --json"), "unprotect.github");
  expect(repo.rulesets).toHaveLength(2);
});
