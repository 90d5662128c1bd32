import { expect, it } from "vitest";
import { until } from "../support/app-process.js";
import { signedText } from "../support/team.js";
import { openWorld, REVIEW } from "../support/world.js";

it("judges every pull request when review bots' events for several wait together", async () => {
  const { github, runner, open, settle } = await openWorld("App", { settings: "reviewers: [coderabbit]" });
  const pulls = [await open(), await open(), await open()];
  const first = github.faults.hold(/GET \/repos\/acme\/web$/);
  for (const pr of pulls) pr.comment("coderabbitai[bot]", "A summary");
  github.calls.reset();
  await github.deliver(`${runner.url}/api/github/webhooks`);
  first.release();
  await runner.handle([]);
  await settle();
  for (const { number } of pulls) expect(github.calls.matching(new RegExp(`/pulls/${number}$`))).not.toEqual([]);
});

it("does not let a postponed reaction delay the job that waits for a lagging finding", async () => {
  const world = await openWorld("App", { env: { TEAMGATE_WRITES_PER_HOUR: "10" } });
  const pr = await world.open();
  const advice = await world.say(pr, "gemini", "/teamgate finding advisory Could be shorter");
  expect(advice.reactions).toEqual([]);

  const lag = world.github.lags.start("comments");
  pr.comment("agents", signedText("/teamgate finding blocking Drops a row", "gemini"));
  world.github.calls.reset();
  await world.settle();
  await until(() => world.github.calls.matching(/GET .*\/issues\/\d+\/comments/).length > 1, 10_000);
  await world.runner.service.queue.idle();
  lag.release();
  await until(() => pr.result(REVIEW).state === "failure", 10_000);
});
