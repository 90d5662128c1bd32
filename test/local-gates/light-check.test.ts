import { spawn, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { expectExit } from "../support/cli.js";
import { gatedRepo, isAlive, pause, RUNNER, until } from "../support/local-checks.js";

const CHECK = ["light-check", "--json"];
const slotsOf = (repo) => repo.notesIn(".").filter((name) => name.startsWith("light-slot"));

it("passes any file name as one argument, with the exit ids, and names what it did not check", async () => {
  const test = `echo "noise"; echo "$TEAM_EXIT_IDS" > "$OUT/ids"; ${RUNNER}`;
  const repo = gatedRepo({ typecheck: "echo typed", test }, { "test/exit-codes.test.ts": "" });
  const names = ["test/$(touch pwned) `id`;.test.ts", 'test/it\'s "a b" *.test.ts'];
  repo.write(Object.fromEntries(["-x.test.ts", ...names, "yarn.lock", "hunter1"].map((name) => [name, ""])));
  repo.write({ "src/a.ts": "// exit: a.b\nhunter2" });
  repo.writeNotes({ "private-patterns.txt": "hunter\\d", "hourly-suite/RED": "", "hub-sweep/RED-other": "" });

  const result = await repo.run(CHECK);
  expectExit(result, "light-check.passed");
  expect(repo.trace("ran")).toEqual(["./-x.test.ts", ...names, "test/exit-codes.test.ts"]);
  expect([repo.trace("ids"), existsSync(join(repo.dir, "pwned"))]).toEqual([["a.b"], false]);
  expect(result.json).toMatchObject({
    unaccounted: ["[withheld]", "src/a.ts", "yarn.lock"],
    private: ["src/a.ts:2 pattern 1"],
  });
  expect(result.stderr).toContain("hourly-suite/RED stops every merge");
  expect(result.stderr).not.toMatch(/hunter|RED-other/);
});

it("finds the failing file by running each alone, and stops at a failed type check", async () => {
  const repo = gatedRepo({ typecheck: '[ -z "$BROKEN" ]' });
  repo.write({ "test/a.test.ts": "", "test/b.test.ts": "FAIL" });
  const types = await repo.run(CHECK, { BROKEN: "1" });
  expect([types.json.failure.step, repo.trace("ran")]).toEqual(["typecheck", []]);
  const tests = await repo.run(CHECK);
  expectExit(tests, "light-check.failed");
  expect(tests.json.failure).toEqual({ step: "tests", files: ["test/b.test.ts"] });
});

it("runs the suite for a path that is mapped to it", async () => {
  const repo = gatedRepo({ suite: 'echo all > "$OUT/ran"; exit 3', map: { "*.lock": "suite" } }, { "a.test.ts": "" });
  repo.write({ "yarn.lock": "" });
  expectExit(await repo.run(CHECK), "light-check.failed");
  expect(repo.trace("ran")).toEqual(["all"]);
});

it("lets four of ten contenders run at a time, over slots whose owners are dead or missing", async () => {
  const inside = 'mkdir -p "$OUT/in/$$"; ls "$OUT/in" | wc -l >> "$OUT/counts"';
  const repo = gatedRepo({ typecheck: `${inside}; ${pause("started")}; rmdir "$OUT/in/$$"` });
  repo.writeNotes({
    "light-slot-1.lock/owner": `${spawnSync("true").pid}\n`,
    "light-slot-2.lock/stray": "",
    "light-slot-3.lock/owner": "",
    "light-slot-4.lock/owner": `${process.pid}\nstarted long before this process\n`,
  });
  const checks = Array.from({ length: 10 }, () => repo.launch(CHECK));
  const waiting = () => checks.filter(({ seen }) => seen.stderr.includes("waiting for")).length;
  await until(() => repo.trace("started").length >= 4 && waiting() >= 6);
  expect(repo.trace("started")).toHaveLength(4);

  repo.letGo();
  for (const { ended } of checks) expectExit(await ended, "light-check.passed");
  expect([repo.trace("counts").length, Math.max(...repo.trace("counts").map(Number))]).toEqual([10, 4]);
  expect(slotsOf(repo)).toEqual([]);
});

it.each([
  ["SIGINT", "typecheck", "light-check.interrupted"],
  ["SIGTERM", "test", "light-check.terminated"],
  ["SIGHUP", "test", "light-check.terminated"],
])("frees its slot and ends its command on repeated %s during %s", async (signal, step, exit) => {
  // The command sends the signal again as it is being ended, while the slot is still held.
  const repo = gatedRepo({ [step]: `trap 'kill -${signal.slice(3)} $PPID; exit' TERM; ${pause("pid")}` });
  repo.write({ "a.test.ts": "" });
  const check = repo.launch(CHECK);
  await until(() => repo.trace("pid").length > 0);
  expect(slotsOf(repo)).toHaveLength(1);
  expectExit(await check.stop(signal), exit);
  expect([slotsOf(repo), isAlive(repo.trace("pid")[0])]).toEqual([[], false]);
});

it("takes its command with it when it is killed outright, even as that command starts", async () => {
  const repo = gatedRepo({ typecheck: `echo $$ > "$OUT/pid"; kill -KILL $PPID; ${pause("paused")}` });
  await repo.run(["light-check"]);
  expect(repo.trace("pid")).toHaveLength(1);
  await until(() => !isAlive(repo.trace("pid")[0]));
});

it("ends its own process tree at the time limit, and no other", async () => {
  const bystander = spawn("sleep", ["60"]);
  onTestFinished(() => void bystander.kill());
  // With job control, bash puts the child in a process group of its own.
  const repo = gatedRepo({ typecheck: `bash -c 'set -m; sleep 60 & echo $! > "$OUT/pid"; wait'` });
  // On a loaded machine a short limit can pass before the command starts.
  for (let minutes = 0.005; repo.trace("pid").length === 0; minutes *= 4) {
    expectExit(await repo.run(CHECK, { LIGHT_CHECK_MAX_MIN: String(minutes) }), "light-check.timed-out");
  }
  expect([isAlive(repo.trace("pid")[0]), isAlive(bystander.pid), slotsOf(repo)]).toEqual([false, true, []]);
});

it("says what it lacks", async () => {
  const repo = gatedRepo({ test: undefined });
  repo.withRemote();
  repo.commit("Test", { "a.test.ts": "" });
  const bad = { GATE_PRIVATE_PATTERNS: "missing.txt" };
  expectExit(await repo.run(CHECK), "light-check.no-command");
  expectExit(await repo.run(CHECK, bad), "light-check.patterns");
  expectExit(await repo.run(CHECK, { GATE_BASE: "nowhere" }), "light-check.base");
  expectExit(await repo.run(["push-gate", "--json"]), "push-gate.no-command");
  expectExit(await repo.run(["hourly-suite", "--json"]), "hourly-suite.no-command");
});
