import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { teamgate } from "../support/cli.js";
import { repoAt, tempDir } from "../support/git-repo.js";
import { until } from "../support/local-checks.js";
import { INSTALLER, ROUND_GATES, roundIn } from "../support/round.js";
import { openWorld, RED_MARKER, REVIEW, replies, SIGNATURES } from "../support/world.js";

const LONG = 180_000;

/** A clone of the fake's repository, with the real App behind it. CI passes on every pull request. */
async function playing(settings, files = {}) {
  const world = await openWorld("App", { settings: JSON.stringify({ gates: ROUND_GATES, ...settings }), files });
  const out = tempDir();
  world.repo.require("main", [SIGNATURES, REVIEW, RED_MARKER, "CI"]);
  world.repo.link(join(out, "remote.git"));
  repoAt(out).git("clone", "-q", "-c", "user.name=Agents", "-c", "user.email=agents@example.com", "remote.git", "web");
  const round = roundIn(join(out, "web"), out, { GITHUB_API_URL: world.github.url, GITHUB_REPOSITORY: "acme/web" });
  const tested = new Set();
  const ci = { conclusion: "success" };
  return {
    ...round,
    world,
    ci,
    out: repoAt(out),
    clone: repoAt(join(out, "web")),
    signIn: (login) => Object.assign(round.env, { GITHUB_TOKEN: world.github.userToken(login) }),
    /** Closes while GitHub goes about its business. */
    async close(exit, ...flags) {
      let isOver = false;
      const closing = round.run(exit, "round close", ...flags).finally(() => (isOver = true));
      closing.catch(() => {});
      const step = async () => {
        for (const { head, branch } of world.repo.pulls.filter(({ head }) => !tested.has(`${head} ${ci.conclusion}`))) {
          tested.add(`${head} ${ci.conclusion}`);
          world.repo.postCheckRun({ sha: head, branch, name: "CI", ...ci });
        }
        await world.settle();
        return isOver;
      };
      await vi.waitUntil(step, { timeout: LONG, interval: 150 });
      return closing;
    },
  };
}

