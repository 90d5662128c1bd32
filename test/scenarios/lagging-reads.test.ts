import { expect, it } from "vitest";
import { until } from "../support/app-process.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, replies, SIGNATURES, throughBoth } from "../support/world.js";

const LINK = "https://claude.ai/code/session_private";
const stateOf = (pr, gate) => pr.result(gate)?.state;

/** Settles the pending events. The lag lasts until the matching read has been answered, and `meanwhile` has run. */
async function settleWithLag(world, lag, read, meanwhile = async () => {}) {
  const stale = world.github.faults.hold(read, { after: true });
  const settled = world.settle();
  await stale.reached;
  await meanwhile();
  lag.release();
  stale.release();
  await settled;
}

const becomes = (pr, gate, state) => until(() => stateOf(pr, gate) === state, 10_000);
const readOf = (pr) => new RegExp(`GET .*/pulls/${pr.number}$`);

throughBoth("a read that lags", (start, host) => {
  it("does not hide a finding", async () => {
    const world = await start();
    const pr = await world.open();
    const lag = world.github.lags.start("comments");
    pr.comment("agents", signedText("/teamgate finding blocking Drops a row", "gemini"));
    await settleWithLag(world, lag, /GET .*\/comments/);
    await becomes(pr, REVIEW, "failure");
  });

  it("does not hide forbidden text that is added to the body", async () => {
    const world = await start();
    const pr = await world.open();
    const lag = world.github.lags.start("body");
    pr.edit({ body: signedText(`See ${LINK}`) });
    await settleWithLag(world, lag, readOf(pr));
    await becomes(pr, SIGNATURES, "failure");
  });

  it("does not leave a new head without results", async () => {
    const world = await start();
    const pr = await world.open();
    const lag = world.github.lags.start("head");
    pr.push({ message: signedCommit("More") });
    await settleWithLag(world, lag, readOf(pr));
    await becomes(pr, SIGNATURES, "success");
  });

  it("does not leave a new pull request that answers 404 without results", async () => {
    const world = await start();
    const lag = world.github.lags.start("new-pull");
    const pr = world.repo.openPull({ head: "new" });
    await settleWithLag(world, lag, readOf(pr));
    await becomes(pr, SIGNATURES, "failure");
  });

  it("does not hide a review", async () => {
    const world = await start({ settings: "policies: { review-count: 1 }" });
    const pr = await world.open();
    const lag = world.github.lags.start("reviews");
    pr.approve("maintainer");
    await settleWithLag(world, lag, /GET .*\/reviews/);
    await becomes(pr, REVIEW, "success");
  });

  it("does not hide a finding that is edited into an inline comment", async () => {
    const world = await start();
    const pr = await world.open({ files: { "a.ts": "one\n" } });
    const thread = pr.inline("maintainer", { path: "a.ts", line: 1, body: "Hm" });
    await world.settle();
    const lag = world.github.lags.start("reviews");
    thread.comment.edit("/teamgate finding blocking Drops a row");
    await settleWithLag(world, lag, /GET .*\/pulls\/\d+\/comments/);
    await until(() => stateOf(pr, REVIEW) === "failure" || replies(pr).length > 0, 10_000);
  });

  it("does not make a waiver of the new head be refused", async () => {
    const world = await start();
    const pr = await world.open();
    const lag = world.github.lags.start("head");
    pr.push({ message: "Unsigned" });
    world.github.outbox.take();
    pr.comment("maintainer", `/teamgate waive signatures ${pr.head} imported as it was`);
    await settleWithLag(world, lag, /POST .*\/(statuses|check-runs)/);
    await becomes(pr, SIGNATURES, "success");
    expect(world.events().map(({ type }) => type)).not.toContain("command.refused");
  });

  it("does not leave the newest pull request green when main goes red", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const lag = world.github.lags.start("open-list");
    const pr = world.repo.openPull({ head: "newest" });
    const opened = world.settle();
    await becomes(pr, RED_MARKER, "success");
    // Lets the job end its checks after writing, which would otherwise notice the marker.
    await new Promise((resolve) => setTimeout(resolve, 150));
    world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    lag.release();
    await opened;
    await becomes(pr, RED_MARKER, "failure");
  });

  it("does not hide that a failed commit is on main", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const pr = await world.open();
    const lag = world.github.lags.start("ref", { only: "main" });
    world.repo.commit("main");
    world.github.outbox.take();
    world.repo.runWorkflow({ conclusion: "failure" });
    await settleWithLag(world, lag, /GET .*\/compare\//);
    await becomes(pr, RED_MARKER, "failure");
  });

  it("does not make a rebase merge be recorded as a direct push", async () => {
    const world = await start();
    const pr = await world.open();
    const lag = world.github.lags.start("commit-pulls");
    pr.merge({ method: "rebase" });
    const link = /GET .*\/commits\/\w+\/pulls/;
    await settleWithLag(world, lag, link);
    await until(() => world.github.calls.matching(link).length > 1, 10_000);
    await world.runner.service?.queue.idle();
    expect([world.events(), world.repo.commitComments]).toEqual([[], []]);
  });

  it("delays the record of a direct push by some minutes", async () => {
    const world = await start();
    const lag = world.github.lags.start("ref", { only: "other" });
    world.repo.commit("other");
    world.repo.commit("main");
    const link = /GET .*\/commits\/\w+\/pulls/;
    const settled = world.settle();
    await until(() => world.github.calls.matching(link).length > 1, 10_000);
    expect(world.events()).toEqual([]);

    lag.release();
    world.github.clock.advance(180_000);
    await settled;
    await until(() => world.events().length > 0, 10_000);
    expect(world.events()).toMatchObject([{ breaches: [{ kind: "direct-push" }] }]);
  });

  if (host !== "App") return;
  it("is not marked as seen by a resync", async () => {
    const world = await start();
    const pr = await world.open();
    const lag = world.github.lags.start("body");
    pr.edit({ body: signedText(`See ${LINK}`) });
    world.github.outbox.take();
    world.github.clock.advance(600_000);
    await world.resync();
    lag.release();
    await world.resync();
    await becomes(pr, SIGNATURES, "failure");
  });

  it("is not marked as seen by a resync when it hides a comment", async () => {
    const world = await start();
    const pr = await world.open();
    const lag = world.github.lags.start("comments");
    pr.comment("agents", signedText("/teamgate finding blocking Drops a row", "gemini"));
    world.github.outbox.take();
    world.github.clock.advance(2000);
    await world.resync();
    lag.release();
    await world.resync();
    expect(stateOf(pr, REVIEW)).toBe("failure");
  });
});

