import { expect, it } from "vitest";
import { signedCommit } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, SIGNATURES } from "../support/world.js";

/** Counts every call for every webhook of a push, also those that GitHub answers "unchanged" and does not charge. */
async function expectPushToCost(most, world, pr) {
  const { calls } = world.github;
  calls.reset();
  pr.push({ message: signedCommit("Go on") });
  await world.settle();
  expect(calls.total, calls.list.map(({ method, path }) => `${method} ${path}`).join("\n")).toBeLessThanOrEqual(most);
  for (const gate of [SIGNATURES, REVIEW, RED_MARKER]) expect(pr.result(gate)).toBeDefined();
}

it.each([
  [12, "policies: { review-count: 1 }"],
  [15, "policies: { review-count: 1 }\nreviewers: [coderabbit, claude, bugbot]"],
])("spends at most %i calls on an ordinary push under %j", async (most, settings) => {
  const world = await openWorld("App", { settings });
  await world.resync();
  const [pr, other] = [await world.open(), await world.open()];
  await expectPushToCost(most, world, pr);

  await world.say(other, "maintainer", "/teamgate red main a drill\n/teamgate clear R1 it is over");
  await world.say(other, "gemini", "/teamgate finding Leaks a handle");
  await expectPushToCost(most, world, pr);

  pr.approve("maintainer");
  await world.say(pr, "gemini", `/teamgate review ${pr.head}`);
  await expectPushToCost(most, world, pr);

  // The findings comment and the label are two more writes.
  await world.say(pr, "gemini", "/teamgate finding Drops the last row");
  await expectPushToCost(most + 2, world, pr);
  expect(pr.labels).toEqual([]);
});

it("finds a finding whose webhook was lost at the next push, also when the preview query fails", async () => {
  const world = await openWorld("App");
  for (const fails of [false, true]) {
    const pr = await world.open();
    pr.requestChanges("maintainer", "Deletes user data");
    world.github.outbox.take();
    if (fails) world.github.faults.fail("query Preview", { type: "FORBIDDEN" });
    pr.push({ message: signedCommit("Go on") });
    await world.settle();
    expect(pr.result(REVIEW).state).toBe("failure");
  }
});

it("reads nothing ahead in a repository without a policy", async () => {
  const world = await openWorld("App", { team: null });
  const pr = await world.open();
  world.github.calls.reset();
  pr.edit({ title: "Another title" });
  await world.settle();
  expect(world.github.calls.total).toBe(2);
});

async function openLongPull(count) {
  const world = await openWorld("App", { github: { contract: false } });
  const signed = Array.from({ length: count - 1 }, (_, at) => ({ message: signedCommit(`Step ${at}`) }));
  const pr = await world.open({ commits: [...signed, { message: "Not signed" }] });
  return { world, pr };
}

it("does not list a long pull request's commits again when main moves", async () => {
  const { world, pr } = await openLongPull(450);
  const before = pr.result(SIGNATURES);
  world.github.calls.reset();
  world.repo.commit("main", { message: signedCommit("Other work"), files: { "other.txt": "x\n" } });
  await world.settle();
  await world.say(pr, "maintainer", "/teamgate recheck");
  const pages = world.github.calls.matching(`...${pr.head}`).map(({ query }) => query.page);
  expect(pages).toEqual(["1"]);
  expect(pr.result(SIGNATURES)).toMatchObject({ state: "failure", title: before.title });
});
