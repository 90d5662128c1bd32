import { expect, it } from "vitest";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { REVIEW, throughBoth } from "../support/world.js";

const ONE_REVIEW = "policies: { review-count: 1 }";
const PEOPLE = { collaborators: { maintainer: "admin", agents: "write", colleague: "write", ops: "write" } };
const stateOf = (pr) => pr.result(REVIEW).state;
const titleOf = (pr) => pr.result(REVIEW).title;
const review = (world, pr, who, tail = "") => world.say(pr, who, `/teamgate review ${pr.head}${tail}`);

/** Does something to the repository, and gives the review gate's state afterwards. */
async function after(world, pr, act) {
  act();
  await world.settle();
  return stateOf(pr);
}
const pushing = (pr, files, seat) => () => pr.push({ message: signedCommit("Go on", seat), files });

throughBoth("review policies", (start) => {
  it("count distinct reviewers who are not authors, by the lab of each commit", async () => {
    const world = await start({ settings: "policies: { review-count: 2 }" });
    const pr = await world.open();
    expect(titleOf(pr)).toContain("2 reviews from codex or codex-reviewer or gemini or a person");
    for (const seat of ["claude", "lead", "gemini", "gemini"])
      pr.comment("agents", signedText(`/teamgate review ${pr.head}`, seat));
    await world.say(pr, "codex", "/teamgate finding advisory A finding alone is no review");
    expect(titleOf(pr)).toContain("1 review from codex or codex-reviewer or a person");
    await review(world, pr, "codex-reviewer");
    expect(stateOf(pr)).toBe("success");

    expect(await after(world, pr, pushing(pr, undefined, "codex"))).toBe("pending");
    await review(world, pr, "gemini");
    await review(world, pr, "codex-reviewer");
    expect(titleOf(pr)).toContain("1 review from lead or a person");
    await review(world, pr, "lead");
    expect(stateOf(pr)).toBe("success");
  });

  it("say so when there is no other lab, and take any lab when told to", async () => {
    const world = await start({ team: TEAM_FILE.replace(/openai|google/g, "anthropic"), settings: ONE_REVIEW });
    const pr = await world.open();
    await review(world, pr, "gemini");
    expect(titleOf(pr)).toContain("No other lab has the seats; an owner can waive");
    expect(world.explanation(pr, REVIEW)).toContain(`/teamgate waive review ${pr.head}`);

    world.repo.commit("main", { files: { ".github/teamgate.yml": "policies: { review-count: 1, review-lab: any }" } });
    await world.resync();
    expect(stateOf(pr)).toBe("success");
  });

  it("count a person's approval while it stands for this change", async () => {
    const world = await start({ settings: `shared: [ops]\n${ONE_REVIEW}`, repo: PEOPLE });
    const pr = await world.open();
    const noOnes = () => [
      pr.approve("outsider"),
      pr.approve("ops"),
      pr.approve("colleague", signedText("OK", "gemini")),
    ];
    expect(await after(world, pr, noOnes)).toBe("pending");
    const approval = pr.approve("colleague");
    expect(await after(world, pr, () => pr.review("colleague", "COMMENTED", "One more thought"))).toBe("success");
    expect(await after(world, pr, () => [world.repo.commit("main"), pr.rebase()])).toBe("success");
    expect(await after(world, pr, () => approval.dismiss())).toBe("pending");
    expect(await after(world, pr, () => [pr.approve("colleague"), pr.push({ by: "agents" })])).toBe("pending");
    expect(await after(world, pr, () => [pr.push({ author: "colleague" }), pr.approve("colleague")])).toBe("pending");
  });

  it("void reviews and approvals when another base makes it another change", async () => {
    const world = await start({ settings: ONE_REVIEW, repo: PEOPLE });
    const lower = await world.open();
    const pr = await world.open({ base: lower.branch });
    pr.approve("colleague");
    await review(world, pr, "gemini");
    expect(stateOf(pr)).toBe("success");
    expect(await after(world, pr, () => pr.edit({ base: "main" }))).toBe("pending");
    expect(await after(world, pr, () => pr.approve("colleague"))).toBe("success");
  });

  it("see a change of mode, of a binary file, and of one file among more than 300", async () => {
    const world = await start({ settings: ONE_REVIEW });
    const pr = await world.open({ files: { "run.sh": "true\n", "logo.png": Buffer.from([0, 1]) } });
    const many = Object.fromEntries(Array.from({ length: 310 }, (_, n) => [`gen/${1000 + n}.txt`, "x\n"]));
    const changes = [
      { "run.sh": { executable: "true\n" } },
      { "logo.png": Buffer.from([0, 2]) },
      many,
      { "z.txt": "z" },
    ];
    for (const files of changes) {
      await review(world, pr, "gemini");
      expect(await after(world, pr, () => [world.repo.commit("main"), pr.rebase()])).toBe("success");
      expect(await after(world, pr, pushing(pr, files)), Object.keys(files)[0]).toBe("pending");
    }
  });

  it("let paths after the line land unreviewed, and list them as owed", async () => {
    const world = await start({
      settings: "policies: { review-count: 1, review-line: { after: [docs/**, .github/**] } }",
    });
    const pr = await world.open({ files: { "docs/a.md": "A\n" } });
    expect(stateOf(pr)).toBe("success");
    expect(world.explanation(pr, REVIEW)).toMatch(/To be reviewed after merging\s+- `docs\/a.md`/);

    expect(await after(world, pr, pushing(pr, { "README.md": null, "docs/b.md": "# Web\n" }))).toBe("pending");
    await review(world, pr, "gemini");
    expect(titleOf(pr)).not.toContain("owed");
    expect(await after(world, pr, pushing(pr, { "docs/a.md": "B\n" }))).toBe("success");
    expect(titleOf(pr)).toContain("1 path owed");

    await world.say(pr, "gemini", "/teamgate finding The page is wrong\n/teamgate close F1 it is right");
    expect(await after(world, pr, pushing(pr, { "docs/a.md": "C\n" }))).toBe("failure");

    const workflow = await world.open({ files: { ".github/workflows/ci.yml": "on: push\n" } });
    await review(world, workflow, "gemini");
    expect(titleOf(workflow)).toBe(
      `Waiting for an owner to comment /teamgate review ${workflow.head} for .github/workflows/ci.yml`,
    );
    expect(await after(world, workflow, () => workflow.approve("maintainer"))).toBe("success");
  });

  it("keep the rules for an owner, validate them, and do not let them vanish", async () => {
    const world = await start();
    expect(stateOf(await world.open({ files: { ".github/workflows/ci.yml": "on: push\n" } }))).toBe("success");
    const shadow = await world.open({ files: { ".agents/team.yaml": TEAM_FILE } });
    await review(world, shadow, "gemini");
    expect(titleOf(shadow)).toContain(`an owner to comment /teamgate review ${shadow.head} for .agents/team.yaml`);

    const commit = (files) => ({ author: { login: "maintainer", email: "maintainer@example.com" }, files });
    const commits = [commit({ ".github/teamgate.yml": "policies: { review-cuont: 1 }" })];
    const pr = await world.open({ by: "maintainer", body: "Mine.", commits });
    await review(world, pr, "maintainer");
    expect([stateOf(pr), titleOf(pr)]).toEqual(["failure", expect.stringContaining("review-cuont")]);
    expect(await after(world, pr, () => pr.push(commit({ ".github/teamgate.yml": ONE_REVIEW })))).toBe("pending");
    await review(world, pr, "maintainer");
    expect(stateOf(pr)).toBe("success");

    pr.push(commit({ ".github/teamgate.yml": null, ".github/team.yaml": null }));
    await review(world, pr, "maintainer");
    expect(stateOf(pr)).toBe("failure");
    expect(world.explanation(pr, REVIEW)).toContain("first stop requiring");
  });

  it("ask for a real run and for named checks, on this very head", async () => {
    const world = await start({ settings: "policies: { real-run: [launcher], done: { change: [CI] } }" });
    const pr = await world.open();
    const ci = (conclusion) => () =>
      world.repo.runWorkflow({ name: "CI", sha: pr.head, branch: pr.branch, event: "pull_request", conclusion });
    const realRun = (state) => () => world.repo.postStatus({ sha: pr.head, context: "teamgate/real-run", state });
    expect(await after(world, pr, ci("skipped"))).toBe("pending");
    expect(await after(world, pr, ci("failure"))).toBe("failure");
    expect(await after(world, pr, ci("success"))).toBe("success");

    await after(world, pr, pushing(pr, { "launcher/a.ts": "" }));
    expect(titleOf(pr)).toContain("teamgate/real-run, CI to pass");
    expect(await after(world, pr, ci("success"))).toBe("pending");
    expect(await after(world, pr, realRun("failure"))).toBe("failure");
    expect(await after(world, pr, realRun("success"))).toBe("success");
  });
});
