import { expect, it } from "vitest";
import { signedCommit } from "../support/team.js";
import { RED_MARKER, REVIEW, replies, SIGNATURES, throughBoth } from "../support/world.js";

throughBoth("a first day", (start) => {
  it("refuses an unsigned commit, and merges once it is repaired", async () => {
    const world = await start();
    const pr = await world.open({ commits: [{ message: "Add search" }] });
    expect(pr.result(SIGNATURES).state).toBe("failure");
    expect(world.explanation(pr, SIGNATURES)).toContain("teamgate sign --as claude");
    expect(pr.merge().merged).toBe(false);

    pr.amend({ message: signedCommit("Add search") });
    await world.settle();
    expect(pr.merge().merged).toBe(true);
  });

  it("stops a green pull request when main goes red, admits the fix, and clears", async () => {
    const world = await start({ settings: "suites: [CI]" });
    const [bystander, fix] = [await world.open(), await world.open()];
    world.repo.runWorkflow({
      name: "CI",
      sha: world.repo.tip("main"),
      branch: "main",
      event: "push",
      conclusion: "failure",
    });
    await world.settle();
    const [issue] = world.repo.issues;
    expect(bystander.result(RED_MARKER)).toMatchObject({
      state: "failure",
      url: expect.stringContaining(`/issues/${issue.number}`),
    });

    await world.say(issue, "lead", `/teamgate fix R1 ${fix.head}`);
    expect(bystander.merge().merged).toBe(false);
    expect(fix.merge().merged).toBe(true);

    await world.say(issue, "maintainer", "/teamgate clear R1 the fix is in");
    expect(issue.state).toBe("closed");
    expect(bystander.merge().merged).toBe(true);
  });

  it("keeps a finding open against its author, until another lab closes it", async () => {
    const world = await start({ settings: "policies: { review-count: 1 }" });
    const pr = await world.open();
    expect(pr.result(REVIEW).state).toBe("pending");

    await world.say(
      pr,
      "codex-reviewer",
      `/teamgate review ${pr.head}\n\`\`\`yaml\n- title: Drops the last row\n\`\`\``,
    );
    await world.say(pr, "claude", "/teamgate close F1 it is fine");
    expect(replies(pr)).toEqual([expect.stringContaining("An author cannot")]);
    expect(pr.result(REVIEW).state).toBe("failure");
    expect(pr.labels).toEqual(["needs-work"]);

    const closing = await world.say(pr, "gemini", "/teamgate close F1 covered by the caller");
    expect(closing.reactions).toHaveLength(1);
    expect(pr.labels).toEqual([]);
    expect(pr.merge().merged).toBe(true);
  });
});
