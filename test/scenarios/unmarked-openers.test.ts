import { expect, it } from "vitest";
import { REVIEW, SIGNATURES, throughBoth } from "../support/world.js";

const SETTINGS = ".github/teamgate.yml";
const BY_OWNER = { by: "maintainer", body: "", commits: [{ message: "Work" }] };

throughBoth("under attribution: any, the opener's account", (start) => {
  it.each([
    ["its own settings", "attribution: any\npolicies: { review-count: many }\n"],
    ["the shared settings", "extends: acme/.github\npolicies: { review-count: many }\n"],
  ])("is still shared while the policy is invalid, when %s set the mode", async (_, settings) => {
    const world = await start({ settings });
    world.github.createRepo("acme/.github", { files: { [SETTINGS]: "attribution: any\n" } });
    const pr = await world.open(BY_OWNER);
    await world.say(pr, "maintainer", `/teamgate waive review ${pr.head} it is fine`);
    expect(pr.result(REVIEW).state).not.toBe("success");
    await world.say(pr, "maintainer", `/teamgate waive review ${pr.head} it is fine\n\nOwner: maintainer`);
    expect(pr.result(REVIEW).state).toBe("success");
  });

  it("is told, beside the commands to paste, that a person must add the Owner line", async () => {
    const world = await start({ settings: "attribution: any\n" });
    const pr = await world.open({
      ...BY_OWNER,
      commits: [{ message: "Work", files: { [SETTINGS]: "suites: [CI]\n" } }],
    });
    expect(world.explanation(pr, REVIEW)).toMatch(/`maintainer`.*`Owner: <their login>`/);
  });
});

throughBoth("a co-author line", (start) => {
  it("is a mark however its name and address are written", async () => {
    const world = await start({ settings: "attribution: any\n" });
    const coauthors = [
      "claude-opus-4@20250514 <noreply@anthropic.com>",
      "@claude <noreply@anthropic.com>",
      "Claude noreply@anthropic.com.",
      "Claude (noreply@anthropic.com)",
      "Claude [noreply@anthropic.com](mailto:noreply@anthropic.com)",
      "Claude &lt;noreply@anthropic.com&gt;",
      "Claude\tnoreply@anthropic.com",
      "Someone <someone@example.com>, Claude <noreply@anthropic.com>",
      "Someone <not-noreply@anthropic.com>",
    ];
    const commits = coauthors.map((coauthor) => ({ message: `Work\n\nCo-authored-by: ${coauthor}` }));
    const pr = await world.open({ body: "", commits });
    expect(pr.result(SIGNATURES).title).toContain("Written by Claude (8), agents (1)");
  });
});
