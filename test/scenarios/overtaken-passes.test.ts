import { expect, it } from "vitest";
import { secondWorker } from "../support/second-worker.js";
import { signedCommit, signedText } from "../support/team.js";
import { RED_MARKER, REVIEW, throughBoth } from "../support/world.js";

throughBoth("a pass that no longer holds", (start, host) => {
  it("is taken back when a marker was raised while it was being written", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const commits = [{ message: signedCommit("Add search") }];
    const pr = world.repo.openPull({ head: "search", body: signedText("A change."), commits });
    const held = world.github.faults.hold(
      ({ method, path, body }) =>
        method === "POST" && path.endsWith(`/statuses/${pr.head}`) && body.context === RED_MARKER,
    );
    const judging = world.settle();
    await held.reached;

    const run = world.repo.runWorkflow({ conclusion: "failure" });
    world.github.outbox.take();
    await secondWorker(world, host).run({ kind: "suites", sha: run.sha });
    expect(pr.result(RED_MARKER).state).toBe("failure");

    held.release();
    await judging;
    expect(pr.result(RED_MARKER).state).toBe("failure");
  });

  it("ends a waiver at a push to a path that is reviewed after landing", async () => {
    const world = await start({ settings: "policies: { review-count: 1, review-line: { after: [docs] } }" });
    const pr = await world.open();
    await world.say(pr, "maintainer", `/teamgate waive review ${pr.head} no reviewer is awake`);
    expect(pr.result(REVIEW).state).toBe("success");

    pr.push({ message: signedCommit("Document it"), files: { "docs/search.md": "# Search\n" } });
    await world.settle();
    expect(pr.result(REVIEW).state).toBe("pending");
  });
});
