import { expect, it } from "vitest";
import { RED_MARKER, throughBoth } from "../support/world.js";

const [LEDGER, MARKERS] = ["teamgate/ledger", "markers/0000.jsonl"];
const moves = (world) => world.events().filter(({ type }) => type === "marker.moved");

throughBoth("a marker on the default branch", (start) => {
  async function red() {
    const world = await start({ settings: "suites: [CI]" });
    const pr = await world.open();
    world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    return { world, pr, repo: world.repo };
  }

  it("follows a rename, and can be cleared under the new name", async () => {
    const { world, pr, repo } = await red();
    repo.renameBranch("main", "trunk");
    await world.settle();
    expect(pr.result(RED_MARKER)).toMatchObject({ state: "failure", title: expect.stringContaining("trunk") });
    expect(moves(world)).toMatchObject([{ marker: "R1", branch: "trunk" }]);
    await world.say(pr, "maintainer", "/teamgate clear R1 Fixed");
    expect(pr.result(RED_MARKER).state).toBe("success");
  });

  it("follows a rename if it was recorded in format 1", async () => {
    const { world, pr, repo } = await red();
    const older = repo.read(LEDGER, MARKERS).replaceAll('"v":2', '"v":1').replace(',"on_default":true', "");
    repo.commit(LEDGER, { files: { [MARKERS]: older } });
    repo.renameBranch("main", "trunk");
    await world.settle();
    expect(pr.result(RED_MARKER).state).toBe("failure");
  });

  it("stays where it is when another branch becomes the default", async () => {
    const { world, repo } = await red();
    repo.commit("next");
    repo.setDefaultBranch("next");
    await world.resync();
    expect(moves(world)).toEqual([]);
  });

  it("is not inherited from a deleted branch that was at its tip", async () => {
    const world = await start();
    const pr = await world.open();
    world.repo.forcePush("topic", world.repo.tip("main"));
    await world.say(pr, "maintainer", "/teamgate red topic Broken");
    expect(world.events().map(({ type }) => type)).toContain("marker.raised");
    world.repo.deleteBranch("topic");
    await world.resync();
    expect([moves(world), pr.result(RED_MARKER).state]).toEqual([[], "success"]);
  });
});
