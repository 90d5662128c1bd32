import { expect, it } from "vitest";
import { judgePull } from "../../core/jobs/pull/judge-pull.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, SIGNATURES } from "../support/world.js";

it("answers Re-run with a new check run, for a fork too", async () => {
  const world = await openWorld("App");
  const pr = await world.open({ fork: "outsider" });
  for (const [name, created] of [
    [SIGNATURES, 2],
    [undefined, 2],
  ]) {
    world.github.calls.reset();
    pr.rerun(name);
    await world.settle();
    expect(world.github.calls.matching(/POST .*check-runs/)).toHaveLength(created);
  }
  expect(pr.result(SIGNATURES)).toMatchObject({ kind: "check-run", state: "success" });
});

it("acknowledges a webhook before its job ends, and folds the events that come meanwhile into one more", async () => {
  const world = await openWorld("App");
  const { github, repo, runner } = world;
  const held = github.faults.hold(/compare/);
  const pr = repo.openPull({ head: "x", body: signedText("A change."), commits: [{ message: signedCommit("Work") }] });
  const deliver = () => github.deliver(`${runner.url}/api/github/webhooks`, github.outbox.take("pull_request"));
  expect(await deliver()).toEqual([200]);
  await held.reached;
  for (let edit = 0; edit < 5; edit++) pr.edit({ body: `Unsigned ${edit}` });
  await deliver();
  held.release();
  await runner.service.queue.idle();

  expect(github.calls.matching(/GET .*pulls\/1$/)).toHaveLength(2);
  expect(pr.result(SIGNATURES).state).toBe("failure");
});

it.each([
  [100, 8],
  [101, 9],
  [1000, 17],
])("judges the signatures of %i commits in at most %i calls once the policy is cached", async (length, budget) => {
  const world = await openWorld("App");
  const { github, repo, runner } = world;
  await world.open();
  // Unsigned is the dearer case, as the ledger is then asked for a waiver.
  const pr = repo.openPull({ head: "long", commits: Array.from({ length }, () => ({ files: {} })) });
  const host = await runner.service.installations.hostOf(repo.installationId, repo.fullName);
  github.calls.reset();
  await judgePull({ ...host, enqueue() {} }, { kind: "pull", number: pr.number }, ["signatures"]);
  expect(pr.result(SIGNATURES).title).toMatch(new RegExp(`^${length} commits and the body do not say`));
  expect(github.calls.total).toBeLessThanOrEqual(budget);
});

it("comes to rest after two pull requests with one head close, behind a full page of others", async () => {
  const world = await openWorld("App");
  const { github, repo } = world;
  for (let n = 0; n < 110; n++) repo.openPull({ head: `other-${n}` });
  github.outbox.take();
  const first = await world.open();
  repo.forcePush("twin", first.head);
  const twin = repo.openPull({ head: "twin" });
  await world.settle();

  first.close();
  twin.close();
  github.calls.reset();
  await world.settle();
  expect(github.calls.matching(/GET .*pulls\/\d+$/).length).toBeLessThan(8);
});
