import { expect, it } from "vitest";
import { signedCommit, signedText } from "../support/team.js";
import { RED_MARKER, throughBoth } from "../support/world.js";

const LEDGER_WRITE = "createCommitOnBranch";

throughBoth("a revert whose admission ends in a failed ledger write", (start) => {
  async function redMain() {
    const settings = "suites: [CI]\npolicies: { red-admits: reverts }";
    const world = await start({ settings, files: { "a.ts": "good\n" } });
    (await world.open({ files: { "a.ts": "bad\n" } })).merge();
    world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    return world;
  }

  async function openRevert(world) {
    const commits = [{ message: signedCommit("Undo"), files: { "a.ts": "good\n" } }];
    const revert = world.repo.openPull({ head: "undo", body: signedText("A revert."), commits });
    await world.settle();
    return revert;
  }

  it("passes, and shows in the issue, if only GitHub's answer was lost", async () => {
    const world = await redMain();
    world.github.faults.fail(LEDGER_WRITE, { status: 403, after: true });
    const revert = await openRevert(world);
    expect(revert.result(RED_MARKER).state).toBe("success");
    expect(world.repo.issues[0].body).toContain(`#${revert.number}, as an exact revert`);
  });

  it("stays blocked if the write was refused, and is not tried again at once", async () => {
    const world = await redMain();
    world.github.calls.reset();
    world.github.faults.fail(LEDGER_WRITE, { status: 403, times: 5 });
    const revert = await openRevert(world);
    expect(world.github.calls.matching(LEDGER_WRITE)).toHaveLength(1);
    expect(revert.result(RED_MARKER).state).toBe("failure");
  });
});
