import { expect, it, onTestFinished } from "vitest";
import { startApp } from "../support/hosts.js";
import { signedCommit, signedText } from "../support/team.js";
import { RED_MARKER, throughBoth } from "../support/world.js";

const HOUR = 3_600_000;
const settingsWith = (policies, more = "") => ({ settings: `suites: [CI]\n${more}\npolicies: { ${policies} }` });
const typesIn = (world) => world.events().map(({ type }) => type);
const notices = (thread) => thread.comments.map(({ body }) => body).filter((body) => body.includes("teamgate:notice"));
const reruns = (world) => world.github.calls.matching("rerun-failed-jobs").length;

async function play(world, conclusion, spec) {
  const jobs = [
    ["lint", "success"],
    ["test", conclusion],
  ];
  const run = world.repo.runWorkflow({ conclusion, jobs, ...spec });
  await world.settle();
  return run;
}

async function finish(world, run, conclusion) {
  run.finish(conclusion);
  await world.settle();
}

async function land(world, spec) {
  const pr = await world.open(spec);
  expect(pr.merge().merged).toBe(true);
  await world.settle();
  return pr;
}

async function later(world, ms) {
  world.github.clock.advance(ms);
  await world.resync();
}

throughBoth("a night with no owner", (start) => {
  it("gets through a flake, a real break, an agent's revert, and back to green", async () => {
    const policies = "red-retries: 1, red-admits: reverts, red-clears: on-green";
    const world = await start({
      ...settingsWith(policies, "notify: [Alice, acme/oncall]"),
      files: { "a.ts": "good\n" },
    });
    const { repo } = world;
    const waiting = await world.open();

    const flaky = await play(world, "failure");
    expect(waiting.result(RED_MARKER)).toMatchObject({
      state: "failure",
      title: expect.stringMatching(/Wait for its re-run\. If this is the fix, .* \/teamgate fix R1$/),
    });
    expect(flaky.attempt).toBe(2);
    await finish(world, flaky, "success");
    expect(waiting.result(RED_MARKER).state).toBe("success");
    expect(repo.issues).toEqual([]);

    const culprit = await land(world, { seat: "codex", files: { "a.ts": "bad\n" } });
    const broken = await play(world, "failure");
    await finish(world, broken, "failure");
    const [issue] = repo.issues;
    expect(broken.attempt).toBe(2);
    for (const part of ["@alice @acme/oncall", "Failed jobs: `test`\n", broken.url, `#${culprit.number} by \`codex\``])
      expect(issue.body).toContain(part);
    expect(issue.body).toContain(`First failing commit: ${broken.sha}`);
    expect(notices(culprit)).toEqual([expect.stringContaining(`git revert -m 1 ${broken.sha}`)]);
    expect(waiting.merge().merged).toBe(false);

    const revert = await land(world, { files: { "a.ts": "good\n" } });
    expect(issue.body).toContain(`#${revert.number}, as an exact revert of #${culprit.number}`);
    await play(world, "success");
    expect(issue.state).toBe("closed");
    expect(waiting.merge().merged).toBe(true);

    const events = world.events();
    expect(events.filter(({ type }) => type === "marker.cleared").map(({ how }) => how)).toEqual(["flake", "green"]);
    expect(events.filter(({ type }) => type === "suite.flaked")).toMatchObject([{ suite: "CI", jobs: ["test"] }]);
    expect(events.find(({ type }) => type === "marker.admitted").reverts).toEqual([culprit.number]);
    expect(events.every(({ actor }) => actor.as === "teamgate")).toBe(true);
  });
});

