import { describe, expect, it } from "vitest";
import { threadPath } from "../../core/ledger/paths.js";
import { expectExit, teamgate } from "../support/cli.js";
import { tempDir } from "../support/git-repo.js";
import { openWorld, RED_MARKER } from "../support/world.js";

const LEDGER = "teamgate/ledger";
const MARKERS = "markers/0000.jsonl";

async function hosted(host = "App") {
  const world = await openWorld(host, { settings: "suites: [CI]" });
  const [cwd, token] = [tempDir(), world.github.userToken("maintainer")];
  const run = (args, env = {}) =>
    teamgate([...args.split(" "), ...(args.includes("--repo") ? [] : ["--repo", "acme/web"])], {
      cwd,
      env: { GITHUB_API_URL: world.github.url, GH_TOKEN: token, ...env },
    });
  return { world, run };
}

describe("teamgate status and log", () => {
  it("say what blocks, who can act and what happened, and write nothing", async () => {
    const { world, run } = await hosted();
    const [fix, unsigned] = [await world.open(), await world.open({ commits: [{ message: "Unsigned" }] })];
    world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    await world.say(fix, "lead", `/teamgate claim R1\n/teamgate fix R1 ${fix.head}`);
    unsigned.comment("maintainer", "/teamgate red main not \u001b[2J run yet");
    world.github.calls.reset();

    const [all, passing, blocked, log, markers] = await Promise.all(
      ["status", `status ${fix.number} --json`, `status #${unsigned.number}`, "log", "log --markers --json"].map(
        (args) => run(args),
      ),
    );
    expectExit(all, "status.listed");
    expect(all.stdout).toMatch(/^main is red; watching CI\n\nR1 on main .* claimed by lead\n/);
    expect(all.stdout).toMatch(/2 open pull requests, 1 blocked\n- #2 signatures refused: .*\n- #2 red-marker refused/);
    expectExit(passing, "status.passed");
    expect(passing.json).toMatchObject({
      markers: [{ id: "R1", fixes: [1] }],
      pulls: [{ pull: 1, verdict: "passed" }],
    });
    expectExit(blocked, "status.blocked");
    expect(blocked.stdout).toContain("or the lead (lead) comments on it:");
    expect(blocked.stdout).toContain(`/teamgate fix R1 ${unsigned.head}`);
    expect(blocked.stdout).toContain("lead is repairing it, so do not start a second repair");
    expect(blocked.stdout).not.toContain("\u001b");
    expectExit(log, "log.printed");
    expect(log.stdout).toMatch(
      /UTC {2}Teamgate raised R1 on main at \w+: CI failed\n[\s\S]*#1 lead \(declared\) ran fix/,
    );
    expect(markers.json.events.map(({ event }) => event.type.slice(7))).toEqual([
      "raised",
      "tracked",
      "claimed",
      "admitted",
    ]);
    expect(world.github.calls.writes).toBe(0);
  });

  it("keeps a file's events in their order, whatever their times", async () => {
    const { world, run } = await hosted();
    world.repo.runWorkflow({ conclusion: "failure" });
    await world.settle();
    const dated = world.repo.read(LEDGER, MARKERS).replace(/"at":"\d{4}/, '"at":"2999');
    world.repo.commit(LEDGER, { files: { [MARKERS]: dated } });
    const { events } = (await run("log --json")).json;
    expect(events.map(({ event }) => event.type)).toEqual(["marker.raised", "marker.tracked"]);
  });

  it("lists the Action's results for one read each", async () => {
    const { world, run } = await hosted("Action");
    const unseen = world.repo.openPull({ head: "unseen" });
    world.github.outbox.take();
    await world.open();
    const { json } = await run("status --json");
    expect(json.pulls.map(({ pull, verdict }) => [pull, verdict])).toEqual([
      [2, "passed"],
      [unseen.number, "waiting"],
    ]);

    for (let count = 0; count < 40; count += 1) {
      const { head } = world.repo.openPull({ head: `more-${count}` });
      for (const context of ["teamgate/signatures", "teamgate/review"])
        world.repo.postStatus({ sha: head, context, state: "pending" });
    }
    world.github.calls.reset();
    await run("status");
    expect(world.github.calls.matching("/commits/").length).toBeLessThanOrEqual(42 + 10);
  });

  it("name what stops them", async () => {
    const { world, run } = await hosted();
    world.github.createRepo("acme/bare");
    const files = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [threadPath(index + 1), "\n"]));
    world.repo.commit(LEDGER, { from: null, files });
    const cases = [
      ["status 9", "status.no-pull"],
      ["status one", "status.invocation"],
      ["status --repo acme/bare", "status.file"],
      ["status --repo acme/none", "status.github"],
      ["log 1 --markers", "log.invocation"],
      ["log --repo acme/none", "log.github"],
      ["log", "log.too-large"],
      ["ledger repair", "ledger.too-large"],
      ["ledger repair ../README.md", "ledger.invocation"],
      ["ledger repair", "ledger.token", { GH_TOKEN: "" }],
    ];
    await Promise.all(cases.map(async ([args, exit, env]) => expectExit(await run(`${args} --json`, env), exit)));
    expectExit(await run(`ledger repair ${threadPath(7)}`), "ledger.whole");
  });
});

describe("teamgate ledger repair", () => {
  it("restores the branch and quarantines damage, on the record, and says how statuses follow", async () => {
    const { world, run } = await hosted();
    const { repo } = world;
    const pr = await world.open();
    await world.say(pr, "maintainer", "/teamgate red main broken");
    const whole = repo.read(LEDGER, MARKERS);
    repo.deleteBranch(LEDGER);
    await world.resync();
    const [status, log, dry] = await Promise.all(
      ["status", "log --json", "ledger repair --dry-run"].map((args) => run(args)),
    );
    expectExit(status, "status.undecided");
    expectExit(log, "log.ledger");
    expectExit(dry, "ledger.needed");
    expect([dry.stdout, repo.tip(LEDGER)]).toEqual(["Would restore the branch teamgate/ledger\n", undefined]);

    world.github.faults.fail(/^POST .*\/git\/refs$/, { status: 422, message: "Repository rule violations found" });
    const refused = await run("ledger repair --json");
    expectExit(refused, "ledger.github");
    expect(refused.json.error.repair).toContain("/teamgate repair");
    const restored = await run("ledger repair");
    expectExit(restored, "ledger.repaired");
    expect(restored.stdout).toContain("comment /teamgate recheck on any issue");
    await world.say(repo.issues[0], "maintainer", "/teamgate recheck");
    expect(pr.result(RED_MARKER).title).toMatch(/^R1: /);

    repo.commit(LEDGER, { files: { [MARKERS]: `SECRET-1\n${whole}{"v":3}\n` } });
    const unreadable = await run("log");
    expectExit(unreadable, "log.unreadable");
    expect(unreadable.stdout).toContain(`${MARKERS}, line 1, is damaged`);
    const first = await run("ledger repair --json");
    expectExit(first, "ledger.newer");
    expect(first.json).toMatchObject({ quarantined: [{ line: 1 }], newer: [{ file: MARKERS, line: 4 }] });
    await run("ledger repair --include-newer");
    expect(repo.read(LEDGER, MARKERS)).toBe(whole);
    expect(repo.read(LEDGER, `quarantine/${MARKERS}.txt`)).toBe('SECRET-1\n{"v":3}\n');
    const repairs = world.events().filter(({ type }) => type === "ledger.repaired");
    expect(repairs).toMatchObject(Array(3).fill({ actor: { login: "maintainer", owner: true } }));
  });
});
