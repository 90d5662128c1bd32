import { expect, it, onTestFinished } from "vitest";
import { expectExit } from "../support/cli.js";
import { startFakeGitHub } from "../support/github/index.js";
import { gatedRepo, pause, until } from "../support/local-checks.js";

const PASS = ["hourly-suite", "--json"];
const TIP = { GATE_INTEGRATION: "feat/x main" };
const SUITE = 'echo "> the step"; git rev-parse HEAD >> "$OUT/passes"; ! grep -rq FAIL --include "*.ts" .';
const ENDING = "no merges into the integration branch until understood\n";

it("tests the tip's commit once, skips while a heavy slot is held, and runs again by force", async () => {
  const repo = gatedRepo({ suite: SUITE, notify: 'cat >> "$OUT/told"' }, { "a.ts": "" });
  repo.write({ "a.ts": "FAIL in the checkout alone" });
  repo.writeNotes({ "heavy-run-2.lock/owner": `${process.pid}\n` });
  expect((await repo.run(PASS)).json.message).toBe(
    "skipped: a hub sweep or a round's suite is running; try again when it has finished",
  );
  repo.writeNotes({ "heavy-run-2.lock/owner": null });

  expectExit(await repo.run(PASS), "hourly-suite.green");
  expect(repo.note("hourly-suite.last-sha")).toBe(`${repo.start}\n`);
  expect(repo.note(`hourly-suite/${repo.start}.md`)).toMatch(/GREEN.*subject: Start.*last step: > the step.*code: 0/s);
  expectExit(await repo.run(PASS), "hourly-suite.skipped");
  expectExit(await repo.run([...PASS, "--force"]), "hourly-suite.green");
  expect(repo.trace("passes")).toEqual([repo.start, repo.start]);
  expect(repo.trace("told")).toEqual(Array(2).fill(expect.stringContaining("hourly suite GREEN")));
  expect([repo.notesIn("hourly-suite").length, repo.git("worktree", "list").split("\n").length]).toEqual([2, 1]);
});

it("marks a red tip until someone clears it, with a reason", async () => {
  const repo = gatedRepo({ suite: SUITE });
  const sha = repo.commit("Break", { "test/a.test.ts": "", "test/b c.test.ts": "FAIL" });
  expectExit(await repo.run(PASS, TIP), "hourly-suite.red");
  const marker = `${sha}\ntest/b c.test.ts\n${ENDING}`;
  expect(repo.note("hourly-suite/RED")).toBe(marker);
  repo.commit("Fix", { "test/b c.test.ts": "" });
  expectExit(await repo.run(PASS, TIP), "hourly-suite.green");

  const listed = await repo.run(["red", "list", "--json"]);
  expectExit(listed, "red-list.listed");
  expect(listed.json.markers).toEqual([
    { name: "hourly-suite/RED", branch: null, commit: sha, details: ["test/b c.test.ts"] },
  ]);
  const clear = (name, reason) => repo.run(["red", "clear", name, "--reason", reason, "--json"]);
  expectExit(await clear("RED", " "), "red-clear.invocation");
  expectExit(await clear("../hourly-suite.last-sha", "no"), "red-clear.no-marker");
  expectExit(await clear("RED", "fixed\nsince"), "red-clear.cleared");
  const [record, ...others] = repo.notesIn("hourly-suite").filter((name) => name.startsWith("RED"));
  expect([record, others]).toEqual([expect.stringMatching(/^RED\.understood-\d{8}T/), []]);
  expect(repo.note(`hourly-suite/${record}`)).toMatch(
    /by: Agents <agents@example\.com>\nat: .*\nreason: fixed since\n$/,
  );
  expect(repo.note(`hourly-suite/${record}`)).toContain(marker);
  expect((await repo.run(["red", "list"])).stdout).toBe("no red markers\n");
});

