import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { CLI, cleanEnvironment, expectExit, teamgate } from "../support/cli.js";
import { gitRepo, repoAt, tempDir } from "../support/git-repo.js";
import { signedCommit, signedText } from "../support/team.js";
import { openWorld, REVIEW } from "../support/world.js";

/** A pull request under the App, and a clone with its branch checked out. */
async function checkedOut(options = { settings: "policies: { review-count: 1 }" }) {
  const world = await openWorld("App", options);
  const pr = await world.open();
  const dir = tempDir();
  world.repo.link(join(dir, "origin"));
  repoAt(dir).git("clone", "-q", "-b", pr.branch, "origin", "clone");
  const clone = repoAt(join(dir, "clone"));
  const env = {
    GITHUB_API_URL: world.github.url,
    GITHUB_REPOSITORY: world.repo.fullName,
    GH_TOKEN: world.github.userToken("agents"),
  };
  const run = async (args, more = {}) => {
    const result = await teamgate(args, { cwd: clone.dir, ...more, env: { ...env, ...more.env } });
    await world.settle();
    return result;
  };
  return { world, pr, clone, env, run };
}

describe("teamgate review", () => {
  it("reviews the commit that is checked out, whatever was pushed since", async () => {
    const { world, pr, clone, run } = await checkedOut();
    const review = (...args) => run(["review", "--pr", String(pr.number), "--as", "gemini", ...args]);
    const seen = pr.head;
    pr.push({ message: signedCommit("Slip one in") });

    clone.write({ "found.yml": "- title: Drops the last row\n- { title: Rename it, severity: advisory }\n" });
    const late = await review("--findings", "found.yml", "--json");
    expectExit(late, "review.not-counted");
    expect(late.json).toMatchObject({ outcome: "not-counted", commit: seen, blocking: 1, advisory: 1 });
    expect(pr.result(REVIEW).title).toMatch(/1 blocking finding open.*Waiting for 1 review/);
    await world.say(pr, "gemini", "/teamgate close F1 the push mends it");

    clone.write({ "found.yml": "- title: Fine\n- { title: Bad, direction: fails-close }\n" });
    const refused = await review("--findings", "found.yml", "--commit", pr.head.slice(0, 10));
    expectExit(refused, "review.refused");
    expect(refused.stdout).toMatch(/found\.yml.*2.*direction/);
    expect(pr.result(REVIEW).title).toContain("to resend a refused review");

    expectExit(await review("--commit", pr.head), "review.posted");
    expect(pr.merge().merged).toBe(true);
  });

  it("posts nothing when it cannot tell what was reviewed, or by whom", async () => {
    const { world, pr, clone, run } = await checkedOut();
    const review = (args, more) => run(["review", "--pr", `${pr.number}`, "--as", "gemini", "--json", ...args], more);
    const outsider = { env: { GH_TOKEN: world.github.userToken("outsider") } };
    expectExit(await review(["--as", "gemeni"]), "review.seat");
    expectExit(await review([], outsider), "review.github");
    clone.git("checkout", "-q", "main");
    const cases = [
      ["commit", []],
      ["commit", [], { cwd: gitRepo().dir }],
      ["commit", ["--commit", pr.branch]],
      ["no-pull", ["--pr", "99"]],
      ["invocation", ["--pr", "first"]],
      ["token", [], { env: { GH_TOKEN: "" } }],
      ["github", ["--repo", "acme/absent"]],
    ];
    for (const [id, args, more] of cases) expectExit(await review(args, more), `review.${id}`);
    world.repo.commit("main", { files: { ".github/teamgate.yml": "polices: {}" } });
    expectExit(await review([]), "review.file-invalid");
    expectExit(await run(["findings", "--json"]), "findings.file-invalid");
    world.repo.commit("main", { files: { ".github/teamgate.yml": null, ".github/team.yaml": null } });
    expectExit(await review([]), "review.file");
    expectExit(await run(["findings", "--json"]), "findings.file");
    expect(pr.comments).toEqual([]);
  });
});

