import { expect, it } from "vitest";
import { secondWorker } from "../support/second-worker.js";
import { signedCommit } from "../support/team.js";
import { RED_MARKER, replies, throughBoth } from "../support/world.js";

const WATCHING = { settings: "suites: [CI, lint, ci/other]" };
const ON_GREEN = { settings: "suites: [CI]\npolicies: { red-clears: on-green }" };

const states = (...pulls) => pulls.map((pr) => pr.result(RED_MARKER)?.state);
const recorded = (world, type) => world.events().filter((event) => event.type === `marker.${type}`);
const raised = (world) => recorded(world, "raised").map(({ branch, suite }) => `${branch} ${suite}`);
const statusWrite = (sha) => (call) => call.method === "POST" && call.path.endsWith(`/statuses/${sha}`);

async function ran(world, conclusion, spec = {}) {
  const run = world.repo.runWorkflow({ conclusion, ...spec });
  await world.settle();
  return run;
}

/** A commit on main whose push Teamgate is not told of, as only what runs on it matters here. */
function advance({ repo, github }) {
  const sha = repo.commit("main");
  github.outbox.take("push");
  return sha;
}

throughBoth("raising a marker", (start) => {
  it("takes a failure of each kind, once for each cause, and nothing else", async () => {
    const world = await start(WATCHING);
    const { repo } = world;
    repo.runWorkflow({ conclusion: "cancelled" });
    repo.runWorkflow({ conclusion: "skipped" });
    repo.runWorkflow({ conclusion: "startup_failure" });
    repo.runWorkflow({ conclusion: "failure", name: "Unwatched", runName: "CI" });
    repo.runWorkflow({ conclusion: "failure", event: "pull_request_target", jobs: ["lint"] });
    repo.runWorkflow({ conclusion: "failure", fromFork: true, sha: repo.tip("main") });
    repo.postStatus({ context: "ci/other", state: "error" });
    repo.commit("topic");
    repo.runWorkflow({ conclusion: "failure", branch: "topic" });
    await world.settle();
    expect(repo.tip("teamgate/ledger")).toBeUndefined();

    const run = await ran(world, "timed_out", { runName: "Testing main" });
    run.rerun("failure");
    repo.postStatus({ context: "CI/Other", state: "failure" });
    await world.settle();
    repo.postCheckRun({ name: "lint", conclusion: "failure" });
    await world.settle();
    await world.resync();
    expect(raised(world)).toEqual(["main CI", "main ci/other", "main lint"]);
    expect(recorded(world, "repeated")).toMatchObject([{ marker: "R1", source: `run:${run.id}:2:main` }]);
    expect(repo.issues.map(({ title }) => title.slice(0, 2))).toEqual(["R1", "R2", "R3"]);
    expect(repo.issues[0].body).toContain("Reported 2 times");
  });

  it("takes a late failure unless a later commit passed, and names the suspects since the last pass", async () => {
    const world = await start(WATCHING);
    const { repo } = world;
    const [cleared, guilty, later] = [await world.open(), await world.open(), await world.open()];
    const moot = repo.tip("main");
    await ran(world, "success", { sha: cleared.merge().sha });
    await ran(world, "failure", { sha: moot });
    expect(raised(world)).toEqual([]);

    const broken = guilty.merge().sha;
    later.merge();
    repo.postStatus({ sha: guilty.head, context: "ci/other", state: "failure" });
    const run = await ran(world, "failure", { sha: broken });
    expect(raised(world)).toEqual(["main CI"]);
    const [issue] = repo.issues;
    for (const text of [
      broken,
      run.url,
      `pass: #${guilty.number} by \`claude\`\n`,
      "/teamgate claim R1",
      "/teamgate fix R1",
    ])
      expect(issue.body).toContain(text);

    issue.close();
    const next = await world.open();
    expect(states(next)).toEqual(["failure"]);
  });

  it("says when no suite is watched, and watches required checks by default", async () => {
    const world = await start();
    const pr = await world.open();
    expect(pr.result(RED_MARKER)).toMatchObject({ state: "success", title: expect.stringContaining("no suite") });
    world.repo.require("main", ["test"]);
    await ran(world, "failure", { jobs: ["test"] });
    expect(pr.result(RED_MARKER).title).toMatch(/^R1: main is red: test failed/);
  });

  it("stops only a branch's own pull requests on teamgate/suite, though the branch has moved on", async () => {
    const world = await start();
    const own = await world.open({ head: "topic" });
    const into = await world.open({ base: "topic" });
    const namesake = await world.open({ head: "topic", fork: "outsider" });
    const tested = world.repo.commit("topic", { message: signedCommit("More") });
    own.push({ message: signedCommit("Yet more") });
    world.repo.postStatus({ sha: tested, context: "teamgate/suite", state: "failure", by: "agents" });
    await world.settle();
    expect(states(own, into, namesake)).toEqual(["failure", "success", "success"]);
    expect(own.result(RED_MARKER).title).toContain("/teamgate clear R1");
    expect(world.repo.issues).toEqual([]);
  });

  it("opens one issue when GitHub's answer to opening it is lost", async () => {
    const world = await start(WATCHING);
    const pr = await world.open();
    world.github.faults.fail(/^POST \S+\/issues$/, { status: 502, after: true });
    await ran(world, "failure");
    expect(states(pr)).toEqual(["failure"]);
    await world.resync();
    expect(world.repo.issues).toHaveLength(1);
    expect(pr.result(RED_MARKER).url).toBe(world.repo.issues[0].url);
  });
});

