import { expect, it } from "vitest";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo } from "../support/git-repo.js";
import { TEAM_FILE } from "../support/team.js";

const check = (repo, ...args) => teamgate(["commits", "check", ...args], { cwd: repo.dir });

it("passes unsigned commits under attribution: any, and says who wrote them", async () => {
  const repo = gitRepo({ ".agents/team.yaml": TEAM_FILE, ".github/teamgate.yml": "attribution: any" });
  repo.commit("Start");
  repo.commit("By hand");
  repo.git("config", "committer.email", "cursoragent@cursor.com");
  repo.commit("Work\n\nCo-Authored-By: Claude <noreply@anthropic.com>\n\nMore prose.");

  const text = await check(repo, "HEAD~2..HEAD");
  expectExit(text, "commits.passed");
  expect(text.stdout).toContain("written by Cursor (1), Claude (1), agents@example.com (1)");
  const { json } = await check(repo, "HEAD~2..HEAD", "--json");
  expect(json.commits.map(({ authors }) => authors)).toEqual([["Cursor", "Claude"], ["agents@example.com"]]);
});

it("points a bot's commit to unsigned, and a newer model to the team file", async () => {
  const repo = gitRepo({ ".agents/team.yaml": TEAM_FILE });
  repo.commit("Release", {}, "--author=R <1+release-please[bot]@users.noreply.github.com>");
  expect((await check(repo, "HEAD")).stdout).toContain("list release-please[bot] under unsigned in the settings");

  repo.commit("Work\n\nAgent: Claude Opus 5.1 · implementer");
  const { stdout } = await check(repo, "HEAD");
  expect(stdout).toContain('role: implementer, model: Claude Opus, version: "5.1", vendor: anthropic }');
  expect(stdout).not.toContain("Claude Opus 5 ·");
});
