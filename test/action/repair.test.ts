import { expect, it } from "vitest";
import { runStep } from "../support/hosts.js";
import { signedCommit } from "../support/team.js";
import { openWorld } from "../support/world.js";

const UNSIGNED = { commits: [{ message: "Unsigned" }] };
const REPAIR = "teamgate sign --as claude";

it("prints the repair in the log, and keeps it in one comment until nothing is left", async () => {
  const world = await openWorld("Action");
  const pr = await world.open(UNSIGNED);
  expect(world.runner.runs[0].log).toContain(REPAIR);
  expect(pr.comments.map(({ body }) => body)).toEqual([expect.stringContaining(REPAIR)]);

  await world.say(pr, "maintainer", "/teamgate finding blocking The last page is dropped");
  const own = () => pr.comments.filter(({ by }) => by !== "maintainer").map(({ body }) => body);
  expect(own()).toEqual([expect.stringMatching(/teamgate sign --as claude.*last page.*\/teamgate decline F1/s)]);

  pr.amend({ message: signedCommit("Signed") });
  await world.settle();
  expect(own()).toEqual([expect.not.stringContaining(REPAIR)]);
});

it("says so in the comment once the only refusal is mended", async () => {
  const world = await openWorld("Action");
  const pr = await world.open(UNSIGNED);
  pr.amend({ message: signedCommit("Signed") });
  await world.settle();
  expect(pr.comments.map(({ body }) => body)).toEqual([expect.stringContaining("Nothing is left to repair.")]);
});

it.each([
  ["only waits", "policies: { review-count: 1 }", {}],
  ["is refused by an observed gate", "policies: { observe: [signatures] }", UNSIGNED],
])("posts no comment on a pull request that %s", async (_, settings, spec) => {
  const world = await openWorld("Action", { settings });
  expect((await world.open(spec)).comments).toEqual([]);
});

it("needs no right to comment or to read checks for signatures alone", async () => {
  const { github, repo } = await openWorld("Action");
  const pr = repo.openPull({ head: "x", ...UNSIGNED });
  const [event] = github.outbox.take("pull_request.opened");
  const token = repo.workflowToken({ permissions: { contents: "read", pull_requests: "read", statuses: "write" } });
  const { code, report } = await runStep(github, repo, event, { token, fail: "false" });
  expect([code, ...report.gates.map(({ verdict }) => verdict)]).toEqual([0, "refused", "passed", "passed"]);
  expect(pr.comments).toEqual([]);
});
