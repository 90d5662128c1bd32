import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";
import { signedCommit } from "../support/team.js";
import { openWorld, REVIEW } from "../support/world.js";

/** A pull request under the App, and a clone with its branch checked out. */
async function checkedOut(options = { settings: "policies: { review-count: 1 }" }) {
  const world = await openWorld("App", options);
  const pr = await world.open();
  const dir = tempDir();
  world.repo.link(join(dir, "origin"));
  repoAt(dir).git("clone", "-q", "-b", pr.branch, "origin", "clone");
  const clone = repoAt(join(dir, "clone"));
  const env = {
    GITHUB_API_URL: world.github.url,
    GITHUB_REPOSITORY: world.repo.fullName,
    GH_TOKEN: world.github.userToken("agents"),
  };
  const run = async (args, more = {}) => {
    const result = await teamgate(args, { cwd: clone.dir, ...more, env: { ...env, ...more.env } });
    await world.settle();
    return result;
  };
  return { world, pr, clone, run };
}

describe("teamgate review", () => {
  it("reviews the commit that is checked out, whatever was pushed since", async () => {
    const { world, pr, clone, run } = await checkedOut();
    const review = (...args) => run(["review", "--pr", String(pr.number), "--as", "gemini", ...args]);
    const seen = pr.head;
    pr.push({ message: signedCommit("Slip one in") });

    clone.write({ "found.yml": "- title: Drops the last row\n- { title: Rename it, severity: advisory }\n" });
    const late = await review("--findings", "found.yml", "--json");
    expectExit(late, "review.not-counted");
    expect(late.json).toMatchObject({ outcome: "not-counted", commit: seen, blocking: 1, advisory: 1 });
    expect(pr.result(REVIEW).title).toMatch(/1 blocking finding open.*Waiting for 1 review/);
    await world.say(pr, "gemini", "/teamgate close F1 the push mends it");

    clone.write({ "found.yml": "- title: Fine\n- { title: Bad, direction: fails-close }\n" });
    const refused = await review("--findings", "found.yml", "--commit", pr.head.slice(0, 10));
    expectExit(refused, "review.refused");
    expect(refused.stdout).toMatch(/found\.yml.*2.*direction/);
    expect(pr.result(REVIEW).title).toContain("to resend a refused review");

    expectExit(await review("--commit", pr.head), "review.posted");
    expect(pr.merge().merged).toBe(true);
  });

  it("posts nothing when it cannot tell what was reviewed, or by whom", async () => {
    const { world, pr, clone, run } = await checkedOut();
    const review = (args, more) => run(["review", "--pr", `${pr.number}`, "--as", "gemini", "--json", ...args], more);
    const outsider = { env: { GH_TOKEN: world.github.userToken("outsider") } };
    expectExit(await review(["--as", "gemeni"]), "review.seat");
    expectExit(await review([], outsider), "review.github");
    clone.git("checkout", "-q", "main");
    const cases = [
      ["commit", []],
      ["commit", [], { cwd: gitRepo().dir }],
      ["commit", ["--commit", pr.branch]],
      ["no-pull", ["--pr", "99"]],
      ["invocation", ["--pr", "first"]],
      ["token", [], { env: { GH_TOKEN: "" } }],
      ["github", ["--repo", "acme/absent"]],
    ];
    for (const [id, args, more] of cases) expectExit(await review(args, more), `review.${id}`);
    world.repo.commit("main", { files: { ".github/teamgate.yml": "polices: {}" } });
    expectExit(await review([]), "review.file-invalid");
    world.repo.commit("main", { files: { ".github/teamgate.yml": null, ".github/team.yaml": null } });
    expectExit(await review([]), "review.file");
    expect(pr.comments).toEqual([]);
  });
});
