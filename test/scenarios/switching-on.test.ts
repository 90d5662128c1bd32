import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo } from "../support/git-repo.js";
import { RED_MARKER, REVIEW, SIGNATURES, throughBoth } from "../support/world.js";

const SETTINGS = ".github/teamgate.yml";
const CI = { ".github/workflows/ci.yml": "name: CI\non: [push, pull_request]\n" };
const BY_CLAUDE = "Co-Authored-By: Claude Opus 5 <noreply@anthropic.com>";

/** The files that `init --observe` writes for a history of agents that do not sign. */
async function proposedFiles(host) {
  const clone = gitRepo(CI);
  clone.commit(`List a folder\n\n${BY_CLAUDE}`);
  clone.commit("Sort the listing\n\nCo-authored-by: Codex <noreply@openai.com>");
  const flags = host === "Action" ? ["--workflow", "--from", "acme/teamgate"] : [];
  const { json } = await teamgate(["init", "--observe", "--json", ...flags], { cwd: clone.dir });
  // The fake's history has other hashes than this clone's.
  const textOf = (path) => readFileSync(join(clone.dir, path), "utf8").replace(/^ +since: .*/m, "  humans: []");
  return Object.fromEntries(json.files.map(({ path }) => [path, textOf(path)]));
}

throughBoth("switching Teamgate on", (start, host) => {
  it("observes the open pull requests, then enforces, and merges an agent's unmodified commit", async () => {
    const world = await start({ team: null, files: CI });
    const { github, repo } = world;
    repo.rulesets.pop();
    const open = (message) => world.open({ body: "A change.", commits: [{ message }] });
    const merge = async (files) => {
      const pr = await world.open({ by: "maintainer", body: "", commits: [{ message: "Change the rules", files }] });
      expect(pr.merge().merged).toBe(true);
      await world.settle();
    };
    const env = { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.userToken("maintainer") };
    const pin = host === "App" ? ["--app", String(github.app.id)] : ["--action"];
    const protect = () => teamgate(["protect", ...pin, "--repo", "acme/web"], { env });
    const plain = await open(`Add search\n\n${BY_CLAUDE}`);
    const leaking = await open(`Add paging\n\nhttps://claude.ai/code/session_1\n\n${BY_CLAUDE}`);

    await merge(await proposedFiles(host));
    for (const gate of [SIGNATURES, REVIEW, RED_MARKER])
      expect(plain.result(gate)).toMatchObject({
        state: "success",
        title: expect.stringMatching(/^Observing: would pass/),
      });
    expect(leaking.result(SIGNATURES)).toMatchObject({
      state: "success",
      title: expect.stringMatching(/^Observing: would refuse/),
    });
    expect([...leaking.comments, ...leaking.labels, ...repo.issues]).toEqual([]);
    expect((await protect()).stderr).toContain("observe");

    await merge({ [SETTINGS]: repo.read("main", SETTINGS).replace(/^ +observe: .*\n/m, "") });
    expectExit(await protect(), "protect.protected");
    await world.settle();
    expect(leaking.merge()).toMatchObject({ merged: false, reason: expect.stringContaining(SIGNATURES) });
    expect(plain.merge().merged).toBe(true);
  });
});
