import { expect, it } from "vitest";
import { signedText } from "../support/team.js";
import { REVIEW, throughBoth } from "../support/world.js";

const stateOf = (pr) => pr.result(REVIEW).state;

throughBoth("a refused review from someone who could not have reviewed", (start) => {
  it("does not hold up the bot whose seat it named, before or after that bot reviews", async () => {
    const world = await start({ settings: 'logins: { gemini: "gem[bot]" }\npolicies: { review-count: 1 }' });
    const pr = await world.open();
    const review = signedText(`/teamgate review ${pr.head}`, "gemini");
    await world.say(pr, "agents", review);
    expect(stateOf(pr)).toBe("pending");
    pr.comment("gem[bot]", review);
    await world.say(pr, "agents", review);
    expect(stateOf(pr)).toBe("success");
  });

  it("waits only until an owner has reviewed or approved", async () => {
    const world = await start();
    const pr = await world.open();
    const review = `/teamgate review ${pr.head}`;
    pr.comment("agents", review);
    await world.say(pr, "claude", review);
    expect(stateOf(pr)).toBe("pending");
    await world.say(pr, "maintainer", review);
    expect(stateOf(pr)).toBe("success");

    pr.comment("agents", review);
    await world.say(pr, "claude", `${review}\n\`\`\`yaml\n- titel: By the author\n\`\`\``);
    expect(stateOf(pr)).toBe("pending");
    pr.approve("maintainer");
    await world.settle();
    expect(stateOf(pr)).toBe("success");
  });
});

throughBoth("a blocked review", (start) => {
  it("shows a finding's body, and tells an owner whose agent opened it how to waive", async () => {
    const world = await start();
    const pr = await world.open({ by: "maintainer" });
    const found = JSON.stringify([{ title: "Drops a row", body: "Try 101 rows.\n```\n@everyone" }]);
    await world.say(pr, "gemini", `/teamgate review ${pr.head}\n\`\`\`json\n${found}\n\`\`\``);
    const shown = world.explanation(pr, REVIEW);
    for (const text of [shown, pr.comments.at(-1).body])
      expect(text).toContain("````text\nTry 101 rows.\n```\n@everyone\n````");

    expect(shown).toContain("a last line of `Owner:` and their login");
    expect(shown).not.toMatch(/Owner: *@?maintainer/);
    await world.say(pr, "maintainer", `/teamgate waive review ${pr.head} we ship today\n\nOwner: maintainer`);
    expect(stateOf(pr)).toBe("success");
  });
});
