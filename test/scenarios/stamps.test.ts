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

/** Main fails, more commits follow that run no suite, and every webhook is lost. */
async function failBehind(world, later) {
  const pr = await world.open();
  await world.resync();
  const failed = world.repo.commit("main");
  // A scheduled run can fail long after its commit was made.
  world.github.clock.advance(24 * 3_600_000);
  world.repo.runWorkflow({ sha: failed, conclusion: "failure" });
  const commits = Array.from({ length: later }, () => world.repo.commit("main"));
  world.github.outbox.take();
  return { pr, commits };
}

throughBoth("a lost failure behind commits that ran no suite", (start) => {
  it.each([
    [9, 24 * 60],
    [10, 2],
    [60, 170],
  ])("is found with no memory, behind %i commits that are %i minutes old", async (later, minutes) => {
    const world = await start({ settings: "suites: [CI]" });
    const { pr } = await failBehind(world, later);
    await restart(world, minutes);
    expect(states(RED_MARKER, pr)).toEqual(["failure"]);
  });

  it("raises no marker if one of those commits passed", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const { pr, commits } = await failBehind(world, 60);
    world.repo.runWorkflow({ sha: commits[5], conclusion: "success" });
    await restart(world);
    expect(states(RED_MARKER, pr)).toEqual(["success"]);
  });

  it("is not looked for once those commits are over three hours old", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const { commits } = await failBehind(world, 20);
    await restart(world, 4 * 60);
    expect(world.github.calls.matching(`/commits/${commits[15]}/`)).toEqual([]);
  });
});

it("finds a lost failure behind commits of any age, if the resync remembers the earlier tip", async () => {
  const world = await openWorld("App", { settings: "suites: [CI]" });
  const { pr } = await failBehind(world, 15);
  world.github.clock.advance(24 * 3_600_000);
  await world.resync();
  expect(states(RED_MARKER, pr)).toEqual(["failure"]);
});

it("finds a lost failure when the remembered tip is more than a page of commits back", async () => {
  const world = await openWorld("App", { settings: "suites: [CI]" });
  const pr = await world.open();
  await world.resync();
  const commits = Array.from({ length: 120 }, () => world.repo.commit("main"));
  world.repo.runWorkflow({ sha: commits[100], conclusion: "failure" });
  world.github.outbox.take();
  world.github.clock.advance(24 * 3_600_000);
  await world.resync();
  expect(states(RED_MARKER, pr)).toEqual(["failure"]);
});

it("finds a lost failure of a suite that was still running at the last resync", async () => {
  const world = await openWorld("App", { settings: "suites: [CI]" });
  const pr = await world.open();
  const [failed] = Array.from({ length: 15 }, () => world.repo.commit("main"));
  await world.resync();
  world.github.clock.advance(10 * 60_000);
  world.repo.runWorkflow({ sha: failed, conclusion: "failure" });
  world.github.outbox.take();
  await world.resync();
  expect(states(RED_MARKER, pr)).toEqual(["failure"]);
});

it("raises no marker for the one of two lost failures that a later commit has passed, however far back", async () => {
  const world = await openWorld("App", { settings: "suites: [CI, Lint]" });
  const { commits } = await failBehind(world, 49);
  world.repo.runWorkflow({ sha: commits[0], conclusion: "failure" });
  world.repo.runWorkflow({ sha: commits[0], name: "Lint", conclusion: "failure" });
  world.repo.runWorkflow({ sha: commits[1], conclusion: "success" });
  await restart(world);
  expect(world.events().filter(({ type }) => type === "marker.raised")).toMatchObject([{ suite: "Lint" }]);
});
