import { expect, it, onTestFinished, vi } from "vitest";
import { Budget } from "../../app/budget.js";
import { inherit } from "../../core/policy/inherit.js";
import { doctor } from "../../local-gates/run/doctor.js";
import { protect, unprotect } from "../../local-gates/run/protect.js";
import { expectReport } from "../support/cli.js";
import { APP_GRANTS } from "../support/hosts.js";
import { openWorld, RED_MARKER } from "../support/world.js";

const SETTINGS = ".github/teamgate.yml";
const settingsWith = (more = "") => `suites: [CI, lint]\npolicies: { red-freeze: ruleset${more} }`;
const rulesetOf = ({ repo }) => repo.rulesets.find(({ name }) => name === "Teamgate freeze: main");
const isWrite = ({ method, route }) => method !== "GET" && route.includes("/repos/");

async function asAdmin({ github }, command, options = {}) {
  vi.stubEnv("GITHUB_API_URL", github.url);
  vi.stubEnv("GITHUB_TOKEN", github.userToken("maintainer"));
  onTestFinished(() => vi.unstubAllEnvs());
  const { json } = await command({ repo: "acme/web", json: true, ...options });
  expectReport(command.name, json);
  return json;
}

async function freezeProblems(world, poster = { app: "teamgate" }) {
  const { checks } = await asAdmin(world, doctor, poster);
  return checks.flatMap(({ check, state, message }) => (check === "red-freeze" && state === "problem" ? message : []));
}

/** Only the freeze ruleset stops merges here, so that no test passes because of a status. */
async function start({ granted = true, settings = settingsWith(), ...options } = {}) {
  const permissions = { ...APP_GRANTS.permissions, ...(granted && { administration: "write" }) };
  const world = await openWorld("App", { settings, github: { app: { ...APP_GRANTS, permissions } }, ...options });
  await asAdmin(world, protect, { app: "teamgate" });
  world.repo.rulesets.splice(0, Infinity, rulesetOf(world));
  expect(rulesetOf(world).enforcement).toBe("disabled");
  return world;
}

async function fail(world, name = "CI") {
  world.repo.runWorkflow({ name, conclusion: "failure" });
  await world.settle();
}

it("blocks with its first write, lets the fix and its merge group through, and ends with the last clear", async () => {
  const world = await start();
  const [green, fix] = [await world.open(), await world.open()];
  const held = world.github.faults.hold(/POST .*\/git\/|createCommitOnBranch/);
  world.github.calls.reset();
  const failing = fail(world);
  await held.reached;
  expect(world.github.calls.matching(isWrite)[0].route).toMatch(/^PUT .*rulesets/);
  expect([green.result(RED_MARKER).state, green.merge().merged]).toEqual(["success", false]);
  held.release();
  await failing;
  expect(green.result(RED_MARKER).state).toBe("failure");
  expect(world.repo.issues[0].body).toContain("stopped by a ruleset");

  await world.say(fix, "lead", "/teamgate fix R1");
  const group = fix.enqueue();
  await world.settle();
  expect(group.land().merged).toBe(true);
  await fail(world, "lint");
  await world.say(green, "lead", "/teamgate clear R1 mended");
  expect(green.merge().merged).toBe(false);
  await world.say(green, "lead", "/teamgate clear R2 mended");
  expect(green.merge().merged).toBe(true);
});

it("blocks during a re-run, ends with a flake, and lets only a revert through a real break", async () => {
  const settings = settingsWith(", red-retries: 1, red-admits: reverts, red-clears: on-green");
  const world = await start({ settings, files: { a: "good\n" } });
  const [green, culprit] = [await world.open(), await world.open({ files: { a: "bad\n" } })];
  const rerunEnds = async (conclusion) => {
    const run = world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    expect([run.attempt, green.merge().merged]).toEqual([2, false]);
    run.finish(conclusion);
    await world.settle();
  };
  await rerunEnds("success");
  expect([culprit.merge().merged, world.repo.issues]).toEqual([true, []]);

  await rerunEnds("failure");
  const revert = await world.open({ files: { a: "good\n" } });
  // Another suite's marker gives the ruleset another status to require.
  await fail(world, "lint");
  expect([green.merge().merged, revert.merge().merged]).toEqual([false, true]);
  for (const name of ["CI", "lint"]) world.repo.runWorkflow({ name, conclusion: "success" });
  await world.settle();
  expect(green.merge().merged).toBe(true);
});

