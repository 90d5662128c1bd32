import { expect, it } from "vitest";
import { signedCommit } from "../support/team.js";
import { RED_MARKER, REVIEW, replies, throughBoth } from "../support/world.js";

const MINUTE = 60_000;
const toPaste = (thread) => /^\/teamgate .*/m.exec(replies(thread).at(-1))?.[0];

async function push(world, pr) {
  pr.push({ message: signedCommit("More") });
  await world.settle();
}

throughBoth("commands with no hash", (start) => {
  async function redWorld() {
    const world = await start();
    await world.say(world.repo.openIssue({ title: "Ops" }), "maintainer", "/teamgate red main broken");
    return { world, issue: world.repo.issues.at(-1), pr: await world.open() };
  }

  it("admits a fix on its own thread, and by its number from the issue", async () => {
    const { world, issue, pr } = await redWorld();
    const other = await world.open();
    await world.say(pr, "maintainer", "/teamgate fix R1");
    expect([pr, other].map((one) => one.result(RED_MARKER).state)).toEqual(["success", "failure"]);
    await world.say(issue, "maintainer", `/teamgate fix R1 #${other.number}`);
    expect(other.result(RED_MARKER).state).toBe("success");
  });

  it("asks for a pull request from a red branch that is no integration branch", async () => {
    const world = await start();
    const [red, other] = [await world.open(), await world.open()];
    await world.say(other, "maintainer", `/teamgate red ${red.branch} broken\n/teamgate fix R1`);
    expect(replies(other).at(-1)).toContain(`Name an open pull request from ${red.branch}.`);
  });

  it("asks for the hash for ten minutes after a push, even a push of an earlier head", async () => {
    const { world, issue, pr } = await redWorld();
    const first = pr.head;
    await push(world, pr);
    world.github.clock.advance(11 * MINUTE);
    world.repo.forcePush(pr.branch, first);
    await world.settle();
    world.github.clock.advance(9 * MINUTE);
    await world.say(issue, "maintainer", `/teamgate fix R1 #${pr.number}`);
    expect(toPaste(issue)).toBe(`/teamgate fix R1 ${first}`);
    expect(pr.result(RED_MARKER).state).toBe("failure");

    world.github.clock.advance(MINUTE);
    await world.say(pr, "maintainer", "/teamgate fix R1");
    expect(pr.result(RED_MARKER).state).toBe("success");
  });

  it("answers a short hash with the whole command, but only to someone who may give it", async () => {
    const { world, issue, pr } = await redWorld();
    const command = `/teamgate fix R1 ${pr.head.slice(0, 7)}`;
    await world.say(issue, "gemini", command);
    expect(replies(issue).at(-1)).not.toContain(pr.head);
    await world.say(issue, "maintainer", command);
    expect(pr.result(RED_MARKER).state).toBe("failure");
    await world.say(issue, "maintainer", toPaste(issue));
    expect(pr.result(RED_MARKER).state).toBe("success");
  });

  it("waives the head that was opened, and not one that was just pushed", async () => {
    const world = await start({ settings: "policies: { review-count: 1 }" });
    const pr = await world.open();
    await world.say(pr, "maintainer", "/teamgate waive review urgent");
    expect(pr.result(REVIEW).state).toBe("success");

    await push(world, pr);
    await world.say(pr, "maintainer", "/teamgate waive review still urgent");
    expect(toPaste(pr)).toBe(`/teamgate waive review ${pr.head} still urgent`);
    world.github.clock.advance(11 * MINUTE);
    await world.say(pr, "maintainer", "/teamgate waive review 1234567 mistyped");
    expect(toPaste(pr)).toBe(`/teamgate waive review ${pr.head} mistyped`);
    expect(pr.result(REVIEW).state).not.toBe("success");
  });
});