describe("teamgate findings", () => {
  it("gives whole records, deferred findings and owed reviews, also after the merge", async () => {
    const settings = "policies: { review-floor: critical, review-line: { after: [docs/**] } }";
    const { world, pr, env, run } = await checkedOut({ settings });
    const head = pr.head;
    const list = `- { title: Drops a row, body: The last one., path: a.ts, line: 3, direction: certifies-falsely, baseline: regression }
- { title: Refuses an empty file, direction: fails-closed, baseline: new-surface }`;
    await world.say(pr, "gemini", `/teamgate review ${head}\n\`\`\`yaml\n${list}\n\`\`\``);
    await world.say(pr, "maintainer", "/teamgate close F1 the caller adds it");
    const docs = await world.open({ files: { "docs/a.md": "A\n" } });
    expect([pr.merge().merged, docs.merge().merged]).toEqual([true, true]);
    await world.settle();

    const all = await run(["findings", "--json"]);
    expectExit(all, "findings.listed");
    expect(all.json.findings).toEqual([
      {
        ...{ id: "F1", work_id: pr.number, effect_id: head, severity: "blocking", status: "closed" },
        finder: { login: "agents", seat: "gemini", lab: "google", owner: false, trust: "declared" },
        closed_by: { login: "maintainer", seat: null, lab: null, owner: true, trust: "verified" },
        ...{ closed_on_state: head, reason: "the caller adds it", title: "Drops a row", body: "The last one." },
        ...{ path: "a.ts", line: 3, direction: "certifies-falsely", baseline: "regression" },
        ...{ blocks: false, deferred: null, accepted: null, declined: null, inherited_from: null },
      },
      expect.objectContaining({ id: "F2", status: "open", deferred: expect.stringContaining("new surface") }),
    ]);
    expect(all.json.pulls).toMatchObject([
      { number: docs.number, state: "merged", owed: ["docs/a.md"] },
      { number: pr.number, state: "merged", owed: [], rounds: 1 },
    ]);
    expect((await run(["findings", "--limit", "1"])).stdout).toMatch(
      /To be reviewed after merging.*\n.*docs\/a\.md\n\nOnly the newest 1/,
    );

    await world.say(docs, "gemini", `/teamgate review ${docs.head}`);
    await world.say(pr, "gemini", `/teamgate close F2 ${head} mended since`);
    expect(pr.comments.find(({ body }) => body.includes("teamgate:findings")).body).not.toContain("Deferred");
    expect((await run(["findings", `${docs.number}`])).stdout).toBe(`#${docs.number} (merged) has no findings\n`);

    expectExit(await run(["findings", "99", "--json"]), "findings.no-pull");
    expectExit(await run(["findings", "0", "--json"]), "findings.invocation");
    expectExit(await run(["findings", "--repo", "acme/absent", "--json"]), "findings.github");
    world.repo.deleteBranch("teamgate/ledger");
    expectExit(await teamgate(["findings", "--json"], { cwd: tempDir(), env }), "findings.ledger");
  });
});

