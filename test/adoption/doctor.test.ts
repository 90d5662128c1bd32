import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { protect } from "../../local-gates/run/protect.js";
import { adopted } from "../support/adoption.js";
import { expectExit } from "../support/cli.js";
import { signedCommit, signedText } from "../support/team.js";

const [TEAM, SETTINGS] = [".github/team.yaml", ".github/teamgate.yml"];
const [WORKFLOW, RELAY] = [".github/workflows/teamgate.yml", ".github/workflows/teamgate-relay.yml"];
const SCHEDULE = ".github/workflows/teamgate-schedule.yml";
const shipped = (path) => readFileSync(path.replace(".github", "action"), "utf8").replace("<owner>", "acme");
const FILES = {
  [SETTINGS]:
    "suites: [CI]\nlogins: { lead: a, claude: b, codex: c, codex-reviewer: d, gemini: e }\npolicies:\n  review-clean: explicit\n",
  [WORKFLOW]: shipped(WORKFLOW),
  [RELAY]: shipped(RELAY),
  [SCHEDULE]: shipped(SCHEDULE),
  ".github/workflows/ci.yml": "name: CI\non: push\n",
};
const ADMINS = { actor_type: "RepositoryRole", actor_id: 5, bypass_mode: "always" };
const GATES = ["teamgate/signatures", "teamgate/review", "teamgate/red-marker"];

/** A repository in which doctor finds nothing. */
async function healthy(host) {
  const files = host === "App" ? { ...FILES, [WORKFLOW]: null, [RELAY]: null, [SCHEDULE]: null } : FILES;
  const scene = await adopted({ files, settings: { squash_merge_commit_message: "PR_BODY" } });
  await scene.report(protect, host === "App" ? { app: "teamgate" } : { action: true });
  scene.repo.runWorkflow();
  const [ledger, gates] = scene.repo.rulesets;
  const edit = (path, from, to) =>
    scene.repo.commit("main", { files: { [path]: scene.repo.read("main", path).replace(from, to) } });
  return { ...scene, ledger, gates, checks: gates.rules[0].parameters.required_status_checks, edit };
}

const linesOf = ({ checks }) =>
  checks.flatMap(({ state, check, message, repair }) =>
    state === "ok" ? [] : `${state} ${check}: ${message}; ${repair}`,
  );

const classic =
  (enforceAdmins) =>
  ({ repo, github }) => {
    repo.rulesets.pop();
    repo.require("main", GATES, { classic: true, appId: github.app.id, enforceAdmins });
  };
const oneLab =
  (settings) =>
  ({ edit }) => {
    edit(TEAM, /openai|google/g, "anthropic");
    edit(SETTINGS, /$/, settings);
  };
const ownerOpens =
  (settings) =>
  ({ repo, edit }) => {
    repo.openPull({ head: "work", by: "maintainer", body: signedText("Work.") });
    edit(SETTINGS, /$/, settings);
  };
const squash =
  (settings) =>
  ({ repo }) =>
    Object.assign(repo.model.settings, settings);
const everyBranch = { name: "All", conditions: { ref_name: { include: ["~ALL"], exclude: [] } } };

