import { expect, it, onTestFinished } from "vitest";
import { readOnly } from "../../core/context/host.js";
import { openRepoContext } from "../../core/context/repo-context.js";
import { readOverview } from "../../core/queries/overview.js";
import { startApp } from "../support/hosts.js";
import { secondWorker } from "../support/second-worker.js";
import { signedCommit } from "../support/team.js";
import { openWorld, RED_MARKER } from "../support/world.js";

/** A repository whose ledger cannot be written. */
async function locked(host = "Action") {
  const world = await openWorld(host, { settings: "suites: [CI]" });
  const pr = await world.open();
  const conditions = { ref_name: { include: ["refs/heads/teamgate/*"] } };
  world.repo.addRuleset({ name: "No new branches", conditions, rules: [{ type: "creation" }] });
  const afterPush = async () => {
    pr.push({ message: signedCommit("More") });
    await world.settle();
    return pr.result(RED_MARKER).state;
  };
  return { ...world, pr, afterPush };
}

it.each([
  ["a workflow", (repo) => repo.runWorkflow({ conclusion: "failure" })],
  ["a status", (repo) => repo.postStatus({ context: "CI", state: "failure" })],
  ["a check", (repo) => repo.postCheckRun({ name: "CI", conclusion: "failure" })],
])("has a later run of the Action find the failure of %s, behind a commit with no result", async (_, fail) => {
  const { repo, settle, afterPush } = await locked();
  fail(repo);
  repo.commit("main", { message: signedCommit("Docs") });
  await settle();
  expect(await afterPush()).toBe("error");
  repo.rulesets.pop();
  expect(await afterPush()).toBe("failure");
});

it("finds a failure on the pull request's own branch", async () => {
  const { repo, pr, settle } = await locked();
  repo.postStatus({ sha: pr.head, context: "teamgate/suite", state: "failure" });
  await settle();
  pr.edit({ title: "Another title" });
  await settle();
  expect(pr.result(RED_MARKER).state).toBe("error");
});

it("ignores a failure that is no suite's, or that a later commit has mended", async () => {
  const { repo, settle, afterPush } = await locked();
  repo.runWorkflow({ conclusion: "failure" });
  await settle();
  repo.commit("main", { message: signedCommit("Mend") });
  repo.runWorkflow();
  repo.runWorkflow({ name: "Docs", conclusion: "failure" });
  expect(await afterPush()).toBe("success");
});

it("ignores a failure whose marker was cleared", async () => {
  const { repo, settle, say, afterPush } = await locked();
  repo.rulesets.pop();
  repo.runWorkflow({ conclusion: "failure" });
  await settle();
  await say(repo.issues[0], "maintainer", "/teamgate clear R1 a runner fault");
  expect(await afterPush()).toBe("success");
});

it("shows the failure to a reader that stores nothing, as teamgate status is", async () => {
  const world = await locked();
  world.repo.runWorkflow({ conclusion: "failure" });
  const overview = await readOverview(await openRepoContext(readOnly(secondWorker(world, "Action"))));
  expect(JSON.stringify(overview)).toContain("main is red, but that is not recorded yet");
});

it("has a restarted App find it before its first resync", async () => {
  const { github, repo, pr, runner, settle } = await locked("App");
  repo.runWorkflow({ conclusion: "failure" });
  await settle();
  await runner.stop();
  github.faults.fail("GET /app/installations", { status: 403, times: Infinity });
  const app = await startApp(github);
  onTestFinished(app.stop);
  pr.push({ message: signedCommit("More") });
  await app.handle();
  expect(pr.result(RED_MARKER).state).toBe("error");
});
