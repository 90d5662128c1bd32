import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { RABBIT, rabbit } from "../support/bot-samples.js";
import { evaluate, startsJob } from "../support/hosts.js";
import { secondWorker } from "../support/second-worker.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, SIGNATURES } from "../support/world.js";

const workflow = parse(readFileSync(new URL("../../action/workflows/teamgate.yml", import.meta.url), "utf8"));

/** The worst that a concurrency group can do: only its last job is left. */
async function settleCancelling({ github, runner }) {
  const [, group] = /\$\{\{(.*)\}\}/s.exec(workflow.jobs.teamgate.concurrency.group);
  for (let events = github.outbox.take(); events.length > 0; events = github.outbox.take()) {
    const started = events.filter((event) => startsJob(workflow, event));
    const left = new Map(started.map((event, index) => [evaluate(group, event, index + 1), event]));
    await runner.handle([...left.values()]);
  }
}

it("loses nothing when a concurrency group cancels every run but its last", async () => {
  const world = await openWorld("Action", { settings: "suites: [CI, lint]" });
  const { repo } = world;
  const [pr, moved] = [await world.open(), await world.open({ head: "moved" })];

  const command = pr.comment("maintainer", "/teamgate red main by hand");
  pr.edit({ body: "No longer signed" });
  pr.comment("maintainer", "Just a remark");
  repo.runWorkflow({ conclusion: "failure" });
  repo.postCheckRun({ name: "lint", conclusion: "failure" });
  repo.runWorkflow({ name: "Docs" });
  const tested = moved.head;
  moved.push({ message: signedCommit("More") });
  repo.postStatus({ sha: tested, context: "teamgate/suite", state: "failure" });
  repo.postStatus({ sha: tested, context: "deploy", state: "pending" });
  repo.runWorkflow({ sha: tested, branch: "moved", event: "pull_request" });
  await settleCancelling(world);

  expect([command.reactions, pr.result(SIGNATURES).state]).toEqual([["+1"], "failure"]);
  const causes = world
    .events()
    .flatMap(({ type, branch, suite }) => (type === "marker.raised" ? [[branch, suite]] : []));
  expect(causes.map(String).sort()).toEqual(["main,", "main,CI", "main,lint", "moved,teamgate/suite"]);
});

it("runs when a review bot edits its result into a comment", async () => {
  const world = await openWorld("Action", { settings: "reviewers: [coderabbit]\npolicies: { review-count: 1 }" });
  const pr = await world.open();
  const summary = pr.comment(RABBIT, "Walkthrough");
  world.github.outbox.take();
  summary.edit(rabbit.clean(pr.head));
  pr.comment("maintainer", "Just a remark");
  await settleCancelling(world);
  expect(pr.result(REVIEW).state).toBe("success");
});

it("does not leave a pass on top of what a run of another group wrote meanwhile", async () => {
  const world = await openWorld("Action");
  const pr = await world.open({ body: "Not signed" });
  pr.edit({ body: signedText("Signed") });
  world.github.outbox.take();
  const judge = () => secondWorker(world, "Action").run({ kind: "pull", number: pr.number });
  const held = world.github.faults.hold(/^POST .*\/statuses\//);
  const slow = judge();
  await held.reached;
  pr.edit({ body: signedText("SECRET-1") });
  await judge();
  held.release();
  await slow;
  expect(pr.result(SIGNATURES).state).toBe("failure");
});

it("posts a fork's statuses through the relay, which has no token and checks nothing out", async () => {
  const relay = parse(readFileSync(new URL("../../action/workflows/teamgate-relay.yml", import.meta.url), "utf8"));
  expect([relay.permissions, relay.jobs.relay.steps]).toEqual([{}, [{ run: "true" }]]);
  expect(workflow.on.workflow_run.workflows).toContain(relay.name);
  expect(workflow.jobs.teamgate.steps.map(({ uses }) => uses.split("@")[0])).toEqual(["<owner>/teamgate"]);

  const world = await openWorld("Action");
  const pr = world.repo.openPull({ head: "main", fork: "outsider", body: signedText("A change."), commits: [{}] });
  await world.runner.handle(world.github.outbox.take());
  expect(pr.result(RED_MARKER), "the fork's own run cannot post").toBeUndefined();
  await settleCancelling(world);
  expect(pr.merge().merged).toBe(true);
});
