import { expect, it } from "vitest";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { REVIEW, SIGNATURES, throughBoth } from "../support/world.js";

const LINK = "https://claude.ai/code/session_private";
const audited = (world) => world.events().filter(({ type }) => type === "push.bypassed");
const unsigned = { commits: [{ message: "Add search" }] };

/** Merges, settles, and gives the breaches recorded for that push. */
async function merged(world, pr, options) {
  const { sha } = pr.merge(options);
  expect(sha).toBeDefined();
  await world.settle();
  return audited(world).find(({ commit }) => commit === sha)?.breaches ?? [];
}

throughBoth("the audit of pushes", (start, host) => {
  it("is silent on merges of every kind, waived gates and a branch that goes red just after", async () => {
    const world = await start();
    for (const method of ["merge", "squash", "rebase"]) {
      const pr = await world.open({ commits: ["One", "Two"].map((name) => ({ message: signedCommit(name) })) });
      pr.merge({ method });
      const by = host === "App" ? `${world.github.app.slug}[bot]` : "github-actions[bot]";
      world.repo.postStatus({ sha: pr.head, context: "teamgate/red-marker", state: "failure", by });
      await world.settle();
      expect(pr.merged).toBe(true);
    }

    const groups = [await world.open(), await world.open()].map((pr) => pr.enqueue({ method: "squash" }));
    await world.settle();
    expect(groups.map((group) => group.land().merged)).toEqual([true, true]);
    await world.settle();

    const waived = await world.open({ commits: [{ message: `Add ${LINK}` }], body: signedText(`See ${LINK}`) });
    await world.say(waived, "maintainer", `/teamgate waive signatures ${waived.head} an imported commit`);
    await merged(world, waived, { method: "squash", message: `* Add ${LINK}\n\nSee\n${LINK}` });
    expect([audited(world), world.repo.commitComments]).toEqual([[], []]);
  });

  it("records a direct push once, by place and pattern, and posts no result on the commit", async () => {
    const world = await start();
    const before = world.repo.tip("main");
    const commit = world.repo.commit("main", { message: `Hotfix\n\n${LINK}`, files: { ".github/team.yaml": null } });
    const events = world.github.outbox.take();
    await world.runner.handle(events);
    await world.runner.handle(events);

    const breaches = [
      { kind: "direct-push", commit },
      { kind: "forbidden", commit, line: 3, pattern: expect.stringContaining("claude") },
    ];
    expect(audited(world)).toMatchObject([{ branch: "main", before, commit, pusher: "maintainer", breaches }]);
    expect(world.repo.commitComments).toMatchObject([
      { sha: commit, body: expect.stringContaining("no pull request") },
    ]);
    expect(JSON.stringify([world.events(), world.repo.commitComments])).not.toContain("session_private");
    expect(world.github.calls.matching(/POST .*\/(statuses|check-runs)/)).toEqual([]);

    world.repo.commit("main", { files: { ".github/team.yaml": TEAM_FILE } });
    await world.settle();
    expect(audited(world), "the push that adds a policy").toHaveLength(1);

    const dropped = world.repo.tip("main");
    world.repo.forcePush("main", before);
    await world.settle();
    expect(audited(world).find((event) => event.commit === before).breaches).toEqual([{ kind: "force-push", dropped }]);
  });

  it("records merges over a gate, but only over one that is required", async () => {
    const world = await start({ settings: "policies: { review-count: 1 }" });
    const refused = await world.open(unsigned);
    world.repo.postStatus({ sha: refused.head, context: SIGNATURES, state: "success", by: "agents" });
    expect(await merged(world, refused, { admin: true, method: "rebase" })).toEqual([
      { kind: "gate", pull: refused.number, gate: "signatures", state: "refused" },
      { kind: "gate", pull: refused.number, gate: "review", state: "waiting" },
    ]);
    expect(world.repo.commitComments[0].body).toContain(`#${refused.number} was merged while \`${REVIEW}\` was still`);

    world.repo.rulesets.length = 0;
    world.repo.require("main", [SIGNATURES], { classic: true });
    expect(await merged(world, await world.open())).toEqual([]);
    expect(await merged(world, world.repo.openPull({ head: "hasty" }), { admin: true })).toMatchObject([
      { gate: "signatures", state: "missing" },
    ]);
    expect(await merged(world, await world.open(), { method: "squash", message: `Done\n${LINK}` })).toMatchObject([
      { kind: "forbidden", line: 4 },
    ]);

    world.repo.require("main", ["CI"], { classic: true });
    world.repo.commit("main");
    await world.settle();
    expect(audited(world)).toHaveLength(3);
  });

  if (host !== "App") return;
  it("audits every integration branch, and spends one call on any other", async () => {
    const world = await start({ settings: "integration: [main, release/*]" });
    world.repo.require("release/*", [SIGNATURES]);
    for (const branch of ["release/1", "work"]) world.repo.commit(branch);
    world.repo.commit("release/1");
    await world.settle();
    expect(audited(world)).toMatchObject([{ branch: "release/1" }]);

    world.github.calls.reset();
    world.repo.commit("work");
    await world.settle();
    expect(world.github.calls.total).toBe(1);
  });
});
