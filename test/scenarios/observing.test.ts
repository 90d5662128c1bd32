import { expect, it } from "vitest";
import { signedCommit } from "../support/team.js";
import { RED_MARKER, REVIEW, replies, SIGNATURES, throughBoth } from "../support/world.js";

const [TEAM, SETTINGS] = [".github/team.yaml", ".github/teamgate.yml"];
const observing = (gates = "signatures, review, red-marker") => `suites: [CI]\npolicies:\n  observe: [${gates}]\n`;
const UNSIGNED = { commits: [{ message: "Add search" }] };
const passSaying = (title) => ({ state: "success", title: expect.stringMatching(title) });
const finding = (pr) =>
  `/teamgate review ${pr.head}\n\`\`\`yaml\n- { title: Drops a row, path: a.ts, line: 1 }\n\`\`\``;

async function setFile(world, path, text) {
  world.repo.commit("main", { message: signedCommit("Change the policy"), files: { [path]: text } });
  await world.settle();
}

async function failMain(world) {
  world.repo.runWorkflow({ conclusion: "failure" });
  await world.settle();
}

throughBoth("observed gates", (start, host) => {
  it("pass, with what they would have decided and why", async () => {
    const world = await start({ settings: `${observing()}  review-count: 1\n` });
    const pr = await world.open(UNSIGNED);
    expect(pr.result(SIGNATURES)).toMatchObject(passSaying(/^Observing: would refuse\. /));
    expect(pr.result(REVIEW)).toMatchObject(passSaying(/^Observing: would wait\. /));
    expect(pr.result(RED_MARKER)).toMatchObject(passSaying(/^Observing: would pass\. No red marker$/));
    expect(world.explanation(pr, SIGNATURES)).toMatch(/Nothing is blocked[\s\S]*signature/);
    if (host === "Action") {
      const run = world.runner.runs.findLast(({ report }) => report?.pull === pr.number);
      expect(run).toMatchObject({ code: 0, verdict: "passed" });
      expect(run.report.gates.map((gate) => gate.would_be)).toEqual(["refused", "waiting", "passed"]);
      expect(run.log).not.toContain("::error");
    }
    expect(pr.merge().merged).toBe(true);
  });

  it("are switched one by one, on a pull request and on its merge group", async () => {
    const world = await start({ settings: observing("signatures") });
    const pr = await world.open(UNSIGNED);
    const group = pr.enqueue();
    await world.settle();
    expect(world.repo.result(group.sha, SIGNATURES)).toMatchObject(passSaying(/^Observing: would refuse/));

    await failMain(world);
    expect(pr.result(RED_MARKER).state).toBe("failure");
    expect(world.repo.issues[0].body).toContain("Merges into it are stopped");
  });

  it("record findings and markers and answer commands in silence, and enforce them later", async () => {
    const world = await start({ settings: observing() });
    const pr = await world.open();
    const review = await world.say(pr, "codex-reviewer", finding(pr));
    await world.say(pr, "claude", "/teamgate close F1 it is fine");
    await failMain(world);
    await world.resync();
    expect(review.reactions).toHaveLength(1);
    expect(replies(pr)).toEqual([expect.stringContaining("An author cannot")]);
    expect([pr.comments.length, pr.labels, world.repo.issues]).toEqual([3, [], []]);
    expect(pr.result(REVIEW)).toMatchObject(passSaying(/^Observing: would refuse/));
    expect(pr.result(RED_MARKER)).toMatchObject(passSaying(/^Observing: would refuse\. R1: main is red: CI failed/));
    expect(world.explanation(pr, REVIEW)).toContain("Drops a row");
    if (host === "App") expect(pr.result(REVIEW).annotations).toMatchObject([{ annotation_level: "notice" }]);
    else expect(world.runner.runs.filter(({ code, log }) => code !== 0 || log.includes("::error"))).toEqual([]);

    await setFile(world, SETTINGS, "suites: [CI]\n");
    expect(pr.result(SIGNATURES)).toMatchObject(passSaying(/^(?!Observing)/));
    expect(pr.result(REVIEW).state).toBe("failure");
    expect(pr.labels).toEqual(["needs-work"]);
    const [issue] = world.repo.issues;
    expect(pr.result(RED_MARKER)).toMatchObject({ state: "failure", url: expect.stringContaining(`/${issue.number}`) });
  });

  it("keep the whole command in a marker's status", async () => {
    const world = await start({ settings: observing() });
    const pr = await world.open();
    await world.say(pr, "maintainer", "/teamgate red main the deploy fails at the database migration step");
    expect(pr.result(RED_MARKER).title).toMatch(/^Observing: .* \/teamgate clear R1 <reason>$/);
  });

  it("take back the blocks, labels and claims from the time when they were enforced", async () => {
    const world = await start({ settings: "suites: [CI]\n" });
    const pr = await world.open();
    await world.say(pr, "codex-reviewer", finding(pr));
    await failMain(world);
    await world.resync();
    await setFile(world, SETTINGS, observing());
    expect(pr.labels).toEqual([]);
    expect(world.repo.issues[0].body).toContain("Merges are not stopped, because the red-marker gate is only observed");
    expect(pr.merge().merged).toBe(true);
  });

  it("stay observed under an invalid team file or setting, while the others are undecided", async () => {
    const world = await start({ team: "seats: 3\n", settings: `${observing("signatures, red-marker")}  reviews: 1\n` });
    const pr = await world.open();
    expect(pr.result(SIGNATURES)).toMatchObject(passSaying(/^Observing: would be undecided\. the policy is invalid/));
    expect(pr.result(RED_MARKER).state).toBe("success");
    expect(pr.result(REVIEW).title).toMatch(/^Undecided/);
  });

  it("are only those that a shared file observes too, also while the policy is invalid", async () => {
    const world = await start({ settings: `extends: acme/.github\n${observing("signatures, review")}` });
    world.github.createRepo("acme/.github", { files: { [SETTINGS]: observing("review, red-marker") } });
    const observed = (pr) =>
      [SIGNATURES, REVIEW, RED_MARKER].filter((gate) => /^Observing/.test(pr.result(gate).title));
    expect(observed(await world.open())).toEqual([REVIEW]);
    await setFile(world, TEAM, "seats: 3\n");
    expect(observed(await world.open())).toEqual([REVIEW]);
  });

  it("are none under a shared file that observes none", async () => {
    const world = await start({ settings: `extends: acme/.github\n${observing()}` });
    world.github.createRepo("acme/.github", { files: { [SETTINGS]: "forbid: [agent-links]\n" } });
    expect((await world.open(UNSIGNED)).result(SIGNATURES).state).toBe("failure");
  });

  it("record a push that went round them, and do not comment on it", async () => {
    const world = await start({ settings: observing() });
    const sha = world.repo.commit("main");
    await world.settle();
    expect(world.events()).toMatchObject([{ type: "push.bypassed", commit: sha }]);
    expect(world.repo.commitComments).toEqual([]);
  });
});

throughBoth("a tracking issue", (start) => {
  it("says that merges are stopped only while a rule requires the gate", async () => {
    const world = await start({ settings: "suites: [CI]\nintegration: [main, release]\n" });
    world.repo.commit("release");
    world.repo.runWorkflow({ conclusion: "failure", branch: "release" });
    await world.settle();
    await world.resync();
    const [issue] = world.repo.issues;
    expect(issue.body).toContain("Merges are not stopped, because no rule requires teamgate/red-marker");

    world.repo.require("release", [RED_MARKER]);
    await world.resync();
    expect(issue.body).toContain("Merges into it are stopped");
  });
});
