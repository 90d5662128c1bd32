import { expect, it } from "vitest";
import { signedCommit, TEAM_FILE } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, SIGNATURES, throughBoth } from "../support/world.js";

const [TEAM, SETTINGS] = [".github/team.yaml", ".github/teamgate.yml"];
const OBSERVING = "suites: [CI]\npolicies:\n  observe: [signatures, review, red-marker]\n";

async function push(world, files) {
  world.repo.commit("main", { message: signedCommit("Change main"), files });
  await world.settle();
}

throughBoth("a push to the default branch", (start) => {
  it("that tightens the settings takes back the passes of open pull requests", async () => {
    const world = await start();
    const pr = await world.open();
    await push(world, { [SETTINGS]: "policies: { review-count: 1 }\n" });
    expect(pr.result(REVIEW).state).toBe("pending");
  });

  it("that breaks the team file, and one that repairs it, each judge them again", async () => {
    const world = await start();
    const pr = await world.open();
    await push(world, { [TEAM]: "seats: 1\n" });
    expect(pr.result(SIGNATURES).state).not.toBe("success");
    await push(world, { [TEAM]: TEAM_FILE });
    expect(pr.result(SIGNATURES).state).toBe("success");
  });
});

it("a push that leaves the policy alone makes the Action read no open pull request", async () => {
  const world = await openWorld("Action");
  const pr = await world.open();
  world.github.calls.reset();
  await push(world, { "a.txt": "a\n" });
  expect(world.github.calls.matching(`/pulls/${pr.number}`)).toEqual([]);
});

throughBoth("an observed merge group", (start) => {
  it("passes when its pull requests cannot be read, and says that it would be undecided", async () => {
    const world = await start({ settings: OBSERVING });
    const pr = await world.open();
    const group = pr.enqueue();
    world.github.faults.fail(`GET /repos/acme/web/pulls/${pr.number}`, { status: 404, times: Infinity });
    await world.settle();
    for (const gate of [SIGNATURES, REVIEW, RED_MARKER])
      expect(world.repo.result(group.sha, gate)).toMatchObject({
        state: "success",
        title: expect.stringMatching(/^Observing: would be undecided\. .*(#|pull request )1\b/),
      });
  });
});

it("the App's observed red-marker status links to what made the branch red, as it has no issue", async () => {
  const world = await openWorld("App", { settings: OBSERVING });
  const pr = await world.open();
  const run = world.repo.runWorkflow({ conclusion: "failure" });
  await world.settle();
  expect(pr.result(RED_MARKER)).toMatchObject({ title: expect.stringContaining("CI failed"), url: run.url });

  await world.say(pr, "maintainer", "/teamgate clear R1 flaky\n/teamgate red main deploys fail");
  expect(pr.result(RED_MARKER).url).toMatch(/\/tree\/teamgate\/ledger\/markers$/);
});

it("a workflow that has posted no verdict posts none when a push changes the policy", async () => {
  const world = await openWorld("Action");
  const pr = world.repo.openPull({ head: "search", commits: [{ message: "Unsigned" }] });
  world.github.outbox.take();
  await push(world, { [SETTINGS]: "policies: { review-count: 1 }\n" });
  expect(world.github.calls.matching(`/statuses/${pr.head}`).filter(({ writes }) => writes)).toEqual([]);
});
