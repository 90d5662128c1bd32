import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { startTimeOf } from "../../core/local/system/processes.js";
import { expectExit, teamgate } from "../support/cli.js";
import { repoAt, tempDir } from "../support/git-repo.js";
import { startFakeGitHub } from "../support/github/index.js";

const ANY_LOAD = ["--max-load", "9999", "--min-free-memory", "0", "--max-swap", "100"];
const eventually = (check) => vi.waitFor(check, { timeout: 30_000, interval: 50 });

function project(dir = tempDir(), shared = {}) {
  const scratch = tempDir();
  return {
    ...repoAt(dir),
    left: () => readdirSync(scratch),
    has: (name) => existsSync(join(dir, name)),
    read: (name) => readFileSync(join(dir, name), "utf8").trim(),
    guard: (flags, script, env = {}) =>
      teamgate(["guard", "e2e", ...ANY_LOAD, ...flags, "--", "sh", "-c", script], {
        cwd: dir,
        env: { TMPDIR: scratch, ...shared, ...env },
      }),
  };
}

describe("before the run", () => {
  it.each([
    ["e2e.in-ci", [], { CI: "true" }, "CI is set"],
    [
      "e2e.missing-program",
      ["--require", "sh", "--require", "no-such-multiplexer"],
      {},
      "cannot find no-such-multiplexer",
    ],
    ["e2e.already-running", ["--name", "web", "--exists", 'test "$TEAMGATE_RUN" = web'], {}, "web already exists"],
    ["e2e.machine-busy", ["--min-free-memory", "100", "--wait", "10ms"], {}, "free memory is"],
  ])("refuses with %s, and runs neither command nor teardown", async (id, flags, env, cause) => {
    const { guard, has, left } = project();
    const result = await guard(["--json", "--teardown", "touch ran", ...flags], "touch ran", env);
    expectExit(result, id);
    expect(result.json).toMatchObject({ outcome: id.slice(4), message: expect.stringContaining(cause) });
    expect([has("ran"), left()]).toEqual([false, []]);
  });

  it("cannot run with bad settings, or a probe that gives no answer", async () => {
    const { guard, write } = project();
    expectExit(await guard(["--json", "--exists", "no-such-probe"], "true"), "e2e.threw");
    write({ ".github/teamgate.yml": "guards: { e2e: { name: ../up } }" });
    expectExit(await guard(["--json"], "true"), "e2e.file-invalid");
  });
});

describe("clean-up", () => {
  const LITTER = 'touch "$TMPDIR/litter"; sleep 600 & echo $! > child;';

  it.each([
    ["e2e.passed", "true", "true"],
    ["e2e.failed", "exit 7", "true"],
    ["e2e.teardown-failed", "true", "false"],
    ["e2e.interrupted", "kill -INT $PPID; wait", "true"],
    ["e2e.interrupted", "kill -HUP $PPID; wait", "kill -TERM $PPID"],
  ])("is whole after %s (%s)", async (id, ending, last) => {
    const { guard, read, left, write } = project();
    write({
      ".github/teamgate.yml": `guards:\n  e2e:\n    teardown: ${last} && ls "$TEAMGATE_RUN_DIR" > down || ! ls "$TMPDIR" > down`,
    });
    const result = await guard(["--json"], `echo hello; ${LITTER} ${ending}`, { CI: "false" });
    expectExit(result, id);
    expect([result.json.outcome, result.stderr]).toEqual([id.slice(4), "hello\n"]);
    expect([read("down"), left(), await startTimeOf(Number(read("child")))]).toEqual(["litter", [], null]);
  });

  it("is whole even when the guard itself is killed outright", async () => {
    const { guard, read, has, left } = project();
    await guard(["--teardown", "touch down"], `${LITTER} kill -KILL $PPID; wait`);
    await eventually(async () =>
      expect([has("down"), left(), await startTimeOf(Number(read("child")))]).toEqual([true, [], null]),
    );
  });

  it("leaves a run of the same name alone", async () => {
    const { guard, has, write, left } = project();
    const first = guard([], "touch started; until [ -e go ]; do sleep 0.05; done");
    await eventually(() => expect(has("started")).toBe(true));
    const second = await guard(["--json"], "true");
    const during = left();
    write({ go: "" });
    expectExit(await first, "e2e.passed");
    expect([second.json.outcome, during]).toEqual(["already-running", ["teamgate-e2e.teamgate-run"]]);
  });
});

describe("teamgate/real-run", () => {
  async function checkout() {
    const github = await startFakeGitHub();
    onTestFinished(() => github.close());
    const repo = github.createRepo("acme/web", { files: { "a.txt": "a\n" } });
    const [origin, dir] = [join(tempDir(), "web.git"), tempDir()];
    repo.link(origin);
    execFileSync("git", ["clone", "-q", "-c", "user.name=Agents", "-c", "user.email=agents@example.com", origin, dir]);
    const local = project(dir, { GITHUB_API_URL: github.url, GITHUB_TOKEN: github.userToken("maintainer") });
    local.git("remote", "set-url", "origin", "git@example.com:acme/web.git");
    return { ...local, github, state: () => repo.result("main", "teamgate/real-run")?.state };
  }

  it("follows the result of a run on a clean tree", async () => {
    const { guard, state, github } = await checkout();
    expectExit(await guard([], "false"), "e2e.failed");
    expect(state()).toBe("failure");
    expectExit(await guard([], "touch report.xml"), "e2e.passed");
    expect([state(), github.violations]).toEqual(["success", []]);
  });

  it("is not posted for anything but the head itself, or without a token", async () => {
    const { guard, github, git, write } = await checkout();
    expect((await guard([], "true", { GITHUB_TOKEN: "" })).stdout).toContain("not posted: neither GITHUB_TOKEN");
    expect((await guard([], "echo b > a.txt")).stdout).toContain("not posted: the checkout changed");
    git("checkout", ".");
    expect((await guard([], "git commit -q --allow-empty -m Moved")).stdout).toContain("the checkout changed");
    write({ "new.txt": "" });
    expect((await guard([], "true")).stdout).toContain("not posted: the tree has uncommitted changes");
    expect(github.calls.matching("/statuses")).toEqual([]);
  });

  it("says so when GitHub does not know the commit", async () => {
    const { guard, commit } = await checkout();
    commit("Not pushed");
    const result = await guard([], "true");
    expectExit(result, "e2e.not-posted");
    expect(result.stdout).toContain("repair: push the commit");
  });
});
