import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { installedSource } from "../../local-gates/installed-source.js";
import { gitRepo, tempDir } from "../support/git-repo.js";

const { jobs } = parse(readFileSync(".github/workflows/release.yml", "utf8"));
const MANIFEST = JSON.stringify({ name: "teamgate", version: "0.2.0" });
const runStep = (job, name, cwd, env) =>
  execa("bash", ["-ec", job.steps.find((step) => step.name === name).run], { cwd, env });

it("pushes the Action's tags from a job that does not wait for npm", async () => {
  const [repo, origin] = [gitRepo(), tempDir()];
  cpSync(".ci/tag-release", join(repo.dir, ".ci/tag-release"));
  repo.commit("Start", { "package.json": MANIFEST, ".gitignore": "dist\n" });
  repo.git("init", "--quiet", "--bare", origin);
  repo.git("remote", "add", "origin", origin);
  mkdirSync(join(repo.dir, "dist/action"), { recursive: true });
  writeFileSync(join(repo.dir, "dist/action/main.js"), "// The bundle");

  await runStep(jobs.tags, "Push the tags", repo.dir);
  for (const tag of ["v0.2.0", "v0"])
    expect(repo.git("-C", origin, "show", `${tag}:dist/action/main.js`)).toBe("// The bundle");
  expect(JSON.stringify(jobs.tags)).not.toMatch(/"needs"|npm publish/);
});

it("names the run's repository in the package, where init finds it", async () => {
  const dir = tempDir();
  writeFileSync(join(dir, "package.json"), MANIFEST);
  const run = { GITHUB_SERVER_URL: "https://github.com", GITHUB_REPOSITORY: "tools/gates" };
  await runStep(jobs.npm, "Name the repository", dir, { ...run, npm_config_update_notifier: "false" });
  expect(await installedSource(dir)).toEqual({ repository: "tools/gates", ref: null });
});
