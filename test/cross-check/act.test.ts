import { cpSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { gitRepo, tempDir } from "../support/git-repo.js";
import { WORKFLOW_PERMISSIONS } from "../support/hosts.js";
import { signedText } from "../support/team.js";
import { openWorld, SIGNATURES } from "../support/world.js";

const WORKFLOW = `on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: teamgate
        uses: ./teamgate
        with:
          fail: false
      - run: echo "The verdict is $VERDICT"
        env:
          VERDICT: \${{ steps.teamgate.outputs.verdict }}
`;

// act opens a socket towards a public address whenever it starts, so `.ci/act` runs these with loopback alone.
describe.runIf(process.env.TEAMGATE_TEST_ACT)("with the runner's own tools", () => {
  function workspace() {
    const repo = gitRepo({ ".github/workflows/gate.yml": WORKFLOW });
    for (const path of ["action.yml", "package.json", "dist/action"])
      cpSync(path, join(repo.dir, "teamgate", path), { recursive: true });
    repo.commit("Add the Action");
    return repo;
  }

  it("passes actionlint, for the shipped workflows, this repository's own, and the Action's inputs and outputs", async () => {
    const { dir } = workspace();
    for (const folder of ["action/workflows", ".github/workflows"]) {
      for (const name of readdirSync(folder))
        cpSync(join(folder, name), join(dir, ".github/workflows", `${folder[0]}-${name}`.replace(/^\./, "own")));
    }
    expect(await execa("actionlint", { cwd: dir, reject: false })).toMatchObject({ exitCode: 0, stdout: "" });
  });

  it("refuses a pull request under act, and hands the verdict to a later step", async () => {
    expect(
      Object.values(networkInterfaces())
        .flat()
        .filter(({ internal }) => !internal),
    ).toEqual([]);
    const { github, repo } = await openWorld("Action");
    const pr = repo.openPull({ head: "x", body: signedText("A change."), commits: [{ message: "Unsigned" }] });
    const [{ dir }, home] = [workspace(), tempDir()];
    mkdirSync(join(home, ".config"));
    writeFileSync(join(home, "event.json"), JSON.stringify(github.outbox.take("pull_request")[0].payload));

    const flags = `pull_request -e ${home}/event.json -P ubuntu-latest=-self-hosted --action-offline-mode --no-cache-server
      --container-daemon-socket - --cache-server-addr 127.0.0.1 --artifact-server-addr 127.0.0.1
      --github-instance ${new URL(github.url).host} -s GITHUB_TOKEN=${repo.workflowToken({ permissions: WORKFLOW_PERMISSIONS })}
      --env GITHUB_REPOSITORY=acme/web --env GITHUB_SERVER_URL=${github.url} --env GITHUB_API_URL=${github.url}`;
    const env = {
      PATH: process.env.PATH,
      HOME: home,
      ACT_DISABLE_VERSION_CHECK: "1",
      DOCKER_HOST: `unix://${home}/none.sock`,
    };
    const { all } = await execa("act", flags.split(/\s+/), { cwd: dir, env, extendEnv: false, all: true });
    expect(all).toContain("The verdict is refused");
    expect(pr.result(SIGNATURES).state).toBe("failure");
  });
});
