import { expect, it } from "vitest";
import { until } from "../support/app-process.js";
import { runStep } from "../support/hosts.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";
import { openWorld, REVIEW, SIGNATURES, throughBoth } from "../support/world.js";

const [MINUTE_MS, DAY_MS] = [60_000, 86_400_000];
const SCHEDULE = { name: "schedule", payload: {} };
const SIGNATURES_ONLY = { contents: "read", pull_requests: "read", statuses: "write" };

async function resyncAfter(world, ms) {
  world.github.clock.advance(ms);
  await world.resync();
}

throughBoth("a change that does not update the pull request", (start) => {
  it("is judged when a force-push takes a commit off main that the pull request would bring back", async () => {
    const world = await start();
    const clean = world.repo.tip("main");
    world.repo.commit("main", { message: "See https://claude.ai/code/session_private" });
    const pr = await world.open();
    expect(pr.result(SIGNATURES).state).toBe("success");
    world.repo.forcePush("main", clean);
    await world.settle();
    expect(pr.result(SIGNATURES).state).toBe("failure");
  });

  it("is judged within a week when an approver loses access", async () => {
    const world = await start({ settings: "policies: { review-count: 1 }" });
    world.repo.model.collaborators.leaver = "write";
    const pr = await world.open();
    pr.approve("leaver");
    await world.settle();
    await resyncAfter(world, 2 * MINUTE_MS);
    expect(pr.result(REVIEW).state).toBe("success");
    delete world.repo.model.collaborators.leaver;
    await resyncAfter(world, 7 * DAY_MS);
    expect(pr.result(REVIEW).state).toBe("pending");
  });

  it("is judged again when it is an awaited result so new that the job's read may have missed it", async () => {
    const world = await start({ settings: "policies: { done: { change: [ci/test] } }" });
    const pr = await world.open();
    world.github.clock.advance(10 * MINUTE_MS);
    world.repo.postStatus({ sha: pr.head, context: "ci/test", state: "success" });
    await world.settle();
    world.repo.postStatus({ sha: pr.head, context: "ci/test", state: "failure" });
    world.github.outbox.take();

    // The survey shows the failure, and the job's list of statuses does not have it yet.
    const job = world.github.faults.hold(new RegExp(`GET .*/pulls/${pr.number}$`));
    const resynced = world.resync();
    await job.reached;
    const statuses = world.repo.model.statuses.get(pr.head);
    const hidden = statuses.splice(
      statuses.findIndex(({ state }) => state === "failure"),
      1,
    );
    job.release();
    await resynced;
    statuses.push(...hidden);

    await resyncAfter(world, 2 * MINUTE_MS);
    expect(pr.result(REVIEW).state).toBe("failure");
  });
});

it("a stamp does not put a pass on top of the refusal that another run has just posted", async () => {
  const world = await openWorld("Action");
  const pr = await world.open();
  world.github.clock.advance(2 * MINUTE_MS);
  world.github.calls.reset();
  // The job reads the open pull requests last, together with the results that it compares its verdicts with.
  const last = world.github.faults.hold(/GET .*\/pulls$/, { after: true });
  const resynced = world.resync();
  await last.reached;
  await until(() => world.github.calls.matching(`/commits/${pr.head}/statuses`).length === 2, 10_000);
  world.repo.postStatus({ sha: pr.head, by: "github-actions[bot]", context: SIGNATURES, state: "failure" });
  last.release();
  await resynced;
  expect(pr.result(SIGNATURES).state).toBe("failure");
});

it("a workflow that may read neither checks nor issues still judges pull requests on its schedule", async () => {
  const { github, repo, open } = await openWorld("Action");
  const pr = await open();
  repo.commit("main", {
    message: signedCommit("Rename the seat"),
    files: { ".github/team.yaml": TEAM_FILE.replace("implementer", "builder") },
  });
  const token = repo.workflowToken({ permissions: SIGNATURES_ONLY });
  const { code, log } = await runStep(github, repo, SCHEDULE, { token });
  expect([code, pr.result(SIGNATURES).state], log).toEqual([0, "failure"]);
});