throughBoth("a failure that the ledger will not take", (start) => {
  it("stops merges as undecided, and becomes a marker once the ledger does", async () => {
    const world = await start(WATCHING);
    world.repo.commit("other");
    const [pr, elsewhere] = [await world.open(), await world.open({ base: "other" })];
    const conditions = { ref_name: { include: ["refs/heads/teamgate/*"] } };
    world.repo.addRuleset({ name: "No new branches", conditions, rules: [{ type: "creation" }] });
    await ran(world, "failure");
    expect(states(pr, elsewhere)).toEqual(["error", "success"]);
    expect(pr.result(RED_MARKER).title).toMatch(/main is red, but the ledger cannot be written: run teamgate doctor/);

    const later = await world.open();
    expect([...states(pr, later), later.merge().merged]).toEqual(["error", "error", false]);

    world.repo.rulesets.pop();
    await world.resync();
    expect([...raised(world), ...states(pr, later)]).toEqual(["main CI", "failure", "failure"]);
  });

  it("names a branch that is in the ledger's way, and lets go once the suite passes", async () => {
    const world = await start(WATCHING);
    const pr = await world.open();
    world.repo.commit("teamgate");
    await ran(world, "failure");
    expect(pr.result(RED_MARKER).title).toContain("rename or delete the branch teamgate");
    await ran(world, "success", { sha: advance(world) });
    await world.resync();
    expect(states(pr)).toEqual(["success"]);
  });
});