it("plays a whole round, from its start to one reviewed, merged pull request", { timeout: LONG }, async () => {
  const play = await playing(
    {
      policies: { "review-count": 1, "ack-timeout": "300ms", "hourly-suite": "1h", "push-gate-budget": "1ms" },
      round: { ...INSTALLER, docs: "echo '- Search' >> CHANGELOG.md" },
    },
    { "package.json": '{ "version": "1.1.0" }\n', "src/index.ts": "export {};\n" },
  );
  const { run, launch, build, events, trace, world, clone, out } = play;
  out.write({ running: "web v1.0.0\n" });
  const start = await run(
    "round.ok",
    "round start --branch round-1 --seats lead,claude,codex-reviewer --items 7,8,9 --builders lead,claude",
  );
  expect(start.seats.map(({ worktree }) => worktree !== null)).toEqual([true, true, false]);

  // The lead sleeps through its dispatch and the resend, so its item goes to the seat that answers.
  expect(await run("next.ok", "next --seat claude")).toEqual({ seat: "claude", item: "8" });
  const timers = launch("round run");
  await until(() => events("item.missed").length > 0 && trace("suites").length > 0 && events("timed").length > 1);
  timers.child.kill("SIGTERM");
  expect((await timers.ended).code).toBe(0);
  build("claude", { "src/search.ts": "export const search = 'BROKEN';\n", "test/search.test.ts": "// passes\n" });
  expect((await run("next.ok", "next --seat claude")).item).toBe("7");
  const offersOf7 = events("item.dispatched").filter(({ item }) => item === "7");
  expect(offersOf7.map(({ seat, attempt }) => `${seat} ${attempt}`)).toEqual(["lead 1", "lead 2", "claude 1"]);
  expect((await run("next.ok", "next --seat lead")).item).toBe("9");

  // One builder's test fails. The other's work goes in without it.
  const failing = build("lead", { "test/export.test.ts": "// FAIL\n" });
  const batch = await run("round.stopped", "round integrate");
  expect(batch.results).toMatchObject([
    {
      seat: "lead",
      commit: failing,
      stopped_by: "light-check",
      detail: expect.stringContaining("test/export.test.ts"),
    },
    { seat: "claude", stopped_by: null },
  ]);
  expect(clone.git("ls-tree", "-r", "--name-only", "round-1", "test")).toBe("test/search.test.ts");
  expect(trace("told")).toContainEqual(expect.stringMatching(/^to lead: your commit .* was not merged/));

  // The hourly suite sees what the light check could not, and nothing merges until the lead has understood it.
  const hourly = launch("round run");
  await until(() => events("timed").some(({ subject }) => subject === "RED"));
  hourly.child.kill("SIGINT");
  await hourly.ended;
  build("lead", { "test/export.test.ts": "// passes\n" });
  build("claude", { "src/search.ts": "export const search = 1;\n" });
  const held = await run("round.stopped", "round integrate");
  expect([held.to, held.results.map(({ stopped_by }) => stopped_by)]).toEqual([batch.to, ["red-marker", "red-marker"]]);
  await run("red-clear.cleared", "red clear RED --by lead --reason", "the fix is ready");
  await run("seat.ok", "seat claude done");
  const { to: reviewed } = await run("round.ok", "round integrate");

  // A blocking finding stops the close, and an author cannot close it.
  out.write({ "findings.yml": "- { title: Drops the last row, path: src/search.ts }\n" });
  await run("review.posted", "review --as codex-reviewer --findings ../findings.yml");
  const blocked = await run("round.failed", "round close");
  expect(blocked.failed).toMatchObject({ step: "review", repair: expect.stringContaining("round finding close F1") });
  await run("round.frozen", "round integrate");
  await run("round.refused", "round finding close F1 --as claude --reason", "it is fine");
  await run("round.ok", "round finding close f1 --as codex-reviewer --reason", "the caller adds it, @maintainer");

  // With no token, the close is killed once the remote has the push, and before that is on the record.
  const hook = "remote.git/hooks/post-receive";
  out.write({ [hook]: '#!/bin/sh\necho push >> "$OUT/pushes"\nkill -9 $(cat "$OUT/closer")\n' });
  chmodSync(join(out.dir, hook), 0o755);
  const killed = launch("round close");
  out.write({ closer: `${killed.child.pid}` });
  await killed.ended;
  expect(killed.child.signalCode).toBe("SIGKILL");
  expect(events("step.ended").at(-1).step).toBe("docs");

  // The answer to the opening is lost too.
  play.signIn("agents");
  world.github.faults.fail("POST /repos/acme/web/pulls", { status: 502, after: true });
  const closed = await play.close("round.ok");
  const steps = "freeze review suite docs push pull-request ci merge install report".split(" ");
  expect(events("step.ended").flatMap(({ step, ok }) => (ok ? step : []))).toEqual(steps);
  expect([closed.unfinished, trace("pushes"), trace("suites").length, trace("running")]).toEqual([
    ["9"],
    ["push"],
    3,
    ["1.1.0"],
  ]);

  const [pr, ...others] = world.repo.pulls;
  expect([pr.merged, others, replies(pr)]).toEqual([true, [], []]);
  expect(clone.git("rev-parse", "origin/main^2", "origin/main^2^").split("\n")).toEqual([pr.head, reviewed]);
  expect(world.repo.read("main", "CHANGELOG.md")).toBe("- Search\n");
  expect(pr.result(REVIEW).title).toContain("Reviewed by codex-reviewer");
  expect(pr.comments.find(({ body }) => body.startsWith("/teamgate review")).body).toContain(`reviewed ${reviewed}`);
  expect(world.events().map(({ type }) => type)).toEqual([
    "commit.blocked",
    "review.recorded",
    "finding.raised",
    "finding.closed",
  ]);

  await run("install.refused", "install 1.0.0");
  expect(trace("running")).toEqual(["1.1.0"]);
  await run("install.ok", "install 1.0.0 --rollback", "search is slow");
  expect(trace("running")).toEqual(["1.0.0"]);
  expect(trace("told").slice(-2)).toEqual([
    expect.stringMatching(/^to the owner: the install of 1.0.0 was refused/),
    "to the owner: the rollback from 1.1.0 to 1.0.0 has begun: search is slow",
  ]);

  // The round may have run over midnight.
  const days = new Set([start.started_at, events("install.ended").at(-1).at].map((at) => at.slice(0, 10)));
  const reports = await Promise.all([...days].map((day) => run("round.ok", "round report --day", day)));
  const all = (part) => reports.flatMap((report) => report[part]);
  expect(all("rounds").at(-1)).toMatchObject({ round: 1, pulls: [pr.number], unfinished: ["9"] });
  expect(all("missed")).toContainEqual(expect.objectContaining({ item: "7", seat: "lead" }));
  expect(all("failed_steps")).toMatchObject([{ step: "review" }]);
  expect(all("rollbacks")).toMatchObject([{ from: "1.1.0", to: "1.0.0", reason: "search is slow", outcome: "done" }]);
  expect(all("refused_installs")).toMatchObject([{ from: "1.1.0", to: "1.0.0" }]);
  expect(all("timings")).toContainEqual(expect.objectContaining({ name: "push-gate", budget_ms: 1, over: true }));
  const raisers = all("checks").filter(({ findings, held_ms }) => findings > 0 && held_ms > 0);
  expect(new Set(raisers.map(({ name }) => name))).toEqual(new Set(["light-check", "red-marker", "review"]));
  const saved = readFileSync(join(clone.dir, ".git/teamgate/rounds/reports/round-1.md"), "utf8");
  expect(saved).toContain("`lead` stopped by light-check; `claude` merged");
});

