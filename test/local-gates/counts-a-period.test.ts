import { expect, it, onTestFinished, vi } from "vitest";
import { threadPath } from "../../core/ledger/paths.js";
import { TEAMGATE } from "../../core/policy/actor.js";
import { readStats } from "../../core/queries/stats.js";
import { connect } from "../../local-gates/github.js";
import { hostedContext } from "../../local-gates/hosted-context.js";
import { expectExit, teamgate } from "../support/cli.js";
import { tempDir } from "../support/git-repo.js";
import { signedCommit } from "../support/team.js";
import { openWorld } from "../support/world.js";

const [HOUR, DAY] = [3_600_000, 86_400_000];
const LEDGER = "teamgate/ledger";

const envOf = ({ github }) => ({ GITHUB_API_URL: github.url, GH_TOKEN: github.userToken("maintainer") });
const run = (world, ...args) =>
  teamgate(["stats", "--repo", "acme/web", ...args], { cwd: tempDir(), env: envOf(world) });

/** Counts by the fake's clock, which a test can advance. */
async function count(world, days, mostPulls = 100) {
  for (const [name, value] of Object.entries(envOf(world))) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const context = await hostedContext(await connect("acme/web"));
  return readStats({ ...context, now: () => new Date(world.github.clock.iso()) }, days, mostPulls);
}

function review(world, pr, seat, ...severities) {
  const findings = JSON.stringify(severities.map((severity, index) => ({ severity, title: `Fault ${index}` })));
  return world.say(pr, seat, `/teamgate review ${pr.head}\n\`\`\`json\n${findings}\n\`\`\``);
}

async function play(world, conclusion, name = "CI") {
  const played = world.repo.runWorkflow({ name, conclusion });
  await world.settle();
  return played;
}

it("prints what became of each reviewer's findings, and what an observed gate would stop", async () => {
  const world = await openWorld("App", { settings: "policies: { review-floor: critical, observe: [signatures] }" });
  const pr = await world.open();
  await world.open({ commits: [{ message: "Unsigned" }], body: "" });
  await review(world, pr, "codex", "blocking", "blocking", "blocking", "advisory");
  await world.say(pr, "codex", `/teamgate close F1 ${pr.head} my mistake`);
  await world.say(pr, "claude", "/teamgate decline F2 it is meant");
  await world.say(pr, "maintainer", "/teamgate accept F2 it can wait");
  pr.push({ message: signedCommit("Mend", "claude"), files: { b: "b" } });
  await world.settle();
  await world.say(pr, "codex", `/teamgate close F3 ${pr.head} mended`);
  await review(world, pr, "codex");
  world.github.calls.reset();

  const [json, text, refused] = await Promise.all([run(world, "--json"), run(world), run(world, "--days", "0")]);
  expectExit(json, "stats.counted");
  const outcomes = { closed_after_change: 1, declined: 1, accepted: 1, deferred: 1 };
  expect(json.json).toMatchObject({
    reviewers: [{ name: "codex", reviews: 2, blocking: 3, advisory: 1, ...outcomes }],
    authors: [
      { name: "claude", kind: "seat", pulls: 1, rounds: 2, stalls: null },
      { kind: "lab", pulls: 1, rounds: 2 },
      { kind: "other", pulls: 1, rounds: 0 },
    ],
    observed: [{ gate: "teamgate/signatures", open: 2, would_stop: 1 }],
  });
  expect(text.stdout).toMatch(/^codex \(seat\) +2 +3 +1 +1 +1 +1 +1$/m);
  expect(text.stdout).toContain("Stalls are recorded only while the setting notify names someone");
  expect(refused.stderr).toContain("Expected 1 to 365");
  expect(world.github.calls.writes).toBe(0);
});