it("reads failures from JUnit, marks another ref on its own, and clears on green where that is the policy", async () => {
  const xml = (body) =>
    `<testsuite><testcase file="a.test.ts"/><testcase file="b.test.ts">${body}</testcase></testsuite>`;
  const policies = { "red-clears": "on-green" };
  const repo = gatedRepo({ suite: "cp result.xml out.xml", junit: "out.xml" }, {}, { policies });
  const env = { HOURLY_INTEGRATION_REF: "feat/x" };
  const sha = repo.commit("Break", { "result.xml": xml("<failure/>"), "b.test.ts": "FAIL" });
  const { json } = await repo.run(PASS, env);
  expect(json).toMatchObject({ verdict: "RED", failures: ["b.test.ts"], marker: "hourly-suite/RED-feat_x" });
  expect(repo.note(json.marker)).toContain(`branch feat/x\n${sha}\nb.test.ts\nno merge of this branch`);
  expect([repo.trace("ran"), repo.note(`hourly-suite/${sha}.md`)]).toEqual([
    ["b.test.ts"],
    expect.stringMatching("1 pass, 1 fail"),
  ]);

  repo.commit("Fix", { "result.xml": xml("") });
  await repo.run(PASS, env);
  expect(repo.notesIn("hourly-suite").filter((name) => name.startsWith("RED"))).toEqual([
    expect.stringContaining("RED-feat_x.understood-"),
  ]);
});

it("runs the files one at a time when the JUnit report of a real runner names none", async () => {
  const suite = "node --test --test-reporter=junit --test-reporter-destination=out.xml a.test.cjs";
  const test = 'require("node:test")("adds", () => { throw new Error("FAIL <&>"); });';
  const repo = gatedRepo({ suite, junit: "out.xml" }, { "a.test.cjs": test, "b.test.cjs": "" });
  expect((await repo.run(PASS)).json.failures).toEqual(["a.test.cjs"]);
});

it("keeps a failed or stopped install apart from red", async () => {
  const repo = gatedRepo({ install: `[ -z "$BROKEN" ] || exit 9; ${pause("installing")}`, suite: SUITE });
  const failed = await repo.run(PASS, { BROKEN: "1" });
  expectExit(failed, "hourly-suite.error");
  expect(repo.note(`hourly-suite/${repo.start}.md`)).toMatch(/ERROR.*install failed with exit code 9/s);
  for (const [index, signal] of ["SIGKILL", "SIGTERM"].entries()) {
    const pass = repo.launch(PASS);
    await until(() => repo.trace("installing").length > index);
    expect((await pass.stop(signal)).code).toBe(index === 0 ? null : 2);
  }
  expect([repo.note("hourly-suite/RED"), repo.note("hourly-suite.last-sha")]).toEqual(["", ""]);
  expect(repo.git("worktree", "list").split("\n")).toHaveLength(1);
  expectExit(await repo.run(PASS, { HOURLY_INTEGRATION_REF: "nowhere" }), "hourly-suite.no-ref");
});

it("leaves a live pass alone, and reports a killed retry over the earlier green", async () => {
  const repo = gatedRepo({ suite: `echo "> slow step"; [ -z "$SLOW" ] || { ${pause("pid")}; }` });
  const sha = repo.commit("The subject");
  await repo.run(PASS, TIP);
  const retry = repo.launch([...PASS, "--force"], { ...TIP, SLOW: "1" });
  await until(() => repo.trace("pid").length > 0 && repo.note(`hourly-suite/${sha}.log`));
  expect(repo.note(`hourly-suite/${sha}.pending`)).toBe("feat/x\nThe subject\n");
  expect((await repo.run(PASS, TIP)).json.message).toContain("already running in another process");
  expect((await repo.run(["red", "list", "--json"])).json.markers).toEqual([]);

  await retry.stop("SIGKILL");
  // Without GATE_INTEGRATION, this reader could not tell that the killed pass was the tip's.
  await repo.run(["red", "list"]);
  expect(repo.note("hourly-suite/RED")).toBe(
    `${sha}\nno report: the pass was killed\nstopped at: > slow step\n${ENDING}`,
  );
  expect(repo.note(`hourly-suite/${sha}.md`)).toContain("NO REPORT");
  expect([repo.note(`hourly-suite/${sha}.pending`), repo.git("worktree", "list").split("\n").length]).toEqual(["", 1]);
});