it("opens a pull request for each change, and speaks for a bound seat only with its own token", {
  timeout: LONG,
}, async () => {
  const play = await playing(
    {
      logins: { gemini: "maintainer" },
      policies: { "development-mode": "pr-per-change" },
      round: { docs: "echo changed >> README.md" },
    },
    { "src/index.ts": "export {};\n" },
  );
  const { run, build, world, ci, trace } = play;
  await run("round.ok", "round start --branch next --seats claude,codex,gemini --items 1,2");
  build("claude", { "src/a.ts": "export {};\n" });
  build("codex", { "src/b.ts": "export {};\n" });
  await run("round.ok", "round integrate");
  await run("review.posted", "review --as gemini");

  // The README is not behind the review line.
  expect((await run("round.failed", "round close")).failed).toMatchObject({
    step: "docs",
    reason: expect.stringContaining("README.md"),
  });
  const unreviewed = await teamgate(["round", "close"], { cwd: play.clone.dir, env: play.env });
  expect(unreviewed.stdout).toMatch(
    /^the close stopped at the review step: .* needs 1 more review.*ask .*gemini.* to run teamgate review --as/s,
  );
  await run("review.posted", "review --as gemini");
  expect((await run("round.failed", "round close")).failed).toMatchObject({
    step: "pull-request",
    repair: "set GITHUB_TOKEN or GH_TOKEN, or run gh auth login",
  });

  play.signIn("agents");
  ci.conclusion = "failure";
  expect((await play.close("round.failed")).failed).toMatchObject({ step: "ci", reason: "CI failed on #1" });
  ci.conclusion = "success";
  const unspoken = await play.close("round.failed");
  expect(unspoken.failed).toMatchObject({
    step: "ci",
    repair: expect.stringContaining("the review by gemini can only be posted from the account maintainer"),
  });

  play.signIn("maintainer");
  world.github.faults.fail("PUT /repos/acme/web/pulls/1/merge", { status: 502, after: true });
  await play.close("round.ok");
  expect(world.repo.pulls.map(({ branch, merged }) => [branch, merged])).toEqual([
    ["next-change-1", true],
    ["next-change-2", true],
  ]);
  expect([world.repo.read("main", "README.md"), trace("suites").length]).toEqual(["# Web\nchanged\n", 2]);
  expect(world.events().map(({ actor }) => actor.trust)).toEqual(["verified", "verified"]);
});

