import { expect, it } from "vitest";
import { REVIEW, replies, SIGNATURES, throughBoth } from "../support/world.js";

const SETTINGS = { settings: "attribution: any\npolicies: { review-count: 1 }\n" };
const BY_CODEX = "Search\n\nCo-authored-by: Codex <noreply@openai.com>\n";

throughBoth("under attribution: any, a pull request that GitHub merged into another's branch", (start) => {
  /** Merges a pull request into `develop` with a message that names nobody, and opens one from there to `main`. */
  async function promote(world, spec, method = "squash") {
    world.repo.commit("develop", { message: "Start developing" });
    const pr = await world.open({ base: "develop", body: "", commits: [{ message: "Search" }], ...spec });
    expect(pr.merge({ method, message: "" }).merged).toBe(true);
    return world.open({ head: "develop", body: "", commits: [] });
  }

  it.each([
    ["a commit's mark", { commits: [{ message: BY_CODEX }] }, "squash"],
    ["its branch", { head: "codex/search" }, "squash"],
    ["its branch", { head: "codex/search" }, "merge"],
  ])("keeps the agent that %s names an author (%#)", async (_, spec, method) => {
    const world = await start(SETTINGS);
    const release = await promote(world, spec, method);
    await world.say(release, "codex-reviewer", `/teamgate review ${release.head}`);
    expect(release.result(REVIEW).state).toBe("pending");
    await world.say(release, "gemini", `/teamgate review ${release.head}`);
    expect(release.result(REVIEW).state).toBe("success");
  });

  it("names that agent in the pass, and lets it close no finding", async () => {
    const world = await start(SETTINGS);
    const release = await promote(world, { commits: [{ message: BY_CODEX }] });
    expect(release.result(SIGNATURES).title).toContain("Codex (1)");
    await world.say(release, "gemini", "/teamgate finding drops the last page");
    await world.say(release, "codex", `/teamgate close F1 ${release.head} it is fine`);
    expect(replies(release).at(-1)).toContain("An author cannot");
  });
});
