import { expect, it } from "vitest";
import { signedCommit } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, SIGNATURES } from "../support/world.js";

it("spends at most 18 calls on an ordinary push, for all three gates", async () => {
  const world = await openWorld("App", { settings: "policies: { review-count: 1 }" });
  const { calls } = world.github;
  const [pr, other] = [await world.open(), await world.open()];
  /** Counts every call for every webhook of the push, also those that GitHub answers "unchanged" and does not charge. */
  const push = async (situation) => {
    calls.reset();
    pr.push({ message: signedCommit("Go on") });
    await world.settle();
    const made = calls.list.map(({ method, path }) => `${method} ${path}`).join("\n");
    expect(calls.total, `${situation}:\n${made}`).toBeLessThanOrEqual(18);
    for (const gate of [SIGNATURES, REVIEW, RED_MARKER]) expect(pr.result(gate)).toBeDefined();
  };
  await push("no ledger");

  await world.say(other, "maintainer", "/teamgate red main a drill\n/teamgate clear R1 it is over");
  await world.say(other, "gemini", `/teamgate review ${other.head}`);
  await push("a ledger with other threads and markers");

  pr.approve("maintainer");
  await world.say(pr, "gemini", `/teamgate review ${pr.head}\n/teamgate finding Drops the last row`);
  await world.say(other, "gemini", "/teamgate finding Leaks a handle");
  expect(pr.labels).toEqual(["needs-work"]);
  await push("a review, an approval and a finding of its own, and a ledger that has moved");
  expect(pr.labels).toEqual([]);
});
