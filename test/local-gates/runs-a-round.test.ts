import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { expectExit } from "../support/cli.js";
import { repoAt } from "../support/git-repo.js";
import { gatedRepo, pause, until } from "../support/local-checks.js";
import { INSTALLER, ROUND_GATES, roundIn } from "../support/round.js";
import { TEAM_FILE } from "../support/team.js";

function local(settings = {}, gates = {}) {
  const files = { ".github/team.yaml": TEAM_FILE, "src/a.ts": "one\n" };
  const repo = gatedRepo({ ...ROUND_GATES, ...gates }, files, settings);
  return { repo, ...roundIn(repo.dir, repo.out) };
}

async function stopped({ child, ended }, signal, exit) {
  child.kill(signal);
  expectExit(await ended, exit);
}

it("gives each item to one of several seats that ask at once, after a torn line too", async () => {
  const { run, events, recordPath, worktree } = local({ policies: { "borrow-seat": true } });
  await run("round.no-round", "round status");
  await run("next.no-round", "next --seat claude");
  await run("seat.no-round", "seat claude idle");
  await run("review.no-round", "review --as gemini");
  await run("round.seat", "round start --branch r --seats cluade --items 1");
  for (const branch of ["origin/main", "teamgate/ledger"])
    await run("round.branch", "round start --seats claude --items 1 --branch", branch);
  await run("round.ok", "round start --branch r --seats CLAUDE, --items", "1, 2,3,3");
  appendFileSync(recordPath, '{"v":1,"at":"20');

  const taken = await Promise.all(
    ["claude", "codex", "claude", "codex"].map((seat) => run("next.ok", "next --seat", seat)),
  );
  expect(taken.map(({ item }) => item).sort()).toEqual(["1", "2", "3", null]);
  expect(events("item.assigned")).toHaveLength(3);
  expect(worktree("codex").git("branch", "--show-current")).toBe("teamgate/round-1/codex");
  const { item } = await run("next.ok", "next --seat claude --mine");
  expect((await run("next.ok", "next --seat claude --release")).item).toBe(item);
  await run("round.already-open", "round start --branch s --seats claude --items 1");
  await run("next.seat", "next --seat nobody");
  await run("seat.seat", "seat gemini working");

  writeFileSync(recordPath, readFileSync(recordPath, "utf8").replace('"timed"', '"timed'));
  expect((await run("round.record", "round status")).error.message).toContain("0001.jsonl, line 2, is damaged");
});

it("gives a seat that waits the item that another gives back", async () => {
  const { run, launch, events } = local();
  await run("round.ok", "round start --branch r --seats claude,codex --items 1");
  await run("next.ok", "next --seat claude");
  const waiting = launch("next --seat codex --wait");
  await until(() => events("seat.reported").some(({ seat }) => seat === "codex"));
  await run("next.ok", "next --seat claude --release");
  expect((await waiting.ended).json).toEqual({ seat: "codex", item: "1" });
});

it("sends a seat that waited through the start of another round to its new worktree", async () => {
  const { run, launch, events, recordPath } = local();
  await run("round.ok", "round start --branch r --seats claude");
  const waiting = launch("next --seat claude --wait");
  // Paused between two polls, so that it does not see the first round closed.
  await until(() => events("notified").length > 0 && !existsSync(join(recordPath, "../../round-record.lock")));
  waiting.child.kill("SIGSTOP");
  await run("round.ok", "round close --abandon restart");
  const { seats } = await run("round.ok", "round start --branch s --seats claude --items 1");
  waiting.child.kill("SIGCONT");
  expect((await waiting.ended).stderr).toContain(`commit your work in ${seats[0].worktree},`);
});

