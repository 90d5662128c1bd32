import { expect, it } from "vitest";
import { signedText } from "../support/team.js";
import { RED_MARKER, replies, SIGNATURES, throughBoth } from "../support/world.js";

const LEDGER = "teamgate/ledger";

function likedFirst(thread, login, text) {
  const comment = thread.comment(login, text);
  comment.react("stranger", "+1");
  return comment;
}

async function withDeletedLedger(start) {
  const world = await start();
  const pr = await world.open();
  await world.say(pr, "maintainer", "/teamgate red main broken");
  const lose = async () => {
    world.repo.deleteBranch(LEDGER);
    await world.settle();
  };
  return { world, pr, lose };
}

throughBoth("somebody else's thumbs-up", (start) => {
  it("does not skip a repair, which then runs only once", async () => {
    const { world, pr, lose } = await withDeletedLedger(start);
    await lose();
    likedFirst(pr, "maintainer", "/teamgate repair");
    await world.settle();
    expect(pr.result(RED_MARKER).title).toMatch(/^R1: /);
    await lose();
    await world.say(pr, "maintainer", "/teamgate recheck");
    expect(world.repo.tip(LEDGER)).toBeUndefined();
  });

  it("does not skip a recheck on an issue", async () => {
    const world = await start();
    const pr = world.repo.openPull({ head: "missed", commits: [{ message: "Unsigned" }] });
    const issue = world.repo.openIssue({ title: "Stuck" });
    world.github.outbox.take();
    const comment = likedFirst(issue, "maintainer", "/teamgate recheck");
    await world.settle();
    expect([pr.result(SIGNATURES)?.state, comment.reactions]).toEqual(["failure", ["+1", "+1"]]);
  });

  it("does not hide a command whose event was lost from the first resync", async () => {
    const world = await start();
    likedFirst(world.repo.openIssue({ title: "Broken" }), "maintainer", "/teamgate red main broken");
    world.github.outbox.take();
    await world.resync();
    expect(world.events().map(({ type }) => type)).toContain("marker.raised");
  });

  it("does not stand for Teamgate's own, while the ledger is unreadable", async () => {
    const { world, pr, lose } = await withDeletedLedger(start);
    const ran = likedFirst(pr, "agents", signedText("/teamgate finding Early", "gemini"));
    await world.settle();
    await lose();
    const waiting = likedFirst(pr, "agents", signedText("/teamgate finding Late", "gemini"));
    await world.settle();
    expect(ran.reactions).toEqual(["+1", "+1"]);
    expect(replies(pr)).toEqual([expect.stringContaining(`postponed ${waiting.id}`)]);
  });

  it("does not hide a command whose event was lost from the first resync", async () => {
    const world = await start();
    likedFirst(world.repo.openIssue({ title: "Broken" }), "maintainer", "/teamgate red main broken");
    world.github.outbox.take();
    await world.resync();
    expect(world.events().map(({ type }) => type)).toContain("marker.raised");
  });
});
