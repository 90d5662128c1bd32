import { expect, it } from "vitest";
import { openWorld, REVIEW } from "../support/world.js";

const groupOf = async ({ runner }) =>
  /<section id="(\w+)"/.exec(await (await fetch(`${runner.url}/status/acme/web`)).text())?.[1];

it("waits for a person once a finding is declined, whatever the check's title says", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  await world.say(pr, "gemini", "/teamgate finding Drops the last row");
  expect(await groupOf(world)).toBe("blocked");

  await world.say(pr, "claude", "/teamgate decline F1 it is meant to");
  const { id } = world.repo.model.checkRuns.get(pr.head).findLast(({ name }) => name === REVIEW);
  await fetch(`${world.github.url}/repos/acme/web/check-runs/${id}`, {
    method: "PATCH",
    headers: { authorization: `token ${world.repo.installationToken()}` },
    body: JSON.stringify({ output: { title: "Reworded", summary: "Reworded" } }),
  });
  expect(pr.result(REVIEW).title).toBe("Reworded");
  expect(await groupOf(world)).toBe("person");
});

it("waits for a person, as the label says, when the author only comments and the deadline passes", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  await world.say(pr, "gemini", "/teamgate finding Drops the last row");
  world.github.clock.advance(3_600_000);
  await world.say(pr, "claude", "Looking into it.\n/teamgate recheck");
  expect(pr.result(REVIEW).title).toContain("the author commented");
  expect([pr.labels.includes("needs-human"), await groupOf(world)]).toEqual([true, "person"]);
});

it("does not wait for a person because a check has the word owner in its name", async () => {
  const world = await openWorld("App", { settings: "policies: { done: { change: [owner] } }" });
  const pr = await world.open();
  expect(pr.result(REVIEW).title).toContain("owner");
  expect(await groupOf(world)).toBe("blocked");
});

it.each([
  ["1 blocking finding open (F1): the author declined, so an owner decides", "person"],
  ["1 blocking finding open (F1): the author commented, but still has to push a fix or decline", "person"],
  ["1 blocking finding open (F1): fix it and push, or decline with a reason", "blocked"],
])("reads who acts from the title of an earlier release's check: %s", async (title, group) => {
  const world = await openWorld("App");
  const { head: sha } = world.repo.openPull({ head: "search", commits: [{ message: "Add search" }] });
  world.repo.postCheckRun({ sha, name: REVIEW, conclusion: "failure", title, app: world.github.app });
  expect(await groupOf(world)).toBe(group);
});
