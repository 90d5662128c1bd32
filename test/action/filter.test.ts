import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { botTraffic } from "../support/bot-traffic.js";
import { startWorkflows } from "../support/hosts.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, SIGNATURES } from "../support/world.js";

const signed = { body: signedText("A change."), commits: [{ message: signedCommit("Work") }] };

it("takes one runner for a push, whatever other services then report", async () => {
  const { repo, runner, open, settle } = await openWorld("Action", { settings: "suites: [CI]" });
  const pr = await open();
  runner.jobs = 0;
  pr.push({ message: signedCommit("More") });
  botTraffic(repo, pr);
  await settle();
  expect([runner.jobs, pr.merge().merged]).toEqual([1, true]);
});

it("takes the relay and one run for a fork", async () => {
  const { repo, runner, settle } = await openWorld("Action");
  const pr = repo.openPull({ head: "x", fork: "outsider", ...signed });
  await settle();
  expect([runner.jobs, pr.merge().merged]).toEqual([2, true]);
});

it("judges Dependabot's pull request through the relay", async () => {
  const { repo, runner, settle } = await openWorld("Action");
  const pr = repo.openPull({ head: "dependabot/npm/yaml-3", by: "dependabot[bot]", ...signed });
  await settle();
  expect([runner.jobs, runner.runs.length, pr.result(RED_MARKER).state]).toEqual([2, 1, "success"]);
});

it("hears a suite of another service pass on the default branch", async () => {
  const settings = "suites: [build, lint]\npolicies: { red-clears: on-green }";
  const { repo, open, settle } = await openWorld("Action", { settings });
  const pr = await open();
  for (const end of ["failure", "success"]) {
    repo.postStatus({ context: "build", state: end });
    await settle();
    repo.postCheckRun({ name: "lint", conclusion: end });
    await settle();
    expect(pr.result(RED_MARKER).state).toBe(end);
  }
});

it("hears a pass on a pull request where the settings await it", async () => {
  const { repo, open, settle } = await openWorld("Action", { settings: "policies: { done: { change: [CI] } }" });
  const pr = await open();
  expect(pr.result(REVIEW).state).toBe("pending");
  repo.runWorkflow({ branch: pr.branch, event: "pull_request" });
  await settle();
  expect(pr.result(REVIEW).state).toBe("success");
});

it("still works under the workflow of the first release, which filters less", async () => {
  const { github, repo } = await openWorld("Action", { settings: "suites: [CI]" });
  const runner = startWorkflows(github, repo, parse(readFileSync("test/fixtures/workflows/first-release.yml", "utf8")));
  const pr = repo.openPull({ head: "x", ...signed });
  const fork = repo.openPull({ head: "y", fork: "outsider", ...signed });
  botTraffic(repo, pr);
  repo.runWorkflow({ conclusion: "failure" });
  for (let events = github.outbox.take(); events.length > 0; events = github.outbox.take()) await runner.handle(events);
  for (const one of [pr, fork])
    expect([one.result(SIGNATURES).state, one.result(RED_MARKER).state]).toEqual(["success", "failure"]);
  expect(runner.jobs).toBeGreaterThan(8);
});