throughBoth("blocking", (start, host) => {
  it("reaches queued, auto-merging, stacked and draft pull requests in that order, and no other", async () => {
    const world = await start(WATCHING);
    const { repo, github } = world;
    repo.commit("release");
    const [queued, auto] = [await world.open(), await world.open({ autoMerge: true })];
    const stacked = await world.open({ base: auto.branch, stackBase: "main" });
    const [draft, elsewhere] = [await world.open({ draft: true }), await world.open({ base: "release" })];
    const group = queued.enqueue();
    await world.settle();
    expect(states(group)).toEqual(["success"]);

    github.calls.reset();
    await ran(world, "failure");
    const written = github.calls.matching(/^POST .*\/statuses\//).map(({ path }) => path.slice(-40));
    expect([...new Set(written)]).toEqual([group.sha, queued.head, auto.head, stacked.head, draft.head]);
    expect(group.land().merged).toBe(false);
    expect(states(stacked, elsewhere)).toEqual(["failure", "success"]);

    await world.say(elsewhere, "lead", "/teamgate clear R1 a runner fault");
    expect(states(group, queued, auto, stacked, draft)).toEqual(Array(5).fill("success"));
    expect(recorded(world, "cleared")).toMatchObject([{ actor: { seats: ["lead"] }, reason: "a runner fault" }]);
    expect(repo.issues[0]).toMatchObject({ state: "closed", body: expect.stringContaining("a runner fault") });

    await world.resync();
    expect(raised(world), "the failure that was cleared raises nothing again").toHaveLength(1);
  });

  it("goes on past a failing write and past a commit that takes no more statuses", async () => {
    const world = await start({ ...WATCHING, github: { contract: false } });
    const [last, full, failing] = [await world.open({ draft: true }), await world.open(), await world.open()];
    const by = host === "App" ? `${world.github.app.slug}[bot]` : "github-actions[bot]";
    world.github.outbox.enabled = false;
    for (let count = 1; count < 999; count += 1)
      world.repo.postStatus({ sha: full.head, context: RED_MARKER, state: "success", by });
    world.github.outbox.enabled = true;

    world.github.faults.fail(statusWrite(failing.head), { times: 2, status: 422 });
    await ran(world, "failure");
    expect(states(last, full, failing)).toEqual(["failure", "error", "success"]);
    expect(full.result(RED_MARKER).title).toContain("Push a new commit");
    await secondWorker(world, host).run({ kind: "branch", branch: "main" });
    expect(states(failing)).toEqual(["failure"]);

    await world.say(last, "maintainer", "/teamgate clear R1 mended");
    expect(states(last, full, failing)).toEqual(["success", "error", "success"]);
  });

  it("never leaves the older verdict showing when a raise and a clear race", async () => {
    const world = await start(WATCHING);
    const pulls = [await world.open(), await world.open()];
    const side = world.repo.openIssue({ title: "Elsewhere" });
    const overtake = async (first, second) => {
      const held = world.github.faults.hold(statusWrite(pulls[0].head));
      const slow = world.say(side, "maintainer", first);
      await held.reached;
      side.comment("maintainer", second);
      world.github.outbox.take();
      await secondWorker(world, host).run({ kind: "issue", number: side.number });
      held.release();
      await slow;
    };
    await overtake("/teamgate red main first", "/teamgate clear R1 never mind");
    expect(states(...pulls)).toEqual(["success", "success"]);
    await world.say(side, "maintainer", "/teamgate red main second");
    await overtake("/teamgate clear R2 mended", "/teamgate red main third");
    expect(pulls.map((pr) => pr.result(RED_MARKER).title.slice(0, 3))).toEqual(["R3:", "R3:"]);
  });

  it("lets a fix in while the branch's update is stuck, and does not leave it written over", async () => {
    const world = await start(WATCHING);
    const [fix, bystander] = [await world.open({ autoMerge: true }), await world.open()];
    const held = world.github.faults.hold(statusWrite(fix.head));
    const update = ran(world, "failure");
    await held.reached;
    const command = fix.comment("maintainer", `/teamgate fix R1 ${fix.head}`);
    // The App does it beside the update. Under the Action, the comment starts a run of its own.
    if (host === "App") await world.github.deliver(`${world.runner.url}/api/github/webhooks`);
    else await secondWorker(world, host).run({ kind: "pull", number: fix.number });
    await expect.poll(() => command.reactions, { timeout: 30_000 }).toEqual(["+1"]);
    expect(fix.result(RED_MARKER).title).toBe("Admitted as the fix for R1");
    world.github.outbox.take();

    held.release();
    await update;
    expect(states(fix, bystander)).toEqual(["success", "failure"]);
  });

  it("only reports while red-stops-merges is off", async () => {
    const world = await start({ settings: "suites: [CI]\npolicies: { red-stops-merges: false }" });
    const pr = await world.open();
    await ran(world, "failure");
    expect(pr.result(RED_MARKER)).toMatchObject({ state: "success", title: expect.stringContaining("R1 open") });
  });
});

throughBoth("the ways out", (start, host) => {
  it("admits two repairs past each other and into the queue, for that change only", async () => {
    const world = await start(WATCHING);
    const [first, second, docs] = [await world.open(), await world.open(), await world.open({ files: { "a.md": "" } })];
    await ran(world, "failure");
    await world.say(docs, "codex", "/teamgate red main the deploy hangs");
    const [issue] = world.repo.issues;

    await world.say(issue, "claude", "/teamgate claim R1");
    await world.say(issue, "codex", `/teamgate claim R1\n/teamgate fix R1 ${second.head}\n/teamgate clear R1 no`);
    expect(issue.body).toContain("Claimed by `claude`");
    expect(replies(issue)[0]).toMatch(/has already claimed R1.*Only an owner or the lead can admit a fix.*can clear/s);
    await world.say(issue, "maintainer", `/teamgate fix R1 ${first.head}\n/teamgate fix R2 ${second.head}`);
    expect(states(first, second, docs)).toEqual(["success", "success", "failure"]);

    advance(world);
    first.rebase();
    const groups = [first.enqueue(), second.enqueue(), docs.enqueue()];
    await world.settle();
    expect(states(first, ...groups)).toEqual(["success", "success", "success", "failure"]);
    expect(groups[0].land().merged).toBe(true);
    docs.dequeue();
    second.dequeue();

    second.push({ message: signedCommit("Something else") });
    await world.settle();
    expect(states(second)).toEqual(["failure"]);
    await world.say(second, "lead", `/teamgate fix R1 ${second.head}`);
    await world.say(
      second,
      "maintainer",
      `/teamgate red main a third cause\n/teamgate waive red-marker ${second.head} x`,
    );
    expect(second.result(RED_MARKER).title).toMatch(/^R3: /);
    expect(replies(second)).toEqual([expect.stringContaining("only while it is undecided")]);
  });

  it("lifts on green only a suite's marker, from its latest failure on", async () => {
    const world = await start(ON_GREEN);
    const pr = await world.open();
    const flaky = await ran(world, "failure");
    flaky.rerun("success");
    await world.settle();
    expect(states(pr)).toEqual(["success"]);

    const [older, between, newer] = [advance(world), advance(world), advance(world)];
    await ran(world, "failure", { sha: newer });
    await ran(world, "failure", { sha: older });
    await ran(world, "success", { sha: between });
    await world.say(pr, "codex", "/teamgate red main CI failed");
    expect(pr.result(RED_MARKER).title).toMatch(/^R2, R3: /);
    await ran(world, "success", { sha: advance(world) });
    expect(pr.result(RED_MARKER).title).toMatch(/^R3: /);
    expect(recorded(world, "cleared").map(({ how }) => how)).toEqual(["flake", "green"]);
  });

  it("keeps a marker through a pass when clearing is manual", async () => {
    const world = await start(WATCHING);
    (await ran(world, "failure")).rerun("success");
    await world.settle();
    expect(recorded(world, "cleared")).toEqual([]);
  });

  it("does not lift on a pass that a failure replaced while it was being read", async () => {
    const world = await start(ON_GREEN);
    const held = world.github.faults.hold("/actions/runs", { after: true });
    const run = world.repo.runWorkflow({ conclusion: "success" });
    const slow = world.settle();
    await held.reached;
    run.rerun("failure");
    world.github.outbox.take();
    await secondWorker(world, host).run({ kind: "suites", sha: run.sha });
    held.release();
    await slow;
    expect([raised(world), recorded(world, "cleared")]).toEqual([["main CI"], []]);
  });
});
