import { expect, it } from "vitest";
import { runStep } from "../support/hosts.js";
import { openWorld } from "../support/world.js";

async function logOf({ github, repo }, act, eventName) {
  act(repo.openPull({ head: "search", commits: [{ message: "Add search" }] }));
  const [event] = github.outbox.take(eventName);
  return (await runStep(github, repo, event)).log;
}

it("says that there is no verdict because the repository has no policy", async () => {
  const log = await logOf(await openWorld("Action", { team: null }), () => {}, "pull_request.opened");
  expect(log).toContain("No verdict: the default branch has no team file or settings yet.");
});

it("says that there is no verdict because the pull request is closed", async () => {
  const log = await logOf(await openWorld("Action"), (pr) => pr.close(), "pull_request.closed");
  expect(log).toContain("No verdict: this event is not about one open pull request.");
});
