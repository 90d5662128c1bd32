import { expect, it } from "vitest";
import { openWorld } from "../support/world.js";

const statusPage = async ({ runner }) => (await fetch(`${runner.url}/status/acme/web`)).text();
/** What the only pull request's row shows before anything is unfolded. */
const rowOf = async (world) => /<dl>([\s\S]*?)<details>/.exec(await statusPage(world))[1];
const commandsIn = (row) => [...row.matchAll(/<pre><code[^>]*>\/teamgate (\w+)/g)].map(([, name]) => name);

it("shows the step of whoever acts next on a finding: the author, and an owner once it stalls or is declined", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  await world.say(pr, "gemini", "/teamgate finding Drops the last row");
  expect(commandsIn(await rowOf(world))).toEqual(["decline"]);

  world.github.clock.advance(2 * 86_400_000);
  await world.say(pr, "maintainer", "/teamgate recheck");
  expect(commandsIn(await rowOf(world))).toEqual(["decline", "accept"]);

  await world.say(pr, "claude", "/teamgate decline F1 it is meant to");
  expect(commandsIn(await rowOf(world))).toEqual(["close", "accept"]);
});

it("shows the step when a finding's text has a fold of its own", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  const findings = JSON.stringify([{ title: "Drops a row", body: "<details><summary>Proof</summary>\nRun it." }]);
  await world.say(pr, "gemini", `/teamgate review ${pr.head}\n\`\`\`json\n${findings}\n\`\`\``);
  expect(commandsIn(await rowOf(world))).toEqual(["decline"]);
  expect(await statusPage(world)).toMatch(/&lt;summary&gt;Proof[\s\S]*<h3>What others can do<\/h3>/);
});

it("does not pass an advisory finding off as the reason for a wait", async () => {
  const world = await openWorld("App", { settings: "policies: { review-count: 1 }" });
  await world.say(await world.open(), "gemini", "/teamgate finding advisory The name is unclear");
  const row = await rowOf(world);
  expect(row).toMatch(/<h3>Advisory<\/h3>\s*<ul>\s*<li>F1/);
  expect(commandsIn(row)).toEqual(["review"]);
});

it("shows an observed gate's step, and not that it blocks nothing", async () => {
  const world = await openWorld("App", { settings: "policies: { observe: [signatures] }" });
  await world.open({ commits: [{ message: "Work" }] });
  expect(await rowOf(world)).toContain("teamgate sign --as claude");
});

it("does not say that no suite is watched when the policy cannot be read", async () => {
  const page = await statusPage(await openWorld("App", { settings: "suites: [CI]\nowner: [maintainer]" }));
  expect(page).toMatch(/Cause: the policy is invalid[\s\S]*Repair: [\s\S]*cannot tell which suites to watch/);
});