describe("teamgate revise", () => {
  /** Runs an agent that waits while `meanwhile` plays what it does on GitHub, and then runs `script`. */
  async function revising({ pr, clone, env }, { flags = ["--json"], meanwhile = () => {}, script = "" } = {}) {
    const dir = tempDir();
    const agent = `touch ${dir}/started; until [ -e ${dir}/go ]; do sleep 0.02; done; ${script}`;
    const args = ["revise", "--pr", `${pr.number}`, ...flags, "--", "sh", "-c", agent];
    const ended = teamgate(args, { cwd: clone.dir, env, input: "the prompt\n" });
    await vi.waitFor(() => expect(existsSync(join(dir, "started"))).toBe(true), { timeout: 20_000, interval: 20 });
    await meanwhile();
    writeFileSync(join(dir, "go"), "");
    return ended;
  }

  it("tells a stall from a decline, a failure, a hand-back and a revision", async () => {
    const scene = await checkedOut();
    const { world, pr } = scene;
    const earlier = pr.comment("agents", "From the round before");
    pr.comment("agents", signedText("/teamgate finding Drops a row", "gemini"));
    const script = "cat; echo fix >> README.md; touch untracked; sleep 600 &";
    const stalled = await revising(scene, { flags: [], meanwhile: world.settle, script });
    expect(pr.comments).toHaveLength(3);
    expectExit(stalled, "revise.stalled");
    expect(stalled.stdout).toMatch(
      /^the prompt\nstalled: .*NOT a decline, so run it again.\n.*1 uncommitted tracked file\.\n.*ended: \d+ s/,
    );

    const swap = () => [earlier.delete(), pr.comment("agents", signedText("This needs the rig."))];
    const declined = await revising(scene, { meanwhile: swap, script: "echo chatter" });
    expectExit(declined, "revise.declined");
    expect(declined.json).toMatchObject({ outcome: "declined", new_comments: 1 });
    const speak = () => pr.comment("agents", "Starting.");
    expectExit(await revising(scene, { meanwhile: speak, script: "exit 7" }), "revise.failed");

    const issue = world.repo.openIssue({ title: "Search" });
    pr.edit({ body: signedText(`Closes #${issue.number}.`) });
    const handed = await revising(scene, { meanwhile: () => [issue.label("Needs-Design"), speak()] });
    expectExit(handed, "revise.handed-back");
    expect(handed.json.hand_backs).toEqual([{ number: issue.number, label: "Needs-Design" }]);

    const revised = await revising(scene, { meanwhile: () => pr.push() });
    expectExit(revised, "revise.revised");
    expect(revised.json).toMatchObject({ outcome: "revised", tip: { after: pr.head } });
  });

  it("does the same for a reviewer, and names what it left running in another group", async () => {
    const scene = await checkedOut();
    const { pr } = scene;
    const flags = ["--json", "--expect", "review"];
    // The agent lives until the process table has been read twice, which this `ps` notes.
    const bin = tempDir();
    const ps = `#!/bin/sh\nPATH='${process.env.PATH}' ps "$@"\nprintf . >> ${bin}/looks\n`;
    writeFileSync(join(bin, "ps"), ps, { mode: 0o755 });
    const detach = `child_process.spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
      fs.writeFileSync("${bin}/looks", "");
      setInterval(() => fs.statSync("${bin}/looks").size > 1 && process.exit(), 20)`;
    const watched = { ...scene, env: { ...scene.env, PATH: `${bin}:${process.env.PATH}` } };
    const stalled = await revising(watched, { flags, meanwhile: () => pr.push(), script: `node -e '${detach}'` });
    onTestFinished(() => stalled.json.left_running.forEach(({ pid }) => void process.kill(pid)));
    expectExit(stalled, "revise.stalled");
    expect(stalled.json.left_running).toEqual([{ pid: expect.any(Number), command: "sleep 60", ended: false }]);

    const unsigned = () => pr.comment("agents", `/teamgate review ${pr.head}`);
    expectExit(await revising(scene, { flags, meanwhile: unsigned }), "revise.declined");
    const signed = () => pr.comment("agents", signedText(`/teamgate review ${pr.head}`, "gemini"));
    const reviewed = await revising(scene, { flags, meanwhile: signed });
    expectExit(reviewed, "revise.reviewed");
    expect(reviewed.json.outcome).toBe("reviewed");
  });

  it("does not start blind, does not guess afterwards, and stops on a signal", async () => {
    const scene = await checkedOut();
    const { world, pr, clone, env } = scene;
    const start = (number, ...agent) => ["revise", "--pr", `${number}`, "--json", "--", ...agent];
    const child = execa(process.execPath, [CLI, ...start(pr.number, "sh", "-c", "echo up; sleep 600")], {
      ...{ cwd: clone.dir, env: cleanEnvironment(env), extendEnv: false, reject: false },
    });
    child.stderr.once("data", () => child.kill("SIGINT"));
    const { exitCode: code, stdout } = await child;
    expectExit({ code, stdout }, "revise.interrupted");

    const hide = () => world.github.faults.fail(/GET .*\/comments/, { status: 422, times: 2 });
    const unknown = await revising(scene, { meanwhile: hide });
    expectExit(unknown, "revise.unknown");
    expect(unknown.json.new_comments).toBeNull();

    const blind = (number) => teamgate(start(number, "touch", "ran"), { cwd: clone.dir, env });
    expectExit(await blind(pr.number), "revise.github");
    expectExit(await blind(99), "revise.no-pull");
    expectExit(await blind("x"), "revise.invocation");
    expect(existsSync(join(clone.dir, "ran"))).toBe(false);
  });
});

it("lists an open round's findings before those of pull requests", async () => {
  const { pr, clone, run } = await checkedOut();
  clone.write({ "pull.yml": "- title: In the pull request\n", "round.yml": "- title: In the round\n" });
  await run(["review", "--pr", String(pr.number), "--as", "gemini", "--findings", "pull.yml"]);
  await run(["round", "start", "--branch", "r", "--seats", "claude"]);
  await run(["review", "--as", "gemini", "--findings", "round.yml"]);
  const { stdout } = await run(["findings"]);
  expect(stdout).toMatch(/^Round 1\n.*In the round.*Pull requests:.*In the pull request/s);
});
