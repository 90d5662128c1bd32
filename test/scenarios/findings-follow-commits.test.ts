import { expect, it } from "vitest";
import { BLOCKED_COMMITS_PATH, threadPath } from "../../core/ledger/paths.js";
import { REVIEW, throughBoth } from "../support/world.js";

const LEDGER = "teamgate/ledger";
const stateOf = (pr) => pr.result(REVIEW).state;

async function openChild(world, parent, base) {
  world.repo.forcePush("child", parent.head);
  return world.open({ head: "child", base });
}

throughBoth("a blocking finding", (start) => {
  it("follows its commit into a stack's child that is retargeted, and can be closed there", async () => {
    const world = await start();
    const parent = await world.open();
    const child = await openChild(world, parent, parent.branch);
    await world.say(parent, "gemini", "/teamgate finding Deletes user data\n/teamgate finding advisory Rename it");
    expect(stateOf(child)).toBe("success");

    parent.close();
    child.edit({ base: "main" });
    await world.settle();
    expect(child.merge().merged).toBe(false);
    expect(world.explanation(child, REVIEW)).toMatch(/Deletes user data.*on #1/);
    expect(world.explanation(child, REVIEW)).not.toContain("Rename it");

    await world.say(child, "gemini", `/teamgate close F1 ${child.head} the child fixes it`);
    expect(child.merge().merged).toBe(true);
  });

  it("takes the pass from a pull request that already holds its commit, and later decisions follow", async () => {
    const world = await start();
    const parent = await world.open();
    const child = await openChild(world, parent, "main");
    await world.say(parent, "gemini", "/teamgate finding Deletes user data");
    expect(stateOf(child)).toBe("failure");

    await world.say(parent, "maintainer", "/teamgate accept F1 only test data");
    await world.say(child, "claude", "/teamgate recheck");
    expect(stateOf(child)).toBe("success");
    await world.say(parent, "maintainer", "/teamgate reopen F1 real data too");
    expect(stateOf(child)).toBe("failure");
  });

  it.each([
    ["main", "success"],
    ["scratch", "failure"],
  ])("whose pull request was squashed into %s leaves the child at %s", async (base, state) => {
    const world = await start();
    world.repo.forcePush("scratch", world.repo.tip("main"));
    const parent = await world.open({ base });
    await world.say(parent, "gemini", "/teamgate finding Deletes user data");
    if (base === "main") await world.say(parent, "gemini", `/teamgate close F1 ${parent.head} it does not`);
    expect(parent.merge({ method: "squash" }).merged).toBe(true);
    expect(stateOf(await openChild(world, parent, "main"))).toBe(state);
  });

  it("from a ledger without the index follows once its own pull request is judged", async () => {
    const world = await start();
    const parent = await world.open();
    await world.say(parent, "gemini", "/teamgate finding Deletes user data");
    parent.close();
    await world.settle();
    const inFormat1 = world.repo.read(LEDGER, threadPath(1)).replaceAll('"v":2', '"v":1');
    world.repo.commit(LEDGER, { files: { [BLOCKED_COMMITS_PATH]: null, [threadPath(1)]: inFormat1 } });
    const child = await openChild(world, parent, "main");
    await world.say(parent, "maintainer", "/teamgate recheck");
    expect(stateOf(child)).toBe("failure");
  });
});
