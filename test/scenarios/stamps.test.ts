import { expect, it } from "vitest";
import { startApp } from "../support/hosts.js";
import { signedText } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, SIGNATURES, throughBoth } from "../support/world.js";

/** Loses every waiting event, and resyncs with no memory. Gives the pull requests that were judged. */
async function restart({ github, runner, resync }, minutes = 2) {
  github.outbox.take();
  github.clock.advance(minutes * 60_000);
  github.calls.reset();
  if (runner.service) {
    const app = await startApp(github);
    await app.service.scheduler.resyncAll();
    await app.handle([]);
    await app.stop();
  } else await resync();
  return [...new Set(github.calls.matching(/GET .*\/pulls\/\d+$/).map(({ path }) => +path.split("/").pop()))].sort();
}

const states = (gate, ...pulls) => pulls.map((pr) => pr.result(gate).state);

throughBoth("a resync with no memory", (start, host) => {
  it("judges only the pull requests whose comment, review or body was lost, and then all for a new policy", async () => {
    const world = await start();
    const pulls = [await world.open(), await world.open(), await world.open(), await world.open()];
    const [commented, reviewed, edited, untouched] = pulls;
    await restart(world);
    expect(await restart(world)).toEqual([]);
    expect(world.github.calls.writes).toBe(0);

    commented.comment("agents", signedText("/teamgate finding blocking Drops the last row", "gemini"));
    reviewed.requestChanges("maintainer", "Deletes user data");
    edited.edit({ body: "No signature" });
    expect(await restart(world)).toEqual([1, 2, 3]);
    expect(states(REVIEW, commented, reviewed, untouched)).toEqual(["failure", "failure", "success"]);
    expect(states(SIGNATURES, edited)).toEqual(["failure"]);

    world.repo.commit("main", { files: { ".github/teamgate.yml": "policies: { review-count: 1 }" } });
    await restart(world);
    expect(states(REVIEW, untouched)).toEqual(["pending"]);
  });

  it("finds a lost failure on main, and a lost move onto that branch", async () => {
    const world = await start({ settings: "{ suites: [CI], integration: [main, release] }" });
    world.repo.forcePush("release", "main");
    const [onMain, moved] = [await world.open(), await world.open({ base: "release" })];
    await restart(world);
    world.repo.runWorkflow({ conclusion: "failure" });
    await restart(world);
    expect(states(RED_MARKER, onMain, moved)).toEqual(["failure", "success"]);
    moved.edit({ base: "main" });
    await restart(world);
    expect(states(RED_MARKER, moved)).toEqual(["failure"]);
  });

  it("finds an awaited workflow that failed, and a deadline that passed, although neither updates the pull request", async () => {
    const world = await start({ settings: "policies: { done: { change: [CI] } }" });
    const [tested, stalled] = [await world.open(), await world.open()];
    const run = (conclusion) => world.repo.runWorkflow({ sha: tested.head, branch: tested.branch, conclusion });
    run("success");
    await world.say(stalled, "gemini", "/teamgate finding blocking Drops the last row");
    await restart(world);
    expect([...states(REVIEW, tested), stalled.labels]).toEqual(["success", ["needs-work"]]);
    run("failure");
    await restart(world, 31);
    expect([...states(REVIEW, tested), stalled.labels]).toEqual(["failure", ["needs-work", "needs-human"]]);
  });

  it("finds a review bot's thread that was resolved", async () => {
    const world = await start({ settings: "reviewers: [coderabbit]" });
    const pr = await world.open();
    const thread = pr.inline("coderabbitai[bot]", { path: `src/${pr.branch}.ts`, line: 1, body: "A remark" });
    // Until the author's deadline has passed and is labelled, every resync judges it.
    for (const minutes of [2, 31, 2]) await restart(world, minutes);
    expect(await restart(world)).toEqual([]);
    thread.resolve("maintainer");
    expect(await restart(world)).toEqual([pr.number]);
  });

  it("leaves no stamp when a result could not be written", async () => {
    const world = await start();
    const pr = await world.open();
    pr.comment("agents", signedText("/teamgate finding advisory Could be shorter", "gemini"));
    pr.edit({ body: "No signature" });
    world.github.faults.fail(host === "App" ? /POST .*check-runs/ : "/statuses/", { status: 403, times: Infinity });
    await restart(world);
    await restart(world);
    world.github.faults.clear();
    expect(states(SIGNATURES, pr)).toEqual(["success"]);
    await restart(world);
    expect(states(SIGNATURES, pr)).toEqual(["failure"]);
  });
});

it("resyncs a repository once for a delivery that GitHub lists as failed", async () => {
  const { github, runner, open } = await openWorld("App");
  const pr = await open();
  pr.edit({ body: "No signature" });
  github.outbox.noteDelivery(github.outbox.take()[0], 502, github.clock.iso());
  for (let look = 0; look < 2; look += 1) {
    await runner.service.scheduler.resyncAfterFailedDeliveries();
    await runner.handle([]);
  }
  expect(states(SIGNATURES, pr)).toEqual(["failure"]);
  expect(github.calls.matching("query Survey")).toHaveLength(1);
});

it.each([
  ["a restart", 9, restart],
  ["a resync that remembers the earlier tip", 15, (world) => world.resync()],
])("finds a lost failure by %s, behind %i commits that ran no suite", async (_, later, catchUp) => {
  const world = await openWorld("App", { settings: "suites: [CI]" });
  const pr = await world.open();
  await world.resync();
  world.repo.runWorkflow({ sha: world.repo.commit("main"), conclusion: "failure" });
  for (let count = 0; count < later; count += 1) world.repo.commit("main");
  world.github.outbox.take();
  await catchUp(world);
  expect(states(RED_MARKER, pr)).toEqual(["failure"]);
});
