import { describe, expect, it, onTestFinished } from "vitest";
import { loadSignatureRule } from "../../core/index.js";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo } from "../support/git-repo.js";
import { startFakeGitHub } from "../support/github/index.js";
import { signedCommit, TEAM_FILE } from "../support/team.js";
import { openWorld, SIGNATURES, throughBoth } from "../support/world.js";

const [TEAM, SETTINGS] = [".github/team.yaml", ".github/teamgate.yml"];
const NAMES_TEAM = "team: acme/.github";
const UNSIGNED = { commits: [{ message: "Add search" }] };

throughBoth("a team file in another repository", (start, host) => {
  it("is inherited through extends, so an unsigned commit is refused and a signed one passes", async () => {
    const world = await start({ team: null, settings: "extends: acme/.github" });
    world.github.createRepo("acme/.github", { files: { [SETTINGS]: NAMES_TEAM, [TEAM]: TEAM_FILE } });
    expect((await world.open(UNSIGNED)).result(SIGNATURES).state).toBe("failure");
    expect((await world.open()).result(SIGNATURES).state).toBe("success");
  });

  it("leaves the gate undecided when it cannot be read, and names the access needed", async () => {
    const world = await start({ team: null, settings: NAMES_TEAM });
    const pr = await world.open();
    expect(pr.result(SIGNATURES).state).toBe(host === "App" ? "failure" : "error");
    expect(world.explanation(pr, SIGNATURES)).toMatch(/App must be installed on acme.*token input.*Contents: read/);
  });
});

it("judges open pull requests again when the shared team file changes", async () => {
  const world = await openWorld("App", { team: null, settings: NAMES_TEAM });
  const shared = world.github.createRepo("acme/.github", { files: { [TEAM]: TEAM_FILE } });
  const pr = await world.open();
  await world.resync();
  shared.commit("main", { files: { [TEAM]: "format: 1\nseats: []" } });
  await world.settle();
  expect(pr.result(SIGNATURES).state).toBe("failure");
});

describe("the CLI with a team file in another repository", () => {
  async function checkout(sharedFiles) {
    const github = await startFakeGitHub();
    onTestFinished(() => github.close());
    github.createRepo("acme/.github", { files: sharedFiles });
    const repo = gitRepo({ [SETTINGS]: NAMES_TEAM, draft: "Add search\n" });
    repo.commit("Add search");
    const env = { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.userToken("maintainer"), TEAMGATE_SEAT: "claude" };
    return (...args) => teamgate([...args, "--json"], { cwd: repo.dir, env });
  }

  it("checks and signs by it, and ignores its since", async () => {
    const run = await checkout({ [TEAM]: TEAM_FILE.replace("identity:", `identity:\n  since: ${"a".repeat(40)}`) });
    expect((await run("commits", "check", "HEAD")).code).toBe(1);
    expect((await run("hook", "run", "draft")).json.signed).toBe("Agent: Claude Opus 5 · implementer");
  });

  it("stops a check when it cannot be read, and lets a commit through with a warning", async () => {
    const run = await checkout({ "README.md": "" });
    const checked = await run("commits", "check", "HEAD");
    expectExit(checked, "commits.file-invalid");
    expect(checked.stdout).toContain("GH_TOKEN for the CLI, need Contents: read on acme/.github");
    const hooked = await run("hook", "run", "draft");
    expectExit(hooked, "hook.passed");
    expect(hooked.json.notes).toEqual([expect.stringContaining("acme/.github cannot be read")]);
  });
});

describe("the library with a team file in another repository", () => {
  const load = (files) => loadSignatureRule(async (path, repository = "") => files[`${repository}:${path}`] ?? null);
  const signed = [{ hash: "a", message: signedCommit("Add search"), authorEmail: "", parentCount: 1 }];
  const files = { [`:${SETTINGS}`]: NAMES_TEAM, "acme/.github:.agents/team.yaml": "format: 1\nseats: []" };

  it("uses it only when the repository has none of its own", async () => {
    expect((await load(files)).checkCommits(signed)[0].violations).toMatchObject([{ kind: "signature-unknown" }]);
    expect((await load({ ...files, [`:${TEAM}`]: TEAM_FILE })).checkCommits(signed)[0].violations).toEqual([]);
  });

  it("names the other repository when its file is invalid", async () => {
    await expect(load({ ...files, "acme/.github:.agents/team.yaml": "seats: 3" })).rejects.toThrow(
      "acme/.github:.agents/team.yaml",
    );
  });
});
