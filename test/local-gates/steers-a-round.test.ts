import { existsSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { repoAt } from "../support/git-repo.js";
import { gatedRepo } from "../support/local-checks.js";
import { ROUND_GATES, roundIn } from "../support/round.js";
import { TEAM_FILE } from "../support/team.js";

function local(gates = {}) {
  const repo = gatedRepo({ ...ROUND_GATES, ...gates }, { ".github/team.yaml": TEAM_FILE, "src/a.ts": "one\n" });
  const as = (seat) => roundIn(repo.dir, repo.out, { TEAMGATE_SEAT: seat }).run;
  return { repo, as, ...roundIn(repo.dir, repo.out) };
}

it("sends rejected work back to its builder, who then goes on with the item it had begun", async () => {
  const { run, as, build } = local();
  const claude = as("Claude");
  await run("round.ok", "round start --branch r --seats claude --items 1,2");
  await claude("next.ok", "next");
  build("claude", { "test/a.test.ts": "// FAIL\n" });
  expect((await claude("next.ok", "next")).item).toBe("2");
  await run("round.stopped", "round integrate");
  expect(await claude("next.ok", "next")).toMatchObject({ item: "1", returned: expect.stringContaining("a.test.ts") });
  build("claude", { "test/a.test.ts": "// passes\n" });
  expect(await claude("next.ok", "next")).toEqual({ seat: "claude", item: "2" });
  expect((await run("round.ok", "round status")).items.map(({ state }) => state)).toEqual(["done", "assigned"]);
});

it("does not let a seat finish work that was rejected while it still held the item", async () => {
  const { run, as, worktree } = local();
  await run("round.ok", "round start --branch r --seats claude --items 1");
  await run("next.ok", "next --seat claude");
  worktree("claude").commit("Unsigned");
  await run("round.stopped", "round integrate");
  expect((await as("claude")("seat.ok", "seat done")).finished).toEqual([]);
  expect((await run("next.ok", "next --seat claude")).item).toBe("1");
});

it("merges only the admitted branch, once, and leaves the marker for the lead to clear", async () => {
  const { repo, run, as, build } = local();
  const [lead, claude] = [as("lead"), as("claude")];
  await lead("red-admit.no-round", "red admit claude --reason fix");
  await run("round.ok", "round start --branch r --seats claude,codex");
  await lead("red-admit.no-marker", "red admit claude --reason fix");
  repo.writeNotes({ "hourly-suite/RED": `${repo.start}\n` });
  build("claude", { "src/b.ts": "" });
  build("codex", { "src/c.ts": "" });
  await claude("red-admit.refused", "red admit claude --reason mine");
  await lead("red-admit.seat", "red admit gemini --reason fix");
  await lead("red-admit.admitted", "red admit teamgate/round-1/claude --reason fix");
  const stops = async () =>
    (await run("round.stopped", "round integrate")).results.map(({ seat, stopped_by }) => `${seat} ${stopped_by}`);
  expect(await stops()).toEqual(["codex red-marker", "claude null"]);
  build("claude", { "src/d.ts": "" });
  expect(await stops()).toEqual(["claude red-marker", "codex red-marker"]);

  await claude("red-clear.refused", "red clear RED --by lead --reason mine");
  await run("red-clear.refused", "red clear RED --by codex --reason mine");
  const { seat, record } = await lead("red-clear.cleared", "red clear RED --reason fixed");
  expect([seat, readFileSync(record, "utf8")]).toEqual(["lead", expect.stringContaining("\nseat: lead\n")]);
});

it("gives an added item, with its text, only to a seat of its role", async () => {
  const { run } = local();
  await run("round.ok", "round start --branch r --seats claude,gemini");
  await run("round.ok", "round add 1 --role Reviewer --text", "Read the plan");
  await run("round.item", "round add 1");
  await run("round.item", "round add 2 --role writer");
  await run("next.invocation", "next");
  await run("seat.invocation", "seat claude");
  expect((await run("next.ok", "next --seat claude")).item).toBeNull();
  expect(await run("next.ok", "next --seat gemini")).toEqual({ seat: "gemini", item: "1", text: "Read the plan" });
});

it("runs the install in a builder's worktree, or else links the checkout's modules", async () => {
  const [installed, linked] = [local({ install: "touch installed" }), local()];
  linked.repo.write({ "node_modules/left-pad/index.js": "" });
  for (const { run } of [installed, linked]) await run("round.ok", "round start --branch r --seats claude");
  expect(existsSync(`${installed.worktree("claude").dir}/installed`)).toBe(true);
  expect(existsSync(`${linked.worktree("claude").dir}/node_modules/left-pad/index.js`)).toBe(true);
  expect(linked.worktree("claude").git("status", "--porcelain")).toBe("");
});

it("lists a round's findings without GitHub", async () => {
  const { repo, run, build } = local();
  await run("findings.no-round", "findings --round");
  await run("round.ok", "round start --branch r --seats claude,gemini");
  build("claude", { "src/b.ts": "" });
  await run("round.ok", "round integrate");
  repoAt(repo.out).write({ "found.yml": "- { title: Drops a row, path: src/b.ts, line: 1 }\n" });
  await run("review.posted", "review --as gemini --findings ../found.yml");
  const round = { number: 1, findings: [{ id: "F1", path: "src/b.ts", line: 1, blocks: true }] };
  expect(await run("findings.listed", "findings --round")).toMatchObject({ round });
});

it("fails to list findings in an open round when GitHub cannot be asked, and names --round", async () => {
  const { run } = local();
  await run("round.ok", "round start --branch r --seats claude");
  expect((await run("findings.invocation", "findings")).error.repair).toContain("teamgate findings --round");
});

it("ends an admission when the suite fails on another commit", async () => {
  const { repo, run, as, build } = local();
  await run("round.ok", "round start --branch r --seats claude");
  repo.writeNotes({ "hourly-suite/RED": `${repo.start}\n` });
  const fix = build("claude", { "src/b.ts": "" });
  await as("lead")("red-admit.admitted", "red admit claude --reason fix");
  repo.writeNotes({ "hourly-suite/RED": `${fix}\n` });
  expect((await run("round.stopped", "round integrate")).results).toMatchObject([{ stopped_by: "red-marker" }]);
});

it("warns when a builder's install fails, and still starts the round", async () => {
  const { repo, run } = local({ install: "exit 3" });
  const { stderr } = await repo.run(["round", "start", "--branch", "r", "--seats", "claude"]);
  expect(stderr).toMatch(/warning: gates.install exited with 3 in .*round-1\/claude; run it there again: exit 3/);
  expect((await run("round.ok", "round status")).state).toBe("open");
});
