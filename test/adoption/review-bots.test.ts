import { expect, it } from "vitest";
import { doctor } from "../../local-gates/run/doctor.js";
import { adopted } from "../support/adoption.js";
import { CLAUDE, CODEX, codex, RABBIT, rabbit } from "../support/bot-samples.js";
import { teamgate } from "../support/cli.js";
import { gitRepo } from "../support/git-repo.js";
import { TEAM_FILE } from "../support/team.js";

it("init suggests the bots that the repository shows signs of", async () => {
  const repo = gitRepo({ ".coderabbit.yaml": "language: en\n", "AGENTS.md": "## Review guidelines\n" });
  repo.commit(
    "Apply a suggestion\n\nCo-authored-by: gemini-code-assist[bot] <1+gemini-code-assist[bot]@users.noreply.github.com>",
  );
  const { stdout } = await teamgate(["init", "--dry-run"], { cwd: repo.dir });
  expect(stdout).toContain("reviewers: [coderabbit, codex, gemini]");
});

it("doctor counts a bot as a reviewer for a team of one lab", async () => {
  const scene = await adopted({
    files: {
      ".github/team.yaml": TEAM_FILE.replace(/openai|google/g, "anthropic"),
      ".github/teamgate.yml": "reviewers: [codex]\npolicies: { review-count: 1 }",
    },
  });
  const { checks } = await scene.report(doctor, { app: "teamgate" });
  expect(checks.find(({ check }) => check === "reviewers").state).toBe("ok");
});

it("doctor names the bots that reviewed recently and are not listed", async () => {
  const scene = await adopted({ files: { ".github/teamgate.yml": "reviewers: [codex]" } });
  const pr = scene.repo.openPull({ head: "work" });
  pr.review(RABBIT, "COMMENTED", rabbit.review(0));
  pr.review(CODEX, "COMMENTED", codex.review);
  pr.review(CLAUDE, "COMMENTED", "");
  const { checks } = await scene.report(doctor, { app: "teamgate" });
  expect(checks.filter(({ message }) => message.includes("reviewed recent"))).toMatchObject([
    { state: "warning", repair: expect.stringContaining("add coderabbit to reviewers") },
  ]);
});
