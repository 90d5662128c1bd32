import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { installedSource } from "../../local-gates/installed-source.js";
import { doctor } from "../../local-gates/run/doctor.js";
import { adopted } from "../support/adoption.js";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, tempDir } from "../support/git-repo.js";

const WORKFLOW = ".github/workflows/teamgate.yml";
const SHIPPED = readFileSync("action/workflows/teamgate.yml", "utf8");
const COMMIT = "4f0c2d9b".repeat(5);

/** Lays the package out as npm does inside a project, and gives its folder. */
function install(project, { repository, resolved } = {}) {
  const root = join(project, "node_modules/teamgate");
  mkdirSync(root, { recursive: true });
  const manifest = { ...JSON.parse(readFileSync("package.json", "utf8")), repository };
  writeFileSync(join(root, "package.json"), JSON.stringify(manifest));
  const packages = { "node_modules/teamgate": { resolved } };
  writeFileSync(join(root, "../.package-lock.json"), JSON.stringify({ packages }));
  return root;
}

function project(files = {}) {
  const repo = gitRepo();
  repo.commit("Start", { "README.md": "# Web\n", ...files });
  repo.git("remote", "add", "origin", "https://github.com/acme/web.git");
  return { ...repo, read: (path) => readFileSync(join(repo.dir, path), "utf8") };
}

describe("teamgate init --workflow", () => {
  async function initInstalled(how, files) {
    const repo = project(files);
    const root = install(repo.dir, how);
    for (const path of ["dist/cli", "action/workflows"]) cpSync(path, join(root, path), { recursive: true });
    const { stdout } = await execa("node", [join(root, "dist/cli/teamgate.js"), "init", "--workflow"], {
      cwd: repo.dir,
    });
    return { ...repo, stdout };
  }

  it("names the repository and commit that npm installed it from", async () => {
    const { read } = await initInstalled({ resolved: `git+ssh://git@github.com/tools/gates.git#${COMMIT}` });
    expect(read(WORKFLOW)).toContain(`uses: tools/gates@${COMMIT}\n`);
    expect(read(".github/teamgate.yml")).toContain(`.com/tools/gates/${COMMIT}/schema/settings.schema.json`);
  });

  it("writes a placeholder when the source is unknown, which a second run with --from replaces", async () => {
    const { dir, read, stdout } = await initInstalled({ resolved: "file:../teamgate-0.1.0.tgz" });
    expect(read(WORKFLOW)).toContain("uses: <owner>/teamgate@v0\n");
    expect(stdout).toMatch(/Next:\n {2}- The workflows do not say .* run teamgate init --workflow --from/);
    expect(stdout.match(/where the Action is/g)).toHaveLength(1);

    writeFileSync(join(dir, WORKFLOW), `# Ours\n${read(WORKFLOW)}`);
    const again = await teamgate(["init", "--workflow", "--from", "tools/gates"], { cwd: dir });
    expect(again.stdout).not.toContain("where the Action is");
    expect(read(WORKFLOW)).toMatch(/^# Ours\n.*uses: tools\/gates@v0\n/s);
    expect(read(".github/workflows/teamgate-schedule.yml")).toContain("uses: tools/gates@v0\n");
    expect(read(".github/team.yaml")).toContain(".com/tools/gates/v0/schema/team.schema.json");
  });

  it("warns of a placeholder although a reviewer's workflow names the source", async () => {
    const review = "on: pull_request\njobs: { review: { steps: [{ uses: tools/teamgate@v0 }] } }\n";
    const { read, stdout } = await initInstalled({}, { ".github/workflows/review.yml": review });
    expect(read(WORKFLOW)).toContain("uses: <owner>/teamgate@v0\n");
    expect(stdout).toContain("where the Action is");
  });

  async function filledIn(path, before) {
    const { dir } = project();
    mkdirSync(join(dir, ".github/workflows"), { recursive: true });
    writeFileSync(join(dir, path), before, "latin1");
    expectExit(await teamgate(["init", "--workflow", "--from", "tools/gates@v1"], { cwd: dir }), "init.done");
    return readFileSync(join(dir, path), "latin1");
  }

  it("changes no other byte of a workflow whose placeholder it replaces", async () => {
    const before = `# Caf\xe9\n${SHIPPED}`.replaceAll("\n", "\r\n");
    expect(await filledIn(WORKFLOW, before)).toBe(before.replace("<owner>/teamgate@v0", "tools/gates@v1"));
  });

  it("keeps a version that the user wrote after the placeholder", async () => {
    const before = SHIPPED.replace("teamgate@v0", "teamgate@v0.2.0");
    expect(await filledIn(WORKFLOW, before)).toContain("uses: tools/gates@v0.2.0\n");
  });

  it("replaces the placeholder in a workflow that it did not write, as doctor says it will", async () => {
    const before = "on: pull_request\njobs: { review: { steps: [{ uses: <owner>/teamgate@v0 }] } }\n";
    expect(await filledIn(".github/workflows/review.yml", before)).toContain("uses: tools/gates@v1 }");
  });

  it.each([
    ["tools/teamgate", "tools/teamgate@v0"],
    [" tools/gates@v0.2.0 ", "tools/gates@v0.2.0"],
    ["https://GitHub.com/tools/teamgate/", "tools/teamgate@v0"],
  ])("takes --from %s", async (typed, uses) => {
    const { dir, read } = project();
    await teamgate(["init", "--workflow", "--from", typed], { cwd: dir });
    expect(read(WORKFLOW)).toContain(`uses: ${uses}\n`);
  });

  it.each(["tools", "tools/gates@v0\nrun: x", "Teamgate/gates"])("refuses --from %j", async (typed) => {
    const { dir } = project();
    expectExit(await teamgate(["init", "--workflow", "--from", typed], { cwd: dir }), "init.invocation");
    expect(existsSync(join(dir, WORKFLOW))).toBe(false);
  });
});

describe("the installed source", () => {
  it("is the repository that a released package names", async () => {
    const root = install(tempDir(), { repository: { type: "git", url: "git+https://github.com/tools/teamgate.git" } });
    expect(await installedSource(root)).toEqual({ repository: "tools/teamgate", ref: null });
  });

  it("is a clone's origin, at the newest commit that the origin has", async () => {
    const clone = project();
    const pushed = clone.git("rev-parse", "HEAD");
    clone.git("update-ref", "refs/remotes/origin/HEAD", pushed);
    clone.commit("Not pushed");
    expect(await installedSource(clone.dir)).toEqual({ repository: "acme/web", ref: pushed });
    clone.git("remote", "set-url", "origin", "git@example.com:acme/web.git");
    expect(await installedSource(clone.dir)).toBeNull();
  });
});

describe("a merged workflow", () => {
  const merged = (owner) => adopted({ files: { [WORKFLOW]: SHIPPED.replace("<owner>/teamgate", owner) } });

  it.each([
    ["<owner>/teamgate", "is a placeholder"],
    ["teamgate/gates", "an unrelated company's"],
  ])("that uses %s is refused by protect and by doctor", async (repository, why) => {
    const { repo, run, report } = await merged(repository);
    expectExit(await run("protect --action --json"), "protect.workflow");
    expect(repo.rulesets).toEqual([]);
    expect((await report(doctor, { action: true })).checks).toContainEqual(
      expect.objectContaining({ state: "problem", message: expect.stringContaining(why) }),
    );
  });

  it("that uses a fork of another name is known to post the gates", async () => {
    const planned = await (await merged("tools/gates")).run("protect --action --dry-run");
    expectExit(planned, "protect.planned");
    expect(planned.stdout).not.toContain("no workflow");
  });
});