it("sends back a conflict, an unsigned commit and a batch that is not done, with the branch checked out", async () => {
  const { repo, run, build, worktree } = local({ policies: { done: { batch: ["suite"] } } });
  await run(
    "round.ok",
    "round start --branch feat/x --seats claude,codex,lead,gemini --builders claude,codex,lead,gemini --items 1",
  );
  build("claude", { "src/a.ts": "two\n" });
  build("codex", { "src/a.ts": "three\n" });
  worktree("lead").commit("Leak SECRET-1");
  build("gemini", { "src/b.ts": "BROKEN\n" });
  const { results } = await run("round.stopped", "round integrate");
  expect(Object.fromEntries(results.map(({ seat, stopped_by }) => [seat, stopped_by]))).toEqual({
    claude: null,
    codex: "conflict",
    lead: "signatures",
    gemini: "done.batch",
  });
  expect(JSON.stringify(results)).not.toContain("SECRET-1");
  expect([repo.git("status", "--porcelain"), readFileSync(`${repo.dir}/src/a.ts`, "utf8")]).toEqual(["", "two\n"]);

  // A reviewer that died leaves no findings file, and another's review does not make up for it.
  await run("review.refused", "review --as gemini --findings none.json");
  await run("review.posted", "review --as codex-reviewer");
  expect((await run("round.failed", "round close")).failed.reason).toContain("gemini (declared) could not be read");
  expect((await run("round.ok", "round reopen")).state).toBe("open");
  expect(await run("round.ok", "round close --abandon", "too late")).toMatchObject({ closed: true, unfinished: ["1"] });
});

it("starts from an old branch brought up to date, which is then the tip for every local gate", async () => {
  const typecheck = `[ ! -e src/last.ts ] || [ ! -e src/b.ts ] || kill -KILL $PPID`;
  const { repo, run, build, events, worktree } = local(
    { policies: { "development-mode": "pr-per-change" } },
    { typecheck },
  );
  repo.git("branch", "r");
  repo.git("update-ref", "refs/remotes/origin/main", repo.commit("Merged since", { "since.txt": "" }));
  await run("round.ok", "round start --branch r --seats claude,codex --items 1");
  expect(worktree("claude").git("rev-parse", "HEAD")).toBe(repo.git("rev-parse", "origin/main"));

  // The first merge is on the record, though the batch is killed during the second's check.
  const merged = build("claude", { "src/b.ts": "BROKEN\n" });
  build("codex", { "src/last.ts": "" });
  await repo.run(["round", "integrate"]);
  expect(events("batch.ended")).toMatchObject([{ results: [{ seat: "claude", stopped_by: null }] }]);

  const selected = await repo.run(["select", "--json"], {}, { cwd: worktree("claude").dir });
  expect(selected.json.base).toBe(merged);
  const pass = await run("hourly-suite.red", "hourly-suite");
  expect(pass).toMatchObject({ commit: repo.git("rev-parse", "r"), marker: "hourly-suite/RED" });
});

it("takes in what the remote already has, and shows only the steps of the latest freeze", async () => {
  const { repo, run, build, worktree } = local();
  repo.writeNotes({ "private-patterns.txt": "hunter" });
  await run("round.ok", "round start --branch r --seats claude,gemini --items 1");
  build("claude", { "src/b.ts": "BROKEN\n" });
  await run("round.ok", "round integrate");
  await run("review.posted", "review --as gemini");
  expect((await run("round.failed", "round close")).failed.step).toBe("suite");

  await run("round.ok", "round reopen");
  repo.git("update-ref", "refs/remotes/origin/main", repo.commit("Thank hunter"));
  worktree("claude").git("merge", "-q", "origin/main");
  build("claude", { "src/b.ts": "\n" });
  await run("round.ok", "round integrate");
  const { steps } = await run("round.failed", "round close");
  expect(steps.map(({ step, ok }) => `${step} ${ok}`)).toEqual(["freeze true", "review false"]);
});

