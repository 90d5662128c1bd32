import { expect, it } from "vitest";
import { gatedRepo } from "../support/local-checks.js";
import { ROUND_GATES, roundIn } from "../support/round.js";
import { TEAM_FILE } from "../support/team.js";

async function started(settings = {}) {
  const repo = gatedRepo(ROUND_GATES, { ".github/team.yaml": TEAM_FILE }, settings);
  const round = roundIn(repo.dir, repo.out);
  await round.run("round.ok", "round start --branch r --seats claude,gemini");
  return { repo, ...round };
}

it("does not close a round with nothing in it, and says how to give it up", async () => {
  const { run } = await started();
  expect((await run("round.failed", "round close")).failed).toEqual({
    step: "freeze",
    reason: "there is nothing to ship: r has no commits beyond the default branch",
    repair: expect.stringContaining("teamgate round close --abandon"),
  });
});

it("stops the close when someone moved the frozen branch", async () => {
  const { repo, run, build } = await started();
  repo.git("branch", "-f", "r", build("claude", { "src/a.ts": "" }));
  expect((await run("round.failed", "round close")).failed.step).toBe("review");
  repo.git("branch", "-f", "r", build("claude", { "src/b.ts": "" }));
  expect((await run("round.failed", "round close")).failed).toMatchObject({
    step: "freeze",
    reason: "r has changed since the close began",
  });
});

it("names a red marker that gives no commit", async () => {
  const { repo, run, build } = await started();
  build("claude", { "src/a.ts": "" });
  repo.writeNotes({ "hourly-suite/RED": "" });
  const { results } = await run("round.stopped", "round integrate");
  expect(results[0].detail).toMatch(/^the red marker hourly-suite\/RED is still open; /);
});

it("speaks of the round, not of a pull request, when a finding does not exist", async () => {
  const { run } = await started();
  const { error } = await run("round.refused", "round finding close F7 --as gemini --reason fixed");
  expect(error.message).toContain("no finding F7 in this round");
});

it("keeps private text that round.docs wrote off the round's branch", async () => {
  const { repo, run, build } = await started({ round: { docs: "echo hunter >> CHANGELOG.md" } });
  repo.writeNotes({ "private-patterns.txt": "hunter" });
  const built = build("claude", { "src/a.ts": "" });
  repo.git("branch", "-f", "r", built);
  await run("review.posted", "review --as gemini");
  expect((await run("round.failed", "round close")).failed).toMatchObject({
    step: "docs",
    reason: expect.stringMatching(/^the round.docs command wrote private text at CHANGELOG.md:1/),
  });
  expect(repo.git("rev-parse", "r")).toBe(built);
});