it("counts no pass from an earlier marker, even before any status is rewritten", async () => {
  const world = await start();
  const fix = await world.open();
  await fail(world);
  await world.say(fix, "lead", "/teamgate fix R1");
  await world.say(fix, "lead", "/teamgate clear R1 a runner fault");
  const held = world.github.faults.hold(/POST .*\/statuses\//);
  const freezing = world.say(world.repo.issues[0], "lead", "/teamgate freeze main a release");
  await held.reached;
  await vi.waitFor(() => expect(rulesetOf(world).enforcement).toBe("active"), { timeout: 10_000 });
  expect(fix.merge().reason).toMatch(/teamgate\/admitted-r2-\w+" is expected/);
  held.release();
  await freezing;
});

it("takes an admission back from a fix that another marker stops", async () => {
  const world = await start();
  await fail(world);
  const fix = await world.open();
  await world.say(fix, "lead", "/teamgate fix R1");
  await world.say(fix, "lead", `/teamgate red ${fix.branch} broken too`);
  expect(fix.merge().reason).toMatch(/admitted-r1-\w+" is failing/);
});

it.each([
  ["removing the setting", "suites: [CI]"],
  ["deleting the policy", null],
  ["observing the gate", settingsWith(", observe: [red-marker]")],
  ["red-stops-merges: false", settingsWith(", red-stops-merges: false")],
])("is switched off by %s", async (_, settings) => {
  const world = await start({ team: null });
  await fail(world);
  expect(rulesetOf(world).enforcement).toBe("active");
  world.repo.commit("main", { files: { [SETTINGS]: settings } });
  await world.settle();
  expect(rulesetOf(world).enforcement).toBe("disabled");
});

it("stays on for a failure whose marker cannot be written, and lets a waived change through", async () => {
  const world = await start();
  const [green, waived] = [await world.open(), await world.open()];
  await world.say(green, "lead", "/teamgate red feature-1 broken\n/teamgate clear R1 mended");
  const markers = world.repo.paths("teamgate/ledger").find((path) => path.startsWith("markers/"));
  world.repo.commit("teamgate/ledger", { files: { [markers]: "damaged\n" } });
  await fail(world);
  await world.resync();
  expect(green.merge().reason).toContain("teamgate/admitted-failure");
  await world.say(waived, "maintainer", "/teamgate waive red-marker the ledger is damaged");
  expect(waived.merge().merged).toBe(true);
});

it("falls back on statuses without the permission, and says so", async () => {
  const world = await start({ granted: false });
  const pr = await world.open();
  await fail(world);
  expect(pr.result(RED_MARKER).state).toBe("failure");
  expect(world.repo.issues[0].body).toContain("could not be switched on");
  expect(await freezeProblems(world)).toContainEqual(expect.stringContaining("lacks administration: write"));
});

it("has doctor report, and a resync repair, a ruleset that disagrees with the ledger", async () => {
  const world = await start();
  const repairs = async (enforcement, message) => {
    rulesetOf(world).enforcement = enforcement;
    expect(await freezeProblems(world)).toEqual([expect.stringContaining(message)]);
    await world.resync();
    expect(await freezeProblems(world)).toEqual([]);
  };
  await repairs("active", "no marker in the ledger");
  await fail(world);
  await repairs("disabled", "does not enforce it");
});

it("keeps an active ruleset active under protect, and deletes it under unprotect", async () => {
  const world = await start();
  await fail(world);
  await asAdmin(world, protect, { app: "teamgate" });
  expect(rulesetOf(world).enforcement).toBe("active");
  await asAdmin(world, unprotect, { gates: ["red-marker"] });
  await world.resync();
  expect(rulesetOf(world)).toBeUndefined();
  expect(await freezeProblems(world)).toEqual([expect.stringContaining("main has no freeze ruleset")]);
});

it.each([
  ["gives the statuses no priority in the write budget while it blocks", true, 1],
  ["leaves the statuses their priority when it cannot block", false, 2],
])("%s", async (_, granted, urgentWrites) => {
  const world = await start({ granted });
  await world.open();
  const take = vi.spyOn(Budget.prototype, "takeWrite");
  onTestFinished(() => take.mockRestore());
  await fail(world);
  // One is the ledger's record of the tracking issue.
  expect(take.mock.calls.filter(([kind, job]) => kind === "block" && job === "bulk")).toHaveLength(urgentWrites);
});

it("does not take the admission for a suite to watch", async () => {
  const world = await start({ settings: "policies: { red-freeze: ruleset }" });
  await world.say(await world.open(), "lead", "/teamgate red main broken");
  const [{ context }] = rulesetOf(world).rules[0].parameters.required_status_checks;
  world.repo.postStatus({ context, state: "failure" });
  await world.resync();
  expect(world.repo.issues).toHaveLength(1);
});

it("is refused by the Action, which still posts the gates", async () => {
  const world = await openWorld("Action", { settings: settingsWith() });
  const pr = await world.open();
  expect(world.runner.runs.at(-1)).toMatchObject({ code: 1, log: expect.stringContaining("cannot write rulesets") });
  await fail(world);
  expect(pr.result(RED_MARKER).state).toBe("failure");
  await expect(asAdmin(world, protect, { action: true })).rejects.toThrow("needs the App");
  expect(await freezeProblems(world, { action: true })).toEqual([expect.stringContaining("needs the App")]);
});

it("cannot be loosened by a file that extends it", () => {
  const [ruleset, statuses] = ["ruleset", "statuses"].map((value) => ({ policies: { "red-freeze": value } }));
  expect(inherit(ruleset, statuses)).toMatchObject({ settings: ruleset, loosened: ["red-freeze"] });
  expect(inherit(statuses, ruleset)).toMatchObject({ settings: ruleset, loosened: [] });
});
