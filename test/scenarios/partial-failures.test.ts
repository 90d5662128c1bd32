import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { runStep } from "../support/hosts.js";
import { TEAM_FILE } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, replies, throughBoth } from "../support/world.js";

const RUNAWAY = TEAM_FILE.replace("SECRET-\\d+", "^(\\w+\\s?)+=$");
const TITLES = ["The last page of the list is dropped when the count is a multiple of the size", "Two", "Three"];
const reviewOf = (pr, findings) => `/teamgate review ${pr.head}\n\`\`\`json\n${JSON.stringify(findings)}\n\`\`\``;
const blocking = (titles) => titles.map((title) => ({ title, severity: "blocking" }));
const ofType = (world, wanted) => world.events().filter(({ type }) => type === wanted);
const titles = (world) => ofType(world, "finding.raised").map(({ claim }) => claim.title);

throughBoth("forbidden patterns and findings", (start) => {
  it("postpone a review until a pattern that runs out of time is corrected", async () => {
    const world = await start();
    const pr = await world.open();
    world.repo.commit("main", { files: { ".github/team.yaml": RUNAWAY } });
    world.github.outbox.take();
    const comment = await world.say(pr, "gemini", reviewOf(pr, blocking(TITLES)));
    expect([titles(world), comment.reactions]).toEqual([[], []]);
    expect(replies(pr)).toEqual([expect.stringContaining("did not finish")]);
    expect(["failure", "error"]).toContain(pr.result(REVIEW).state);

    world.repo.commit("main", { files: { ".github/team.yaml": TEAM_FILE } });
    await world.resync();
    expect(titles(world)).toEqual(TITLES);
  });

  it("keep findings apart that differ only in withheld text", async () => {
    const world = await start();
    const pr = await world.open();
    const inPaths = ["SECRET-4.ts", "SECRET-5.ts"].map((path) => ({ title: "Unused", severity: "blocking", path }));
    await world.say(pr, "gemini", reviewOf(pr, [...blocking(["SECRET-1 leaks", "SECRET-2 leaks"]), ...inPaths]));
    await world.say(pr, "gemini", "/teamgate finding blocking SECRET-3 leaks");
    expect(titles(world)).toEqual(["[withheld]", "[withheld]", "Unused", "Unused", "[withheld]"]);
  });
});

it("refuses a findings file that a pattern runs out of time on", async () => {
  const world = await openWorld("Action", { team: RUNAWAY });
  const pr = world.repo.openPull({ head: "feature", commits: [{ message: "Work" }] });
  const dir = mkdtempSync(join(tmpdir(), "teamgate-findings-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const findings = join(dir, "findings.json");
  writeFileSync(findings, JSON.stringify(blocking(TITLES)));
  const [opened] = world.github.outbox.take("pull_request.opened");
  const { log } = await runStep(world.github, world.repo, opened, { findings, as: "gemini" });
  expect(log).toContain("then send the review again");
  expect([titles(world), pr.result(REVIEW).state]).toEqual([[], "pending"]);
});

throughBoth("what GitHub refuses", (start, host) => {
  it("does not fail the audit where commit comments are switched off", async () => {
    const world = await start({ repo: { hasCommitComments: false } });
    world.repo.commit("main");
    world.github.clock.advance(600_000);
    await world.settle();
    expect(ofType(world, "push.bypassed")).toHaveLength(1);
    expect(world.github.calls.matching(/POST .*\/commits\/\w+\/comments/)).toHaveLength(1);
    if (host === "Action") expect(world.runner.runs.at(-1).log).not.toContain("/comments");
  });

  it("does not lose a marker when commits cannot be compared", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const pr = await world.open();
    const sha = world.repo.commit("main");
    world.repo.commit("main");
    world.github.outbox.take();
    // A 500 is retried for three seconds of real time, so only one host gets it.
    world.github.faults.fail(`/compare/${sha}`, { status: host === "App" ? 500 : 422, times: Infinity });
    world.repo.runWorkflow({ conclusion: "failure", sha });
    await world.settle();
    expect(pr.result(RED_MARKER).state).toBe("failure");
  });

  it("still tells a force-push when commits cannot be compared", async () => {
    const world = await start();
    const [root, dropped] = [world.repo.tip("main"), world.repo.commit("main")];
    world.github.outbox.take();
    world.github.faults.fail(`/compare/${dropped}`, { status: 422, times: Infinity });
    world.repo.forcePush("main", root);
    await world.settle();
    expect(ofType(world, "push.bypassed")).toMatchObject([{ breaches: [{ kind: "force-push", dropped }] }]);
  });
});