/** Each row changes one thing, and gives all that doctor then says. */
const CASES = {
  App: [
    ["nothing wrong", () => {}],
    ["a gate that is not required", ({ checks }) => checks.pop(), /^problem gate-required.*--gates red-marker/],
    ["an unpinned gate", ({ checks }) => delete checks[1].integration_id, /^problem gate-pinned: teamgate\/review/],
    ["a bypass actor", ({ gates }) => gates.bypass_actors.push(ADMINS), /^problem bypass: the role admin/],
    ["classic protection that binds admins", classic(true)],
    ["classic protection that spares admins", classic(false), /^problem bypass: admins/],
    [
      "a ledger lock that is off",
      ({ ledger }) => Object.assign(ledger, { enforcement: "evaluate" }),
      /^problem ledger.*unlocked/,
    ],
    [
      "a way past the ledger's lock",
      ({ ledger }) => ledger.bypass_actors.push(ADMINS),
      /^problem ledger: the role admin/,
    ],
    [
      "a rule that locks the App out",
      ({ repo }) => repo.addRuleset({ ...everyBranch, rules: [{ type: "creation" }] }),
      /^problem ledger: the ruleset "All" stops/,
    ],
    [
      "a missing permission",
      ({ github }) => Object.assign(github.app.permissions, { checks: "read" }),
      /^problem permissions.*checks: write/,
    ],
    ["a missing event", ({ github }) => github.app.events.pop(), /^problem events.*workflow_run/],
    [
      "an App that is not installed",
      ({ repo }) => repo.model.world.installations.clear(),
      /^problem permissions.*not installed/,
    ],
    [
      "a suite that never ran",
      ({ edit }) => edit(SETTINGS, "[CI]", "[Tests]"),
      /^problem suites: Tests never ran.*These did run: CI;/,
    ],
    [
      "a suite that ran for pull requests alone",
      ({ repo, edit }) => [edit(SETTINGS, "[CI]", "[PR]"), repo.runWorkflow({ name: "PR", event: "pull_request" })],
      /^problem suites: PR never ran/,
    ],
    [
      "a suite that is a status",
      ({ repo, edit }) => [repo.postStatus({ context: "build", state: "success" }), edit(SETTINGS, "[CI]", "[build]")],
    ],
    ["no suite", ({ edit }) => edit(SETTINGS, "suites: [CI]", ""), /^warning suites/],
    [
      "prose that counts as a clean review",
      ({ edit }) => edit(SETTINGS, "explicit", "implied"),
      /^warning reviewers.*set review-clean: explicit/,
    ],
    ["one lab", oneLab(""), /^warning reviewers: no other lab/],
    ["one lab where a review is required", oneLab("  review-count: 1"), /^problem reviewers: no other lab/],
    ["one lab that may review itself", oneLab("  review-count: 1\n  review-lab: any")],
    ["a seat on declared trust", ({ edit }) => edit(SETTINGS, ", gemini: e", ""), /^warning trust.*them: gemini;/],
    [
      "an agent under a human's address",
      ({ repo }) => repo.commit("main", { message: signedCommit("Work"), author: { email: "Maintainer@example.com" } }),
      /^problem human-address.*maintainer@example.com/,
    ],
    [
      "a human under their own address",
      ({ repo }) => repo.commit("main", { author: { login: "maintainer", email: "maintainer@example.com" } }),
    ],
    [
      "an agent's commit from an owner's account",
      ({ repo }) => repo.commit("main", { message: signedCommit("Work") }),
      /^problem owner-account.*maintainer \(commit/,
    ],
    [
      "an agent's pull request from an owner's account",
      ownerOpens(""),
      /^problem owner-account.*\(#1\).*add maintainer to shared/,
    ],
    ["an owner's account that is known to be shared", ownerOpens("shared: [Maintainer]"), /^warning owner-account/],
    ["an admin's account that is no owner's", ownerOpens("owners: [agents]")],
    [
      "an agent that is a bot",
      ({ repo }) => repo.openPull({ head: "work", by: "coder[bot]", body: signedText("Work.") }),
    ],
    [
      "a squash of commit messages",
      squash({ squash_merge_commit_message: "COMMIT_MESSAGES" }),
      /^problem squash.*in the middle/,
    ],
    ["a blank squash", squash({ squash_merge_commit_message: "BLANK" }), /^problem squash.*drops/],
    ["no squash", squash({ squash_merge_commit_message: "BLANK", allow_squash_merge: false })],
  ],
  Action: [
    ["nothing wrong", () => {}],
    [
      "a lock that stops the Action",
      ({ ledger }) => ledger.rules.push({ type: "update" }),
      /^problem ledger.*stops GitHub Actions/,
    ],
    [
      "a missing permission",
      ({ edit }) => edit(WORKFLOW, "statuses: write", ""),
      /^problem permissions.*statuses: write/,
    ],
    ["a missing event", ({ edit }) => edit(WORKFLOW, "  merge_group:", ""), /^problem events.*merge_group/],
    [
      "an older workflow that does not hear inline comments",
      ({ edit }) => edit(WORKFLOW, / {2}pull_request_review_comment:\n.*\n/, ""),
      /^warning events.*pull_request_review_comment/,
    ],
    ["a missing event type", ({ edit }) => edit(WORKFLOW, "edited, ", ""), /^problem events.*of type edited/],
    [
      "a suite that it does not hear",
      ({ edit }) => edit(WORKFLOW, "[CI, ", "["),
      /^problem events.*workflow_run of CI/,
    ],
    [
      "a branch that it does not hear",
      ({ edit }) => edit(WORKFLOW, "[main]", "[master]"),
      /^problem events.*push to main/,
    ],
    [
      "a step that posts nothing",
      ({ edit }) => edit(WORKFLOW, "fail: false", "publish: false"),
      /^problem events.*take publish: false out/,
    ],
    ["no relay", ({ repo }) => repo.commit("main", { files: { [RELAY]: null } }), /^problem events.*Teamgate relay/],
    ["no workflow", ({ repo }) => repo.commit("main", { files: { [WORKFLOW]: null } }), /^problem events: no workflow/],
    [
      "no schedule",
      ({ repo }) => repo.commit("main", { files: { [SCHEDULE]: null } }),
      /^problem events.*on a schedule/,
    ],
    [
      "an older workflow that holds the schedule",
      ({ repo, edit }) => [
        repo.commit("main", { files: { [SCHEDULE]: null } }),
        edit(WORKFLOW, "  workflow_dispatch:", '  workflow_dispatch:\n  schedule: [{ cron: "17 * * * *" }]'),
      ],
      /^warning events.*after 60 idle days; delete its schedule/,
    ],
    [
      "a schedule that GitHub disabled",
      ({ repo }) => repo.setWorkflow({ path: SCHEDULE, state: "disabled_inactivity" }),
      /^problem events.*disabled after 60 days.*gh workflow enable teamgate-schedule.yml/,
    ],
    [
      "a workflow that someone disabled",
      ({ repo }) => repo.setWorkflow({ path: WORKFLOW, state: "disabled_manually" }),
      /^problem events: \S+teamgate.yml was disabled;/,
    ],
    ["another disabled workflow", ({ repo }) => repo.setWorkflow({ name: "Docs", state: "disabled_manually" })],
    [
      "a filter that hides an awaited check",
      ({ edit }) => edit(SETTINGS, /$/, "  done: { change: [CI] }"),
      /^problem events.*skips checks that pass/,
    ],
  ],
};

for (const [host, cases] of Object.entries(CASES))
  it.each(cases)(`with the ${host}, tells of %s`, async (_, change, ...expected) => {
    const scene = await healthy(host);
    change(scene);
    expect(linesOf(await scene.report(doctor))).toEqual(expected.map((line) => expect.stringMatching(line)));
  });

it("tells of gates that are pinned to another host", async () => {
  const { report } = await healthy("Action");
  expect(linesOf(await report(doctor, { app: "teamgate" }))).toEqual([
    ...GATES.map((name) =>
      expect.stringContaining(`problem gate-pinned: ${name} on main is accepted only from the App 15368`),
    ),
    expect.stringMatching(/^problem ledger.*allows creation, pushes/),
    expect.stringMatching(/^warning events: both the App and \S+schedule.yml/),
    expect.stringMatching(/^warning events: both the App and \S+teamgate.yml/),
  ]);
});

it("never calls fine what the token cannot see", async () => {
  const { report, gates } = await healthy("App");
  gates.bypass_actors.push(ADMINS);
  const hidden = ["bypass", "ledger", "permissions", "events"].map((check) => `not-checked ${check}`);
  expect(linesOf(await report(doctor, {}, "agents")).map((line) => line.split(":")[0])).toEqual(hidden);
});

it("exits 1 on a repository that was never protected, with a repair for each problem", async () => {
  const { run } = await adopted();
  const [text, json] = await Promise.all([run("doctor --app teamgate"), run("doctor --json")]);
  expectExit(text, "doctor.problems");
  expect(text.stdout).toMatch(/problem +ledger: .*\n +repair: run teamgate protect --app teamgate\n/);
  expect(json.json.summary).toEqual({ problems: 5, warnings: 3, not_checked: 2 });
});

it("sees from the merged workflows that the Action posts the gates, before protect has run", async () => {
  const { report } = await adopted({ files: FILES });
  const found = await report(doctor);
  expect(found.summary.not_checked).toBe(0);
  expect(linesOf(found)[0]).toContain("run teamgate protect --action");
});

it("names a repository that the token cannot see", async () => {
  const { report } = await adopted({ private: true });
  await expect(report(doctor, {}, "stranger")).rejects.toThrow("acme/web does not exist, or this token cannot see it");
});

it.each(["App", "Action"])("asks the %s for actions: write only under red-retries", async (host) => {
  const scene = await healthy(host);
  if (host === "App") scene.github.app.permissions.actions = "read";
  else scene.edit(WORKFLOW, "actions: write", "actions: read");
  expect(linesOf(await scene.report(doctor))).toEqual([]);
  scene.edit(SETTINGS, /$/, "  red-retries: 1\n");
  expect(linesOf(await scene.report(doctor))).toEqual([
    expect.stringMatching(/^problem permissions.*actions: write, so red-retries re-runs nothing/),
  ]);
});