throughBoth("red-retries", (start, host) => {
  it("lifts a marker under red-clears: manual only when every failure has passed its re-run", async () => {
    const world = await start(settingsWith("red-retries: 2"));
    const pr = await world.open();
    const first = await play(world, "failure");
    world.repo.commit("main", { message: "More", files: { b: "b" } });
    const second = await play(world, "failure");
    await finish(world, second, "success");
    await finish(world, first, "failure");
    expect([first.attempt, pr.result(RED_MARKER).state]).toEqual([3, "failure"]);
    await finish(world, first, "success");
    expect([pr.result(RED_MARKER).state, world.repo.issues]).toEqual(["success", []]);
  });

  it("asks once when GitHub's answer is lost, and opens the issue after an hour", async () => {
    const world = await start(settingsWith("red-retries: 1"));
    world.github.faults.fail("rerun-failed-jobs", { status: 502 });
    const run = await play(world, "failure");
    await later(world, HOUR / 2);
    expect([reruns(world), run.attempt, world.repo.issues]).toEqual([1, 1, []]);
    await later(world, HOUR / 2 + 60_000);
    expect([reruns(world), world.repo.issues.length]).toEqual([1, 1]);
  });

  if (host === "Action") return;

  it("opens the issue at once when GitHub refuses the re-run", async () => {
    const world = await start(settingsWith("red-retries: 1"));
    world.github.faults.fail("rerun-failed-jobs", { status: 403 });
    await play(world, "failure");
    expect(world.repo.issues).toHaveLength(1);
    expect(world.events().find(({ type }) => type === "marker.retried").reason).toContain("actions: write");
  });

  it("re-runs once for two jobs that are suites, after their run has ended", async () => {
    const world = await start({ settings: "suites: [a, b]\npolicies: { red-retries: 1 }" });
    const jobs = (last) => [
      ["a", "failure"],
      ["b", "failure"],
      ["c", last],
    ];
    const run = await play(world, null, { jobs: jobs(null) });
    expect([reruns(world), typesIn(world)]).toEqual([0, ["marker.raised", "marker.raised"]]);
    run.finish("failure", [["c", "success"]]);
    await world.settle();
    await finish(world, run, "success");
    expect([reruns(world), typesIn(world).filter((type) => type === "marker.cleared").length]).toEqual([1, 2]);
  });

  it("asks once when two processes that share nothing get the same failure", async () => {
    const world = await start(settingsWith("red-retries: 1"));
    const other = await startApp(world.github);
    onTestFinished(() => other.stop());
    world.repo.runWorkflow({ conclusion: "failure" });
    const events = world.github.outbox.take();
    await Promise.all([world.runner.handle(events), other.handle(events)]);
    expect(reruns(world)).toBe(1);
  });

  it("keeps one issue for a job that flaked three times in 14 days", async () => {
    const world = await start(settingsWith("red-retries: 1"));
    const flake = async () => finish(world, await play(world, "failure"), "success");
    await flake();
    world.github.clock.advance(15 * 24 * HOUR);
    for (const _ of [1, 2]) await flake();
    expect(world.repo.issues).toEqual([]);
    for (const _ of [3, 4]) await flake();
    expect(world.repo.issues).toMatchObject([
      { title: "Flaky job: CI / test", body: expect.stringContaining("4 times in 14 days") },
    ]);
  });
});

throughBoth("red-admits: reverts", (start, host) => {
  const text = (top, bottom) => `${top}\n${"same\n".repeat(10)}${bottom}\n`;

  /** Two merges touch a.ts, far apart. The first also adds a file. */
  async function twoSuspects(policies = "red-admits: reverts") {
    const world = await start({ ...settingsWith(policies), files: { "a.ts": text("top", "bottom") } });
    await play(world, "success");
    await land(world, { files: { "a.ts": text("TOP", "bottom"), "new.ts": "new\n" } });
    await land(world, { files: { "a.ts": text("TOP", "BOTTOM") } });
    return world;
  }
  const UNDO_FIRST = { "a.ts": text("top", "BOTTOM"), "new.ts": null };

  it("admits a revert that was opened before the suite failed", async () => {
    const world = await twoSuspects();
    const pr = await world.open({ files: UNDO_FIRST });
    await play(world, "failure");
    expect(pr.result(RED_MARKER).title).toContain("Admitted");
  });

  if (host === "Action") return;

  it("admits the exact inverse of one suspect or of both, and nothing else", async () => {
    const world = await twoSuspects();
    await play(world, "failure");
    const stateOf = async (files) => (await world.open({ title: "Revert", files })).result(RED_MARKER).state;
    expect(await stateOf(UNDO_FIRST)).toBe("success");
    expect(await stateOf({ ...UNDO_FIRST, "a.ts": text("top", "bottom") })).toBe("success");
    expect(await stateOf({ "a.ts": UNDO_FIRST["a.ts"] })).toBe("failure");
    expect(await stateOf({ ...UNDO_FIRST, "more.ts": "more\n" })).toBe("failure");
    expect(await stateOf({ ...UNDO_FIRST, "a.ts": text("top ", "BOTTOM") })).toBe("failure");
  });

  it("passes no freeze", async () => {
    const world = await twoSuspects();
    await play(world, "failure");
    await world.say(world.repo.issues[0], "maintainer", "/teamgate freeze main release day");
    const pr = await world.open({ files: UNDO_FIRST });
    expect(pr.result(RED_MARKER)).toMatchObject({
      state: "failure",
      title: expect.stringMatching(/^R2: main is frozen/),
    });
  });

  it("stops showing an admission that a push ended, and passes no marker raised by a comment", async () => {
    const world = await twoSuspects();
    await play(world, "failure");
    const pr = await world.open({ files: UNDO_FIRST });
    const [issue] = world.repo.issues;
    const push = async (content) => {
      pr.push({ message: signedCommit("More", "claude"), files: { "more.ts": content } });
      await world.settle();
    };
    await push("more\n");
    expect([pr.result(RED_MARKER).state, issue.body.match(/Fix admitted/g)]).toEqual(["failure", null]);
    await push(null);
    await world.say(pr, "maintainer", `/teamgate fix R1 ${pr.head}`);
    expect([pr.result(RED_MARKER).state, issue.body.match(/Fix admitted/g).length]).toEqual(["success", 1]);
    await world.say(pr, "maintainer", "/teamgate red main data is lost");
    expect(pr.result(RED_MARKER).title).toMatch(/^R2/);
  });
});

