import { expect, it } from "vitest";
import { REVIEW, replies, throughBoth } from "../support/world.js";

const PEOPLE = { collaborators: { maintainer: "admin", agents: "write", colleague: "write", ops: "write" } };
const stateOf = (pr) => pr.result(REVIEW).state;

throughBoth("an account that is renamed", (start) => {
  it("counts as one reviewer", async () => {
    const world = await start({ settings: "policies: { review-count: 2 }", repo: PEOPLE });
    const pr = await world.open();
    await world.say(pr, "colleague", `/teamgate review ${pr.head}`);
    world.github.renameAccount("colleague", "renamed");
    pr.approve("renamed");
    await world.settle();
    expect(pr.result(REVIEW)).toMatchObject({ state: "pending", title: expect.stringContaining("1 review from") });
  });

  it("is still the finder, and whoever takes its old login is not", async () => {
    const world = await start({ repo: PEOPLE });
    const pr = await world.open();
    await world.say(pr, "colleague", "/teamgate finding blocking The last page is dropped");
    world.github.renameAccount("colleague", "renamed");
    world.github.renameAccount("ops", "colleague");
    await world.say(pr, "colleague", `/teamgate close F1 ${pr.head} Fixed`);
    expect([stateOf(pr), replies(pr)]).toEqual(["failure", [expect.stringContaining("whoever raised it")]]);
    await world.say(pr, "renamed", `/teamgate close F1 ${pr.head} Fixed`);
    expect(stateOf(pr)).toBe("success");
  });

  it("is still an author", async () => {
    const world = await start({ settings: "policies: { review-count: 1 }", repo: PEOPLE });
    const pr = await world.open();
    pr.push({ author: "colleague" });
    await world.settle();
    await world.say(pr, "colleague", `/teamgate review ${pr.head}`);
    world.github.renameAccount("colleague", "renamed");
    pr.approve("renamed");
    await world.settle();
    expect(stateOf(pr)).toBe("pending");
  });
});