it("merges, tells and reports while it runs, and stops on signals", async () => {
  const policies = { "batch-interval": "300ms", "hourly-suite": "off", "idle-to-owner": "1s" };
  const { repo, run, launch, build, events, trace, recordPath } = local({ policies });
  const { started_at } = await run("round.ok", "round start --branch r --seats claude,codex-reviewer --items 1");
  const earlier = new Date(Date.parse(started_at) - 3 * 24 * 3600_000).toISOString();
  writeFileSync(recordPath, readFileSync(recordPath, "utf8").replace(started_at, earlier));
  const commit = build("claude", { "src/b.ts": "export {};\n" });

  const running = launch("round run");
  await until(() => events("batch.ended").length > 0 && trace("told").some((line) => line.includes("the report of")));
  await run("round.running", "round run");
  for (const [signal, exit] of [
    ["SIGINT", "next.interrupted"],
    ["SIGTERM", "next.terminated"],
  ]) {
    await run("seat.ok", "seat codex-reviewer held");
    const waiting = launch("next --seat codex-reviewer --wait");
    await until(() => events("seat.reported").at(-1).state === "idle");
    await stopped(waiting, signal, exit);
  }
  await stopped(running, "SIGTERM", "round.ok");
  expect(repo.git("rev-parse", "r^2")).toBe(commit);
  expect(trace("told").filter((line) => /^to the owner: no seat|has nothing to take/.test(line))).toHaveLength(2);
  expect([trace("suites"), repo.notesIn("").filter((name) => name.endsWith(".lock"))]).toEqual([[], []]);
});

it.each([
  ["SIGINT", "interrupted"],
  ["SIGTERM", "terminated"],
])("leaves the branch alone when %s stops a batch, and says so of an install", async (signal, exit) => {
  const settings = { round: { install: pause("installing"), version: "echo 2.0.0" } };
  const { repo, run, launch, build, trace } = local(settings, { typecheck: pause("checking") });
  await run("round.ok", "round start --branch r --seats claude --items 1");
  build("claude", { "src/b.ts": "export {};\n" });
  const [batch, install] = [launch("round integrate"), launch("install 1.0.0 --rollback slow")];
  await until(() => trace("checking").length + trace("installing").length === 2);
  await Promise.all([stopped(batch, signal, `round.${exit}`), stopped(install, signal, `install.${exit}`)]);
  expect([repo.git("rev-parse", "r"), repo.git("worktree", "list").split("\n").length]).toEqual([repo.start, 2]);
  expect(trace("told")).toContain("to the lead (lead): the rollback from 2.0.0 to 1.0.0 has begun: slow");
});

it("stops on a signal when reading its record takes longer than the time between two polls", async () => {
  const { run, launch, recordPath } = local({ policies: { "ack-timeout": "1ms" } });
  await run("round.ok", "round start --branch r --seats claude");
  const report = { v: 1, at: new Date().toISOString(), type: "seat.reported", seat: "claude", state: "working" };
  appendFileSync(recordPath, `${JSON.stringify(report)}\n`.repeat(20_000));
  const running = launch("round run");
  await until(() => existsSync(join(recordPath, "../../round-run.lock")));
  await stopped(running, "SIGTERM", "round.ok");
});

it("installs only what it can compare, and what is done", async () => {
  const round = { ...INSTALLER, install: `test 'v{version}' != v3.0.0 && ${INSTALLER.install}` };
  const { repo, run, trace } = local({ round, policies: { done: { release: ['test -e "$OUT/ready"'] } } });
  await Promise.all([local().run("install.no-command", "install 1.0.0"), run("install.version", "install 1.10.0")]);
  repoAt(repo.out).write({ running: "1.9.0\r\n" });
  expect((await run("install.refused", "install 1.10.0 --rollback", "not one")).message).toContain("done.release");
  repoAt(repo.out).write({ ready: "" });
  expect(await run("install.ok", "install 1.10.0")).toMatchObject({ outcome: "installed", from: "1.9.0" });
  await run("install.failed", "install 3.0.0");
  expect(trace("running")).toEqual(["1.10.0"]);
});
