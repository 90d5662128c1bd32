import { Octokit } from "@octokit/rest";
import { describe, expect, it } from "vitest";
import { Api, newCache } from "../../core/adapters/github/api.js";
import { withRetries } from "../../core/adapters/github/client.js";
import { pullsOf } from "../../core/adapters/github/pulls.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, RED_MARKER, REVIEW, SIGNATURES, throughBoth } from "../support/world.js";

const LEDGER = "teamgate/ledger";
const SETTINGS = ".github/teamgate.yml";

/** Loses every waiting event, and resyncs. */
async function repair(world) {
  world.github.outbox.take();
  world.github.clock.advance(2000);
  await world.resync();
}

/** Resyncs until there is nothing new left to read, and gives the calls of one more. */
async function idleCalls(world) {
  world.github.clock.advance(60_000);
  for (let round = 0; round < 3; round += 1) {
    world.github.calls.reset();
    await repair(world);
  }
  return world.github.calls;
}

const judged = ({ calls }) => [
  ...new Set(calls.matching(/GET .*\/pulls\/\d+$/).map(({ path }) => +path.split("/").pop())),
];

throughBoth("a resync", (start) => {
  it("makes up for lost pushes, edits, reviews, results, commands and merge groups", async () => {
    const world = await start({ settings: "policies: { review-count: 1, done: { change: [Lint] } }" });
    const [pushed, edited, ready] = [await world.open(), await world.open(), await world.open()];
    const issue = world.repo.openIssue({ title: "Notes" });
    await repair(world);

    pushed.push({ message: "Unsigned" });
    edited.edit({ body: "No signature" });
    ready.approve("maintainer");
    await repair(world);
    expect([pushed, edited].map((pr) => pr.result(SIGNATURES).state)).toEqual(["failure", "failure"]);
    expect(ready.result(REVIEW).state).toBe("pending");

    world.repo.postCheckRun({ sha: ready.head, name: "Lint" });
    await repair(world);
    expect(ready.result(REVIEW).state).toBe("success");

    const group = ready.enqueue();
    issue.close();
    issue.comment("maintainer", "/teamgate red main the deploy is broken");
    await repair(world);
    expect([group, pushed].map((each) => each.result(RED_MARKER).state)).toEqual(["failure", "failure"]);
    expect(group.result(REVIEW).state).toBe("success");
  });

  it("finds a failure behind the tip, and finishes fan-outs that were cut short", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const pr = await world.open();
    await repair(world);
    const broken = world.repo.commit("main");
    world.repo.commit("main");
    world.repo.runWorkflow({ sha: broken, conclusion: "failure" });
    await repair(world);
    expect(pr.result(RED_MARKER).state).toBe("failure");

    // What a writer leaves when it dies just after recording the clear.
    const [issue] = world.repo.issues;
    const { v, actor, commit } = world.events().find(({ type }) => type === "marker.raised");
    const stamp = { v, actor, commit, at: world.github.clock.iso(), source: "comment:1:1" };
    const cleared = JSON.stringify({ ...stamp, type: "marker.cleared", marker: "R1", how: "green", reason: "Passed" });
    const path = "markers/0000.jsonl";
    world.repo.commit(LEDGER, { files: { [path]: `${world.repo.read(LEDGER, path)}${cleared}\n` } });
    await repair(world);
    expect([pr.result(RED_MARKER).state, issue.state]).toEqual(["success", "closed"]);
  });

  it("notices a stall, and a ledger that someone else rewinds, deletes and restores", async () => {
    const world = await start();
    const pr = await world.open();
    await world.say(pr, "gemini", "/teamgate finding advisory Could be shorter");
    const earlier = world.repo.tip(LEDGER);
    await world.say(pr, "gemini", "/teamgate finding blocking Drops the last row");
    await repair(world);
    expect(pr.labels).toEqual(["needs-work"]);
    world.github.clock.advance(31 * 60_000);
    await repair(world);
    expect(pr.labels).toEqual(["needs-work", "needs-human"]);

    const latest = world.repo.tip(LEDGER);
    await repair(world);
    world.repo.deleteBranch(LEDGER);
    await repair(world);
    expect(pr.result(RED_MARKER).state).toBe("error");
    world.repo.forcePush(LEDGER, latest);
    await repair(world);
    expect(pr.result(RED_MARKER).state).toBe("success");

    // For a minute after its own write, the App takes a rewound ledger for a lagging read. Let it forget that write.
    await world.runner.service?.store.erase(`ledger ${world.repo.fullName}`, "last");
    world.repo.forcePush(LEDGER, earlier);
    await repair(world);
    expect(world.events().filter(({ type }) => type === "finding.raised")).toHaveLength(2);
  });
});

