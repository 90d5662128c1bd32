import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { apiUrlOf } from "../../local-gates/origin.js";
import { expectExit } from "../support/cli.js";
import { repoAt } from "../support/git-repo.js";
import { startFakeGitHub } from "../support/github/index.js";
import { gatedRepo } from "../support/local-checks.js";
import { TEAM_FILE } from "../support/team.js";

const ALIASES = { work: "github.com", corp: "git.acme.example" };

it.each([
  ["https://github.com/acme/web.git", "https://api.github.com"],
  ["ssh://git@ssh.github.com:443/acme/web", "https://api.github.com"],
  ["git@work:acme/web", "https://api.github.com"],
  ["gh:acme/web", "https://api.github.com"],
  ["git@gitlab.com:acme/web", "https://api.github.com"],
  ["../web", "https://api.github.com"],
  ["git@corp:acme/web", "https://git.acme.example/api/v3"],
  ["ssh://git@git.acme.example:2222/acme/web", "https://git.acme.example/api/v3"],
  ["https://me:password@Git.Acme.example:8443/acme/web/", "https://git.acme.example:8443/api/v3"],
  ["http://git.acme.example/acme/web", "https://git.acme.example/api/v3"],
  ["https://github.com.acme.example/acme/web", "https://github.com.acme.example/api/v3"],
  ["acme@acme.ghe.com:acme/web.git", "https://api.acme.ghe.com"],
])("takes the origin %s to mean %s", (remote, api) => {
  expect(apiUrlOf(remote, (host) => ALIASES[host] ?? host)).toBe(api);
});

describe("with no variable set, and gh logged in to origin's host", () => {
  async function loggedIn() {
    const github = await startFakeGitHub();
    onTestFinished(() => github.close());
    const files = { ".github/team.yaml": TEAM_FILE };
    github.createRepo("acme/web", { files, private: true });
    const repo = gatedRepo({ suite: "true" }, files);
    repo.git("remote", "add", "origin", `${github.url}/acme/web.git`);
    const { host } = new URL(github.url);
    const script = `#!/bin/sh\necho "$*" >> "$OUT/gh"\n[ "$4" = ${host} ] && echo ${github.userToken("agents")}\n`;
    repoAt(repo.out).write({ "bin/gh": script });
    chmodSync(join(repo.out, "bin/gh"), 0o755);
    const env = { GITHUB_API_URL: "", PATH: `${repo.out}/bin:${process.env.PATH}` };
    return { github, repo, host, run: (args, more) => repo.run(args, { ...env, ...more }) };
  }

  it("gives gh's token to todo, and to a command that needs one", async () => {
    const { repo, host, run } = await loggedIn();
    expect((await run(["todo", "--json"])).json.unchecked).toEqual([]);
    expectExit(await run(["review", "--pr", "9", "--as", "gemini", "--json"]), "review.no-pull");
    expect(repo.trace("gh")).toEqual(Array(2).fill(`auth token --hostname ${host}`));
  });

  it("lets doctor use it in a checkout", async () => {
    const { github, run } = await loggedIn();
    expect((await run(["doctor"])).stderr).not.toContain("there is no token");
    expect(github.calls.total).toBeGreaterThan(0);
  });

  it("does not send that token to the host in GITHUB_API_URL", async () => {
    const { run } = await loggedIn();
    const args = ["review", "--pr", "9", "--as", "gemini", "--json"];
    expectExit(await run(args, { GITHUB_API_URL: "http://127.0.0.1:1" }), "review.token");
  });

  it("names GITHUB_API_URL when that gives no host to ask gh about", async () => {
    const { run } = await loggedIn();
    const { stderr } = await run(["doctor"], { GITHUB_API_URL: "github.example" });
    expect(stderr).toContain('GITHUB_API_URL is "github.example", which is not a URL');
  });

  it("sends GITHUB_TOKEN to origin's host when that is an Enterprise Server", async () => {
    const { github, run } = await loggedIn();
    const args = ["review", "--pr", "9", "--as", "gemini", "--json"];
    expectExit(await run(args, { GITHUB_TOKEN: github.userToken("agents") }), "review.no-pull");
  });

  it("keeps GITHUB_TOKEN from an origin that is some other server", async () => {
    const { repo, run } = await loggedIn();
    const sent = [];
    const other = createServer(({ headers }, response) => {
      sent.push(headers.authorization);
      response.end();
    });
    await new Promise((resolve) => other.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => other.close().closeAllConnections());
    repo.git("remote", "set-url", "origin", `http://127.0.0.1:${other.address().port}/acme/web.git`);
    expect((await run(["status"], { GITHUB_TOKEN: "secret" })).stderr).toContain("is not a GitHub server");
    expect(sent).toEqual([undefined]);
  });

  it("does not let an hourly pass start posting", async () => {
    const { github, repo, run } = await loggedIn();
    expect((await run(["hourly-suite"])).code).toBe(0);
    expect([repo.trace("gh"), github.calls.total]).toEqual([[], 0]);
  });
});
