import { expect, it, onTestFinished } from "vitest";
import { adopted } from "../support/adoption.js";
import { expectExit } from "../support/cli.js";
import { startApp } from "../support/hosts.js";

it("status calls a pull request blocked only when a rule requires a gate that it fails", async () => {
  const { github, repo, run } = await adopted();
  const app = await startApp(github);
  onTestFinished(app.stop);
  repo.require("main", ["teamgate/review"]);
  github.outbox.take();
  const pr = repo.openPull({ head: "search", commits: [{ message: "Unsigned" }] });
  await app.handle(github.outbox.take());

  const [all, one] = await Promise.all([run("status"), run(`status ${pr.number}`)]);
  expect(all.stdout).toContain("0 blocked. Enforcing and requiring every gate would block 1 more");
  expect(one.stdout).toContain("does not pass, but no rule requires teamgate/signatures on main");
  expectExit(one, "status.blocked");
});
