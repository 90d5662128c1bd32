import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { adopted } from "../support/adoption.js";
import { runStep } from "../support/hosts.js";
import { openWorld, REVIEW, replies } from "../support/world.js";

const ACTIONS_APP = 15368;

/** The App answers a command, and then the Action runs for the same event and for the schedule. */
async function answeredByBoth(prepare = (_world) => {}) {
  const world = await openWorld("App");
  const { github, repo } = world;
  prepare(world);
  const pr = await world.open();
  pr.comment("maintainer", "/teamgate finding blocking The last page is dropped\n/teamgate close F9 Fixed");
  const [event] = github.outbox.take();
  await world.runner.handle([event]);
  github.calls.reset();
  const step = await runStep(github, repo, event);
  await runStep(github, repo, { name: "schedule", payload: {} });
  return { pr, step, github };
}

it("has the Action only report on a head that the App has posted on", async () => {
  const { pr, step, github } = await answeredByBoth();
  expect(step.verdict).toBe("refused");
  expect(replies(pr)).toHaveLength(1);
  expect(github.calls.matching(/^(POST|PATCH|DELETE) .*\/repos\//)).toEqual([]);
});

it.each([false, true])("has the Action publish a gate that is pinned to it (classic: %s)", async (classic) => {
  const { github } = await answeredByBoth(({ repo }) =>
    repo.require("main", [REVIEW], { appId: ACTIONS_APP, classic }),
  );
  expect(github.calls.matching(/POST .*\/statuses\//).length).toBeGreaterThan(0);
});

it("leaves one reply when both answer a command on an issue at the same moment", async () => {
  const { github, repo, runner } = await openWorld("App");
  const issue = repo.openIssue({ title: "A question" });
  github.outbox.take();
  issue.comment("maintainer", "/teamgate clear R9 mended");
  const [event] = github.outbox.take();
  const held = github.faults.hold(/^POST .*\/comments$/);
  const step = runStep(github, repo, event);
  await held.reached;
  await runner.handle([event]);
  held.release();
  await step;
  expect(github.calls.matching(/^POST .*\/comments$/)).toHaveLength(2);
  expect(replies(issue)).toHaveLength(1);
});

it("has doctor report the pair, until the step has publish: false", async () => {
  const path = ".github/workflows/teamgate.yml";
  const workflow = readFileSync("action/workflows/teamgate.yml", "utf8").replace("<owner>", "acme");
  const { repo, report } = await adopted({ files: { [path]: workflow } });
  const pair = async () =>
    (await report(doctor, { app: "teamgate" })).checks.filter(({ message }) => message.startsWith("both the App"));
  expect(await pair()).toMatchObject([{ state: "warning", repair: expect.stringContaining("publish: false") }]);
  repo.commit("main", { files: { [path]: workflow.replace("fail: false", "publish: false") } });
  expect(await pair()).toEqual([]);
});