describe("the App's resync", () => {
  it("costs one point while idle, and judges only what changed", async () => {
    const world = await openWorld("App", { settings: "{ suites: [CI], integration: [main, release] }" });
    const [, second] = [await world.open(), await world.open()];
    await world.say(second, "gemini", "/teamgate finding advisory Could be shorter");
    expect((await idleCalls(world)).quota).toBe(1);
    expect(judged(world.github)).toEqual([]);

    second.push({ message: signedCommit("More") });
    await repair(world);
    expect(judged(world.github)).toEqual([second.number]);
  });

  it("costs one point where there is no policy", async () => {
    expect((await idleCalls(await openWorld("App", { team: null }))).quota).toBe(1);
  });

  it("judges everything after a push that changes the policy, here or inherited, and nothing after another", async () => {
    const world = await openWorld("App", { settings: "extends: acme/.github" });
    const parent = world.github.createRepo("acme/.github", { files: { [SETTINGS]: "policies: {}" } });
    const pr = await world.open();
    await idleCalls(world);
    world.repo.commit("main");
    await world.settle();
    expect(judged(world.github)).toEqual([]);

    parent.commit("main", { files: { [SETTINGS]: "policies: { review-count: 1 }" } });
    await world.settle();
    expect(pr.result(REVIEW).state).toBe("pending");
    world.repo.commit("main", { files: { [SETTINGS]: "policies: {}" } });
    await world.settle();
    expect(pr.result(REVIEW).state).toBe("success");
  });

  it("audits the pushes that it was not told of, and no other again", async () => {
    const world = await openWorld("App");
    await repair(world);
    const lost = world.repo.commit("main");
    world.github.outbox.take();
    const heard = world.repo.commit("main");
    await world.settle();
    const last = world.repo.commit("main");
    await repair(world);
    world.github.clock.advance(180_000);
    await repair(world);
    const bypassed = world.events().filter(({ type }) => type === "push.bypassed");
    expect(bypassed.map(({ commit }) => commit).sort()).toEqual([lost, heard, last].sort());
  });

  it("frees a pull request whose head was shared with one that came and went", async () => {
    const world = await openWorld("App");
    const pr = await world.open();
    world.repo.forcePush("release", "main");
    await repair(world);
    const twin = world.repo.openPull({ head: pr.branch, base: "release", body: "No signature" });
    await world.settle();
    expect(pr.result(SIGNATURES).state).toBe("failure");
    twin.close();
    await repair(world);
    expect(pr.result(SIGNATURES).state).toBe("success");
  });

  it("reads a short page of open pull requests, and a full one once more have changed than it holds", async () => {
    const { github, repo } = await openWorld("App");
    const client = withRetries(new Octokit({ baseUrl: github.url, auth: repo.installationToken() }), {});
    const { probablyOpen } = pullsOf(new Api(client, repo.fullName, newCache()));
    const pulls = Array.from({ length: 14 }, (_, at) => repo.openPull({ head: `work-${at}` }));
    const pagesAfterPushes = async (count) => {
      for (const pr of pulls.slice(0, count)) pr.push();
      github.calls.reset();
      const heads = (await probablyOpen()).map(({ head }) => head.sha);
      expect(heads.sort()).toEqual(pulls.map(({ head }) => head).sort());
      return github.calls.list.map(({ query }) => query.per_page).join();
    };
    expect([await pagesAfterPushes(0), await pagesAfterPushes(2), await pagesAfterPushes(11)]).toEqual([
      "100",
      "10",
      "10,100",
    ]);
  });

  it("spends at most 18 calls on all the webhooks of a push", async () => {
    const world = await openWorld("App");
    const pr = await world.open();
    world.github.calls.reset();
    pr.push({ message: signedCommit("More") });
    await world.settle();
    expect(world.github.calls.total).toBeLessThanOrEqual(18);
  });
});

describe("the Action's schedule", () => {
  it("stops short of the hourly limit, and reaches every pull request over the following hours", async () => {
    const limits = { workflow: 320, pointsPerMinute: 1e6, contentPerMinute: 1e6 };
    const world = await openWorld("Action", { github: { rateLimits: limits, now: "2026-01-05T00:17:00Z" } });
    const pulls = Array.from({ length: 16 }, (_, at) =>
      world.repo.openPull({ head: `old-${at}`, body: signedText("Old."), commits: [{ message: signedCommit("Old") }] }),
    );
    world.github.clock.advance(86_400_000);
    const unjudged = () => pulls.filter((pr) => !pr.result(REVIEW)).length;
    await repair(world);
    expect(world.github.calls.quota).toBeLessThan(140);
    expect(unjudged()).toBeGreaterThan(0);
    for (let hour = 0; hour < 4 && unjudged() > 0; hour += 1) {
      world.github.clock.advance(3_600_000);
      await repair(world);
    }
    expect(unjudged()).toBe(0);
  });
});