it("waits for workflows that nothing requires, and cannot be reopened once it is merged", {
  timeout: LONG,
}, async () => {
  const files = { "src/index.ts": "", ".github/workflows/ci.yml": "on: pull_request\n" };
  const { run, launch, build, world, out, signIn } = await playing({ round: INSTALLER }, files);
  world.repo.rulesets.splice(0);
  signIn("agents");
  await run("round.ok", "round start --branch next --seats claude,gemini --items 1");
  build("claude", { "src/a.ts": "export {};\n" });
  const { to: sha } = await run("round.ok", "round integrate");
  await run("review.posted", "review --as gemini");

  out.write({ running: "2.0.0" });
  const closing = launch("round close --install 1.0.0");
  await until(() => closing.seen.stdout || closing.seen.stderr.includes("ci: waiting"));
  expect(closing.seen.stdout + closing.seen.stderr).toContain("waiting for a workflow to begin");
  world.repo.postStatus({ sha, context: "teamgate/suite", state: "error" });
  world.repo.postCheckRun({ sha, name: "CI", conclusion: "success" });
  expect((await closing.ended).json.failed).toMatchObject({ step: "install" });
  await run("round.frozen", "round reopen");
  const { steps } = await run("round.ok", "round close");
  expect(steps.slice(-4, -1).map(({ detail }) => detail)).toEqual([
    "CI passed",
    expect.stringContaining("#1 is merged"),
    expect.stringContaining("nothing installed"),
  ]);
});

it("does not merge a head that was pushed after the checks", { timeout: LONG }, async () => {
  const { run, build, world, signIn } = await playing({}, { "src/index.ts": "" });
  world.repo.rulesets.splice(0);
  signIn("agents");
  await run("round.ok", "round start --branch next --seats claude,gemini --items 1");
  build("claude", { "src/a.ts": "export {};\n" });
  await run("round.ok", "round integrate");
  await run("review.posted", "review --as gemini");

  const held = world.github.faults.hold("PUT /repos/acme/web/pulls/1/merge");
  const closing = run("round.failed", "round close");
  await held.reached;
  const [pr] = world.repo.pulls;
  pr.push({ message: "Slipped in" });
  held.release();
  expect([(await closing).failed.step, pr.merged]).toEqual(["merge", false]);
});

it("stops when CI does not report in time, and while the pull request is closed", { timeout: LONG }, async () => {
  const { run, build, world, signIn } = await playing({ round: { "ci-timeout": "1ms" } }, { "src/index.ts": "" });
  signIn("agents");
  await run("round.ok", "round start --branch next --seats claude,gemini --items 1");
  build("claude", { "src/a.ts": "export {};\n" });
  await run("round.ok", "round integrate");
  await run("review.posted", "review --as gemini");

  expect((await run("round.failed", "round close")).failed).toMatchObject({
    step: "ci",
    reason: "after 1 ms, pull request #1 is still waiting for CI",
    repair: expect.stringContaining("raise round.ci-timeout"),
  });

  const [pr] = world.repo.pulls;
  pr.close();
  expect((await run("round.failed", "round close")).failed).toMatchObject({
    step: "pull-request",
    reason: "pull request #1 was closed without merging the round's commit",
    repair: expect.stringContaining("reopen it on GitHub"),
  });

  pr.reopen();
  world.repo.postCheckRun({ sha: pr.head, name: "CI", conclusion: "success" });
  await world.settle();
  await run("round.ok", "round close");
  expect(world.repo.pulls.map(({ merged }) => merged)).toEqual([true]);
});
