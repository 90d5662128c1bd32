import { expect, it } from "vitest";
import { until } from "../support/app-process.js";
import { signedText } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, throughBoth } from "../support/world.js";

const FINDING = "/teamgate finding blocking Loses data";
const RED = "/teamgate red main it is broken";

async function openSeveral(world, count) {
  const pulls = [];
  while (pulls.length < count) pulls.push(await world.open());
  return pulls;
}

it("commits findings that arrive together in fewer writes, and loses no race", async () => {
  const world = await openWorld("App");
  const [first, ...pulls] = await openSeveral(world, 7);
  await world.say(first, "gemini", FINDING);
  world.github.calls.reset();
  world.github.faults.delay(100, "createCommitOnBranch");
  for (const pr of pulls) pr.comment("agents", signedText(FINDING, "gemini"));
  await world.settle();
  expect(pulls.map((pr) => pr.result(REVIEW).state)).toEqual(Array(6).fill("failure"));
  const writes = world.github.calls.matching("createCommitOnBranch").length;
  expect(writes).toBeLessThan(6);
  expect(world.repo.log("teamgate/ledger")).toHaveLength(1 + writes);
});

it("gives markers that are raised together a number each", async () => {
  const world = await openWorld("App");
  const pulls = await openSeveral(world, 3);
  for (const pr of pulls) pr.comment("maintainer", `${RED} by ${pr.number}`);
  await world.settle();
  const raised = world.events().filter(({ type }) => type === "marker.raised");
  expect(raised.map(({ marker }) => marker)).toEqual(["R1", "R2", "R3"]);
});

it("blocks with the last of the hour's writes, and leaves the reaction for later", async () => {
  // Three results use up the share of everything but blocks.
  const world = await openWorld("App", { env: { TEAMGATE_WRITES_PER_HOUR: "3" } });
  const pr = await world.open();
  const comment = await world.say(pr, "gemini", FINDING);
  expect([pr.result(REVIEW).state, comment.reactions]).toEqual(["failure", []]);

  world.runner.service.options.writesPerHour = 500;
  world.github.clock.advance(3_600_000);
  await world.resync();
  expect(comment.reactions).toEqual(["+1"]);
});

throughBoth("a red main", (open) => {
  it("blocks every pull request while its issue is still being opened, and links to it afterwards", async () => {
    const world = await open({ settings: "suites: [CI]" });
    const pulls = await openSeveral(world, 5);
    const issue = world.github.faults.hold(/^POST .*\/issues$/);
    world.repo.runWorkflow({ conclusion: "failure" });
    const settled = world.settle();
    await until(() => pulls.every((pr) => pr.result(RED_MARKER).state === "failure"));
    issue.release();
    await settled;
    for (const pr of pulls) expect(pr.result(RED_MARKER).url).toContain("/issues/");
  });
});