it.each(["the pass", "the suite", "an earlier pass"])(
  "writes NO REPORT and the marker when %s is killed",
  async (who) => {
    const repo = gatedRepo({ suite: pause("pid") });
    if (who === "an earlier pass") {
      repo.writeNotes({ [`hourly-suite/${repo.start}.pending`]: "main\nStart\n", "hourly-suite.last-sha": repo.start });
      expectExit(await repo.run(PASS), "hourly-suite.skipped");
    } else {
      const pass = repo.launch(PASS);
      await until(() => repo.trace("pid").length > 0);
      if (who === "the pass") pass.child.kill("SIGHUP");
      else process.kill(Number(repo.trace("pid")[0]), "SIGKILL");
      expectExit(await pass.ended, "hourly-suite.no-report");
      expect(repo.note("hourly-suite.last-sha")).toBe("");
    }
    expect(repo.note("hourly-suite/RED")).toContain(`${repo.start}\nno report: `);
    expect(repo.note(`hourly-suite/${repo.start}.md`)).toContain("NO REPORT");
  },
);

it("loops past a red and follows the tip, until it is stopped", async () => {
  const repo = gatedRepo({ suite: SUITE });
  const red = repo.commit("Break", { "a.ts": "FAIL" });
  const loop = repo.launch([...PASS, "--loop"], { ...TIP, HOURLY_INTERVAL: "0.2" });
  await until(() => loop.seen.stderr.includes("hourly suite RED"));
  const green = repo.commit("Fix", { "a.ts": "" });
  await until(() => loop.seen.stderr.includes("hourly suite GREEN"));
  expectExit(await loop.stop("SIGINT"), "hourly-suite.interrupted");
  expect(repo.trace("passes")).toEqual([red, green]);

  const idle = repo.launch([...PASS, "--loop"], TIP);
  await until(() => idle.seen.stderr.includes("skipped"));
  expectExit(await idle.stop("SIGTERM"), "hourly-suite.terminated");
});

it("posts each result to GitHub, later when it is refused or lacks the commit", async () => {
  const github = await startFakeGitHub();
  onTestFinished(() => github.close());
  const hosted = github.createRepo("acme/web", { files: { "a.txt": "x\n" } });
  const repo = gatedRepo({ suite: SUITE });
  hosted.link(`${repo.out}/hosted.git`);
  const token = github.userToken("maintainer");
  const env = { ...TIP, GITHUB_API_URL: github.url, GITHUB_TOKEN: token, GITHUB_REPOSITORY: "acme/web" };
  const publish = () => repo.git("push", "-q", `${repo.out}/hosted.git`, "HEAD");
  const stateOf = (sha) => hosted.result(sha, "teamgate/suite")?.state;

  const red = repo.commit("Break", { "a.test.ts": "FAIL" });
  expect((await repo.run(PASS, env)).stderr).toContain("1 result will be posted to GitHub later");
  publish();
  expectExit(await repo.run(PASS, { ...env, GITHUB_TOKEN: "expired" }), "hourly-suite.skipped");
  expect(repo.notesIn("outbox")).toHaveLength(1);

  const green = repo.commit("Fix", { "a.test.ts": "", "b.test.ts": "" });
  publish();
  await repo.run(PASS, env);
  expect([stateOf(red), stateOf(green), repo.notesIn("outbox")]).toEqual(["failure", "success", []]);

  const sweep = (sha, key) => {
    const folder = `hub-sweep/queue/${key}`;
    repo.writeNotes({ [`${folder}/meta`]: `branch=other\nsha=${sha}`, [`${folder}/files`]: "a.test.ts" });
    return repo.run(["hub-sweep", `${repo.notes}/${folder}`], env);
  };
  repo.writeNotes({ "hourly-suite/RED": green });
  github.calls.reset();
  expectExit(await sweep(green, "covers-a-red"), "hub-sweep.green");
  expect(github.calls.matching("/statuses")).toHaveLength(0);
  const swept = repo.commit("Break again", { "a.test.ts": "FAIL" });
  publish();
  await sweep(swept, "fails");
  expect([stateOf(swept), github.violations]).toEqual(["failure", []]);
});
