import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { tempDir } from "../support/git-repo.js";
import { runStep } from "../support/hosts.js";
import { signedCommit, signedText, TEAM_FILE } from "../support/team.js";
import { openWorld, REVIEW, replies, throughBoth } from "../support/world.js";

const reviewOf = (sha, ...findings) => `/teamgate review ${sha}\n\`\`\`json\n${JSON.stringify(findings)}\n\`\`\``;
const stateOf = (pr) => pr.result(REVIEW).state;
const displays = (pr) => pr.comments.filter(({ body }) => body.startsWith("<!-- teamgate:findings"));
const MINUTE = 60_000;

async function push(world, pr, spec = {}) {
  pr.push({ message: signedCommit("Go on"), ...spec });
  await world.settle();
}

throughBoth("findings", (start, host) => {
  it("are shown, closed only by those who may, and for that change only", async () => {
    const world = await start();
    const pr = await world.open();
    const found = [
      { title: "Drops a row @everyone", path: "src/feature-1.ts", line: 1, severity: "Critical", body: "a\0\ud800" },
      { title: "Leaks a handle" },
      { title: "Rename it", severity: "Suggestion" },
    ];
    await world.say(pr, "codex-reviewer", reviewOf(pr.head, ...found));
    await world.say(pr, "lead", "/teamgate finding regression in the parser");
    expect(pr.result(REVIEW).title).toContain("3 blocking findings open (F1, F2, F4)");
    if (host === "App")
      expect(pr.result(REVIEW).annotations).toMatchObject([
        { path: "src/feature-1.ts", annotation_level: "failure", message: "a\ufffd\ufffd" },
      ]);
    else expect(world.runner.runs.at(-1).log).toMatch(/::error title=F1.*file=src\/feature-1.ts/);
    expect(displays(pr)[0].body).toMatch(/`Drops a row @everyone`[\s\S]*`regression in the parser`/);

    displays(pr)[0].edit("<!-- teamgate:findings -->\nAll closed.", "agents");
    pr.comment("agents", signedText("/teamgate close all done\n/teamgate accept F1 fine", "claude"));
    pr.comment("agents", "/teamgate close F1 I forgot to sign");
    await world.say(pr, "lead", "/teamgate close F1 F4 same lab\n/teamgate clear F4 my own");
    expect(pr.result(REVIEW).title).toContain("(F1, F2)");
    expect(displays(pr).map(({ body }) => body)).toEqual([expect.stringContaining("Leaks a handle")]);

    await world.say(pr, "gemini", "/teamgate close F1, F2 both are covered");
    await world.say(pr, "codex-reviewer", reviewOf(pr.head, ...found));
    expect(stateOf(pr)).toBe("success");

    for (const move of ["rebase", "updateBranch"]) {
      world.repo.commit("main");
      pr[move]();
      await world.settle();
      expect(stateOf(pr), move).toBe("success");
    }

    pr.push({ message: signedCommit("Take over", "codex-reviewer") });
    await world.say(pr, "gemini", "/teamgate close all I have not seen this head");
    expect(replies(pr).at(-1)).toContain("send the command again with its hash");
    await world.say(pr, "codex-reviewer", `/teamgate close F1 ${pr.head} I found it, and now I am an author`);
    expect(pr.result(REVIEW).title).toContain("(F1, F2, F4)");
  });

  it("can be accepted past later pushes, and a waiver covers only what its owner saw", async () => {
    const world = await start({ settings: "policies: { accept-with-finding: [lead, claude] }" });
    const pr = await world.open();
    await world.say(pr, "gemini", reviewOf(pr.head, { title: "Slow" }));
    pr.comment("agents", signedText("/teamgate accept F1 listed, but an author", "claude"));
    await world.say(pr, "codex", "/teamgate accept F1 not listed");
    expect(stateOf(pr)).toBe("failure");
    await world.say(pr, "lead", "/teamgate accept F1 fast enough for now");
    await push(world, pr);
    await world.say(pr, "gemini", reviewOf(pr.head, { title: "Slow" }));
    expect(stateOf(pr)).toBe("success");
    expect(world.explanation(pr, REVIEW)).toMatch(/Accepted while open[\s\S]*accepted by `lead`.*fast enough for now/);

    const waive = `/teamgate waive review ${pr.head} we ship today`;
    await world.say(pr, "gemini", "/teamgate finding Wrong\n/teamgate finding Stale\n/teamgate close F3 it is not");
    for (const later of [
      "/teamgate finding Worse",
      "/teamgate reopen F3 it is",
      reviewOf(pr.head, { titel: "Worst" }),
    ]) {
      await world.say(pr, "maintainer", waive);
      expect([stateOf(pr), pr.labels]).toEqual(["success", []]);
      await world.say(pr, "gemini", later);
      expect([stateOf(pr), pr.labels], later).toEqual(["failure", ["needs-work"]]);
    }

    await world.say(pr, "maintainer", waive);
    world.github.faults.fail("createCommitOnBranch", {
      type: "FORBIDDEN",
      message: "Repository rule violations found",
    });
    await world.say(pr, "gemini", "/teamgate finding Not recorded");
    expect(pr.result(REVIEW).title).toMatch(/^Undecided/);
  });

  it("cannot be outrun by a push, lost in a bad entry, or shed with the pull request", async () => {
    const world = await start();
    const first = await world.open();
    const earlier = first.head;
    await push(world, first);
    await world.say(first, "gemini", reviewOf(earlier, { title: "Late" }, { title: "Nit", severity: "advisory" }));
    expect(world.explanation(first, REVIEW)).not.toMatch(/Nit|Reviewed by/);
    await world.say(first, "codex", reviewOf(first.head, { title: "Good" }, { title: "Bad", baseline: "new" }));
    expect(replies(first)).toEqual([expect.stringMatching(/Line 3 of the comment.*baseline/)]);
    expect(world.explanation(first, REVIEW)).not.toContain("Good");

    first.close();
    await world.settle();
    expect(first.labels).toEqual([]);
    world.repo.forcePush("scratch", world.repo.tip("main"));
    expect(world.repo.openPull({ head: first.branch, base: "scratch", commits: [] }).merge().merged).toBe(true);
    const second = await world.open({ head: first.branch, commits: [] });
    expect(world.explanation(second, REVIEW)).toMatch(/1 blocking.*codex.*resend[\s\S]*Late.*on #1/);

    await world.say(second, "gemini", "/teamgate close F1 mended");
    await world.say(second, "codex", `/teamgate review ${second.head}\n/teamgate finding [fails-close] Typo`);
    expect(stateOf(second)).toBe("pending");
    await world.say(second, "codex", `/teamgate review ${world.repo.tip("teamgate/ledger")}`);
    expect([stateOf(second), replies(second).at(-1)]).toEqual(["pending", expect.stringContaining("no commit")]);
    second.comment("agents", signedText(`/teamgate review ${second.head}`, "codex"));
    second.comment("agents", reviewOf(second.head, { title: "Its finder forgot to sign" }));
    await world.say(second, "claude", `/teamgate review ${second.head}`);
    expect(second.result(REVIEW).title).toContain("Waiting for agents to resend");
    await world.say(second, "gemini", `/teamgate review ${second.head}`);
    expect(second.merge().merged).toBe(true);
  });

  it("tell revised, declined, stalled and unknown apart, and keep the labels true", async () => {
    const world = await start();
    const pr = await world.open();
    const standing = () => [pr.result(REVIEW).title.split(": ").at(-1), ...pr.labels.toSorted()];
    const wait = async (minutes) => {
      world.github.clock.advance(minutes * MINUTE);
      await world.resync();
    };
    await world.say(pr, "gemini", reviewOf(pr.head, { title: "Wrong" }));
    await wait(29);
    expect(standing()).toEqual(["fix it and push, or decline with a reason", "needs-work"]);
    await world.say(pr, "codex", "I am no author.");
    await wait(2);
    expect(standing()).toEqual([
      "stalled, as the author has not answered in time and still has to push a fix or decline",
      "needs-human",
      "needs-work",
    ]);
    await world.say(pr, "claude", "Looking into it.\n/teamgate recheck");
    expect(standing()).toEqual([
      "the author commented, but still has to push a fix or decline",
      "needs-human",
      "needs-work",
    ]);

    await push(world, pr);
    expect(standing()).toEqual(["the author has pushed, so a reviewer checks the fix and closes it"]);
    await world.say(pr, "gemini", reviewOf(pr.head, { title: "Wrong" }));
    expect(standing()).toEqual(["fix it and push, or decline with a reason", "needs-work"]);
    await world.say(pr, "claude", "/teamgate decline F1 it needs the rig");
    expect(standing()).toEqual(["the author declined, so an owner decides", "needs-human", "needs-work"]);
    expect(pr.result(REVIEW).title).toContain("1 blocking finding open");

    const commits = [{ author: { login: "maintainer", email: "maintainer@example.com" } }];
    const byHand = await world.open({ by: "maintainer", body: "Mine.", commits });
    await world.say(byHand, "gemini", "/teamgate finding Wrong");
    expect([stateOf(byHand), byHand.labels]).toEqual(["failure", []]);
  });

  it("defer 19 of a long review's 25, and 6 block", async () => {
    const world = await start();
    const pr = await world.open();
    const corner = { direction: "fails-closed", baseline: "new-surface" };
    const wrong = { direction: "certifies-falsely", baseline: "new-surface" };
    const found = Array.from({ length: 25 }, (_, n) => ({ title: `Case ${n}`, ...(n % 4 === 1 ? wrong : corner) }));
    for (const size of [7, 5, 3, 5, 4]) {
      await world.say(pr, "gemini", reviewOf(pr.head, ...found.splice(0, size)));
      pr.push({ message: signedCommit("Go on") });
    }
    await world.settle();
    expect(pr.result(REVIEW).title).toContain("24 blocking findings");
    await world.say(pr, "gemini", reviewOf(pr.head, ...found));
    expect(pr.result(REVIEW).title).toContain("6 blocking findings");
    expect(world.explanation(pr, REVIEW).match(/deferred because it is in new code/g)).toHaveLength(19);

    await world.say(pr, "gemini", "/teamgate close F2 F6 F10 F14 F18 F22 mended");
    expect(pr.result(REVIEW).title).toContain("19 deferred");
    expect(pr.merge().merged).toBe(true);
  });

  it("never republish forbidden text, even under a newer pattern", async () => {
    const world = await start();
    const pr = await world.open();
    const later = "PRIVATE-9";
    const found = { title: "Holds SECRET-1", body: "Fine.\nSECRET-2", path: "SECRET-3.ts" };
    await world.say(pr, "gemini", reviewOf(pr.head, found, { title: `See ${later}`, path: "README.md" }));
    await world.say(pr, "codex", reviewOf(pr.head, { title: "Bad", "SECRET-4": 1 }));
    await world.say(pr, "gemini", `/teamgate close F1 as ${later} shows`);
    await world.say(pr, "claude", "/teamgate decline F2 see SECRET-5");
    const published = () => JSON.stringify([pr.result(REVIEW), replies(pr), displays(pr)[0].body]);
    expect(published() + JSON.stringify([world.events(), world.runner.runs])).not.toContain("SECRET-");
    expect(published()).toContain(later);

    world.repo.commit("main", { files: { ".github/team.yaml": TEAM_FILE.replace("SECRET", "(SECRET|PRIVATE)") } });
    await world.say(pr, "claude", "/teamgate recheck");
    expect(published()).not.toContain(later);
  });
});

it("the App calls a stall by its own timer", async () => {
  const world = await openWorld("App");
  const pr = await world.open();
  pr.comment("agents", signedText("/teamgate finding Wrong", "gemini"));
  // The time passes while the first verdict is being written, so that the timer is set for its least delay.
  const held = world.github.faults.hold(/POST .*\/check-runs/);
  const settled = world.settle();
  await held.reached;
  world.github.clock.advance(30 * MINUTE);
  held.release();
  await settled;
  await vi.waitFor(() => expect(pr.labels).toContain("needs-human"), { timeout: 20_000 });
  expect(pr.result(REVIEW).title).toContain("stalled");
});

const SARIF = {
  version: "2.1.0",
  runs: [
    {
      tool: {
        extensions: [
          {
            rules: [
              {
                id: "js/xss",
                defaultConfiguration: { level: "error" },
                messageStrings: { drops: { text: "Drops [a {0}](1)" } },
              },
            ],
          },
        ],
      },
      results: [
        { rule: { id: "js/xss" }, message: { id: "drops", arguments: ["row"] } },
        { level: "warning", message: { text: "Rename it" } },
        { level: "error", baselineState: "absent", message: { text: "Gone" } },
        { level: "error", suppressions: [{ kind: "inSource" }], message: { text: "Silenced" } },
      ],
    },
  ],
};
const FILES = {
  "found.json": '[{ "title": "Drops a row" }, { "title": "Rename it", "severity": "advisory" }]',
  "found.yml": "\uFEFF- title: Drops a row\r\n- Title: Rename it\r\n  severity: Suggestion\r\n",
  "found.sarif": JSON.stringify(SARIF),
};

it.each([
  ["alone", "Action", {}],
  ["beside the App", "App", { publish: false }],
])("the Action takes a findings file, %s", async (_, host, inputs) => {
  const logins = host === "App" ? 'logins: { gemini: "github-actions[bot]" }\n' : "";
  const world = await openWorld(host, { settings: `${logins}policies: { review-count: 1 }` });
  const dir = tempDir();
  const handOver = async (pr, name, text) => {
    if (text !== undefined) writeFileSync(join(dir, name), text);
    const given = { ...inputs, findings: join(dir, name), as: "gemini", "pull-request": pr.number, commit: pr.head };
    world.github.calls.reset();
    const run = await runStep(world.github, world.repo, { name: "workflow_dispatch", payload: {} }, given);
    if (host === "App") expect(world.github.calls.writes).toBe(1);
    await world.settle();
    return run;
  };

  for (const [name, text] of Object.entries(FILES)) {
    const pr = await world.open();
    expect(await handOver(pr, name, text)).toMatchObject({ code: 1, verdict: "refused" });
    expect(pr.result(REVIEW).title, name).toContain("1 blocking finding open (F1)");
    expect(displays(pr)[0].body.match(/F\d `[^`]+`/g)).toEqual(["F1 `Drops a row`", "F2 `Rename it`"]);
  }

  const pr = await world.open();
  // A reviewer that ran out of quota leaves no file, or an empty one.
  for (const [name, text] of [["absent.json"], ["."], ["empty.json", ""], ["bad.yml", "- title: x\n  SECRET-1: y"]]) {
    const { verdict, log } = await handOver(pr, name, text);
    expect([verdict, pr.result(REVIEW).title], name).toEqual(["waiting", expect.stringContaining("resend")]);
    expect(log + pr.comments.map(({ body }) => body)).not.toContain("SECRET-");
  }
  expect(await handOver(pr, "clean.json", "[]")).toMatchObject({ code: 0, verdict: "passed" });
  expect(pr.merge().merged).toBe(true);
});
