import { expect, it } from "vitest";
import { openWorld, REVIEW } from "../support/world.js";

const ONE_REVIEW = "policies: { review-count: 1 }\n";
const policyReads = ({ calls }) => calls.matching(/\/contents\/\.(github|agents)/).length;

it("reads the policy in one query, also when it starts with a byte order mark", async () => {
  const world = await openWorld("Action", { settings: `\uFEFF${ONE_REVIEW}` });
  expect((await world.open()).result(REVIEW).state).toBe("pending");
  expect([world.github.calls.matching("PolicyFiles").length, policyReads(world.github)]).toEqual([1, 0]);
});

it("reads the files one by one if the query fails", async () => {
  const world = await openWorld("Action", { settings: ONE_REVIEW });
  world.github.faults.fail("PolicyFiles", { type: "FORBIDDEN", times: Infinity });
  expect((await world.open()).result(REVIEW).state).toBe("pending");
});

it("does not take a file that the query cut short for the whole", async () => {
  const world = await openWorld("Action", { settings: `${"# A long comment\n".repeat(31_000)}${ONE_REVIEW}` });
  await world.open();
  expect(policyReads(world.github)).toBe(1);
});