throughBoth("watch", (start) => {
  it("keeps one issue from a failure to the next pass, and stops nothing", async () => {
    const world = await start(settingsWith("", "watch: [Nightly]"));
    const pr = await world.open();
    const nightly = (conclusion) => play(world, conclusion, { name: "Nightly", event: "schedule" });
    await nightly("failure");
    await nightly("failure");
    expect(world.repo.issues).toMatchObject([{ title: "Nightly fails on main", state: "open" }]);
    expect(pr.result(RED_MARKER).state).toBe("success");
    world.repo.runWorkflow({ name: "Nightly", event: "schedule", conclusion: "success" });
    world.github.outbox.take();
    await world.resync();
    expect(world.repo.issues).toMatchObject([{ state: "closed" }]);
  });
});

throughBoth("notify", (start, host) => {
  const notifying = (policies = "") => start(settingsWith(policies, "notify: [alice]\nwatch: [Nightly]"));

  it("reminds once after two hours, even when the comment's answer is lost", async () => {
    const world = await notifying();
    await play(world, "failure");
    const [issue] = world.repo.issues;
    await later(world, HOUR);
    expect(notices(issue)).toEqual([]);
    world.github.faults.fail(`POST /repos/acme/web/issues/${issue.number}/comments`, { status: 502, after: true });
    for (const _ of [1, 2]) await later(world, HOUR + 60_000);
    expect(notices(issue)).toEqual([expect.stringMatching(/@alice: .*nobody has claimed/)]);
    issue.comments.at(-1).delete();
    await later(world, HOUR);
    expect(notices(issue)).toEqual([]);
  });

  it("mentions once for a review awaited for a day, a stalled finding and a declined one", async () => {
    const world = await notifying("review-count: 1");
    const pr = await world.open();
    await later(world, 23 * HOUR);
    expect(notices(pr)).toEqual([]);
    await later(world, 2 * HOUR);
    const findings = JSON.stringify([{ severity: "blocking", title: "@mallory loses data" }]);
    await world.say(pr, "codex", `/teamgate review ${pr.head}\n\`\`\`json\n${findings}\n\`\`\``);
    await later(world, HOUR);
    await world.say(pr, "claude", "/teamgate decline F1 it is meant");
    await later(world, HOUR);
    expect(notices(pr)).toEqual([
      expect.stringContaining("@alice: This pull request has waited a day"),
      expect.stringContaining("@alice: The author has not fixed F1"),
      expect.stringContaining("@alice: The author declined to fix F1"),
    ]);
  });

  if (host === "Action") return;

  it("sends no reminder for a claimed marker, and dates it by its first failing commit", async () => {
    const world = await notifying();
    const first = await play(world, "failure");
    world.repo.commit("main", { message: signedText("More", "claude"), files: { b: "b" } });
    const second = await play(world, "failure");
    const [issue] = world.repo.issues;
    await world.say(issue, "claude", "/teamgate claim R1");
    await later(world, 3 * HOUR);
    expect(notices(issue)).toEqual([]);
    expect(issue.body).toContain(`First failing commit: ${first.sha}\n- Latest failing commit: ${second.sha}`);
  });

  it("gives the revert command for all the commits of a rebased suspect", async () => {
    const world = await notifying();
    const passed = await play(world, "success");
    const pr = await world.open();
    pr.push({ message: signedCommit("More", "claude"), files: { b: "b" } });
    await world.settle();
    expect(pr.merge({ method: "rebase" }).merged).toBe(true);
    const failed = await play(world, "failure");
    expect(notices(pr)).toEqual([expect.stringContaining(`git revert ${passed.sha}..${failed.sha}`)]);
  });

  it("tells nobody, and re-runs nothing, while the gates are observed", async () => {
    const world = await notifying("observe: [review, red-marker], review-count: 1, red-retries: 1");
    const merged = await land(world);
    const pr = await world.open();
    await play(world, "failure");
    await play(world, "failure", { name: "Nightly" });
    await later(world, 25 * HOUR);
    expect([world.repo.issues, merged.comments, pr.comments, reruns(world)]).toEqual([[], [], [], 0]);
  });
});