it("has the App post no second copy of a comment that a lagging read hides", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  const held = world.github.faults.hold(/POST .*\/issues\/\d+\/comments/);
  pr.comment("agents", signedText("/teamgate finding blocking Drops a row\n/teamgate accept F1 mine", "gemini"));
  const settled = world.settle();
  await held.reached;
  const lag = world.github.lags.start("comments");
  held.release();
  await settled;
  pr.close();
  await world.settle();
  lag.release();
  expect(world.github.calls.matching(/POST .*\/issues\/\d+\/comments/)).toHaveLength(2);
  expect(pr.comments.filter(({ body }) => body.startsWith("<!-- teamgate:"))).toHaveLength(2);
});

it("has the Action delete a comment that it posted twice because a read missed the first", async () => {
  const world = await openWorld("Action");
  const pr = await world.open();
  pr.comment("maintainer", "/teamgate finding blocking Drops a row");
  pr.comment("maintainer", "/teamgate nonsense");
  const lag = world.github.lags.start("comments");
  await world.settle();
  pr.edit({ title: "Once" });
  await world.settle();
  const posted = () => pr.comments.filter(({ body }) => body.startsWith("<!--")).map(({ id }) => id);
  const copies = posted();
  expect(copies.length).toBeGreaterThan(2);

  lag.release();
  pr.edit({ title: "Twice" });
  await world.settle();
  expect(posted()).toEqual(copies.slice(0, 2));
});