it("counts overlapping markers once, from the failure, with each flake and revert, and no freeze", async () => {
  const settings = "suites: [CI, lint]\npolicies: { red-clears: on-green, red-admits: reverts }";
  const world = await openWorld("App", { settings, files: { a: "good\n" } });
  (await world.open({ seat: "codex", files: { a: "bad\n" } })).merge();
  await world.settle();
  world.repo.runWorkflow({ conclusion: "failure" });
  world.github.clock.advance(HOUR);
  await play(world, "failure", "lint");
  const revert = await world.open({ files: { a: "good\n" } });
  world.github.clock.advance(HOUR);
  await play(world, "success", "lint");
  revert.merge();
  await play(world, "success");

  await world.say(revert, "lead", "/teamgate freeze main a release");
  world.github.clock.advance(HOUR);
  world.repo.commit("main", { files: { ".github/teamgate.yml": "suites: [CI]\npolicies: { red-retries: 1 }" } });
  await world.settle();
  (await play(world, "failure")).finish("success");
  await world.settle();

  const { branches, authors } = await count(world, 1);
  expect(branches).toMatchObject([{ name: "main", recoveries: 2, flakes: 2 }]);
  expect(branches[0].red_seconds / 3600).toBeCloseTo(2, 1);
  expect(branches[0].longest_recovery_seconds / 3600).toBeCloseTo(2, 1);
  expect(branches[0].median_recovery_seconds / 3600).toBeCloseTo(1, 1);
  expect(authors.slice(0, 2)).toMatchObject([
    { name: "claude", reverts: 1, reverted: 0 },
    { name: "codex", reverts: 0, reverted: 1 },
  ]);
});

it("reads nothing older than the period, and says what it left out", async () => {
  const world = await openWorld("App", { settings: "notify: [alice]" });
  const { github, repo } = world;
  const old = await world.open();
  await review(world, old, "gemini", "advisory");
  await world.say(old, "lead", "/teamgate red main broken");
  const { marker: id, at: since, actor: by, branch, reason } = world.events().find(({ marker }) => marker);
  const blank = { suite: null, commit: null, url: null, issue: null, claimed_by: null, suspects: [], fixes: [] };
  const checkpoint = () => {
    const header = { v: 2, type: "marker.checkpoint", at: github.clock.iso(), actor: TEAMGATE, commit: null };
    const open = [{ id, since, by, branch, reason, failures: 1, ...blank }];
    return `${JSON.stringify({ ...header, source: "test", last: 1, seen: [], open })}\n`;
  };
  repo.commit(LEDGER, { files: { "markers/0001.jsonl": checkpoint() } });
  github.clock.advance(10 * DAY);
  const [stalled, damaged] = [await world.open(), await world.open()];
  await review(world, stalled, "codex", "blocking");
  github.clock.advance(2 * HOUR);
  await world.resync();
  repo.commit(LEDGER, { files: { "markers/0002.jsonl": checkpoint(), [threadPath(damaged.number)]: "damaged\n" } });
  old.close();
  github.clock.advance(3 * DAY);
  for (const pr of [damaged, stalled]) pr.label("seen");
  github.calls.reset();

  expect(await count(world, 2, 1)).toMatchObject({ pulls: { read: 1, more: true }, reviewers: [], authors: [] });
  expect(github.calls.matching(/markers(\/|%2F)000[01]/)).toEqual([]);
  const stats = await count(world, 7);
  expect(stats).toMatchObject({
    pulls: { more: false, unreadable: [damaged.number] },
    reviewers: [{ name: "codex" }],
    branches: [{ red_seconds: (7 * DAY) / 1000, recoveries: 0, median_recovery_seconds: null }],
  });
  expect(stats.authors[0]).toMatchObject({ name: "claude", pulls: 1, stalls: 1 });
  const segmentsRead = (index) => github.calls.matching(new RegExp(`markers(/|%2F)000${index}`)).length;
  expect([segmentsRead(0), segmentsRead(1)]).toEqual([0, 1]);
});

it.each([
  ["file", { team: null }, () => {}],
  ["file-invalid", { settings: "policies: { review-count: many }" }, () => {}],
  ["ledger", {}, ({ repo }) => repo.commit(LEDGER, { files: { "markers/0000.jsonl": "damaged\n" } })],
  ["github", {}, ({ github }) => github.faults.fail("GET /repos/acme/web", { status: 403, times: Infinity })],
])("exits with stats.%s when it cannot count", async (exit, options, spoil) => {
  const world = await openWorld("Action", options);
  spoil(world);
  const env = { GITHUB_API_URL: world.github.url, GITHUB_TOKEN: world.github.userToken("maintainer") };
  expectExit(await teamgate(["stats", "--repo", "acme/web", "--json"], { cwd: tempDir(), env }), `stats.${exit}`);
});
