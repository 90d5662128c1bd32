import { expect, it } from "vitest";
import { openWorld } from "../support/world.js";

it.each([
  ["badge", "/badge/acme/web/pull/1.json", "signatures passed | review refused"],
  ["status page", "/status/acme/web", "Posted as a status"],
])("the %s shows both gates when one is a check run and the other a status", async (_, path, expected) => {
  const { repo, github, runner } = await openWorld("App");
  const { head: sha } = repo.openPull({ head: "search", commits: [{ message: "Add search" }] });
  repo.postCheckRun({ sha, name: "teamgate/signatures", conclusion: "success", app: github.app });
  repo.postStatus({ sha, context: "teamgate/review", state: "failure", description: "Posted as a status" });
  expect(await (await fetch(`${runner.url}${path}`)).text()).toContain(expected);
});
