import { join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { protect } from "../../local-gates/run/protect.js";
import { adopted } from "../support/adoption.js";
import { expectExit, teamgate } from "../support/cli.js";
import { gitRepo, tempDir } from "../support/git-repo.js";
import { startApp, startWorkflows } from "../support/hosts.js";
import { signedCommit, signedText } from "../support/team.js";

const [TEAM, SETTINGS] = [".github/team.yaml", ".github/teamgate.yml"];
const LEDGER = "teamgate/ledger";
const SQUASH_KEEPS_BODY = { squash_merge_commit_message: "PR_BODY" };

it.each([
  ["App", "--app teamgate", []],
  ["Action", "--action", ["--workflow", "--from", "acme/teamgate"]],
])("goes from init to a gated repository, with the %s", async (host, named, flags) => {
  const { github, repo, run, client } = await adopted({ empty: true, settings: SQUASH_KEEPS_BODY });
  const [remote, clone] = [join(tempDir(), "web.git"), gitRepo()];
  repo.link(remote, "maintainer");
  clone.commit(signedCommit("Start"), { ".github/workflows/ci.yml": "name: CI\non: [push, pull_request]\n" });
  clone.git("push", "-q", remote, "main");
  await teamgate(["init", ...flags], { cwd: clone.dir });
  expectExit(await run(`protect ${named} --json`), "protect.file");

  clone.commit(signedCommit("Adopt Teamgate"));
  clone.git("push", "-q", remote, "main:adopt");
  expect(repo.openPull({ head: "adopt" }).merge().merged).toBe(true);
  repo.runWorkflow();
  const first = await run(`protect ${named}`);
  expectExit(first, "protect.protected");
  expect(first.stdout).toMatch(/^Plan for acme\/web:\n {2}create[\s\S]*Saved 2 rulesets/);
  github.calls.reset();
  const [again, examined] = await Promise.all([run("protect --json"), run("doctor")]);
  expect(again.json).toMatchObject({ host: host.toLowerCase(), applied: false });
  expectExit(examined, "doctor.healthy");
  expect(examined.stdout).toContain("0 problems, 2 warnings, 0 not checked");
  expect(github.calls.list.filter(({ writes }) => writes)).toEqual([]);

  const runner = host === "App" ? await startApp(github) : startWorkflows(github, repo);
  onTestFinished(runner.stop);
  github.outbox.take();
  const pr = repo.openPull({ head: "search", body: signedText("Search."), commits: [{ message: "Unsigned" }] });
  await runner.handle(github.outbox.take());
  repo.postStatus({ sha: pr.head, context: "teamgate/signatures", state: "success" });
  expect(pr.merge({ by: "maintainer" }).reason).toContain('"teamgate/signatures" is failing');
  pr.comment("maintainer", `/teamgate waive signatures ${pr.head} an imported commit`);
  await runner.handle(github.outbox.take());
  expect(pr.merge().merged).toBe(true);

  const admin = client(github.userToken("maintainer"));
  const push = async (branch, parents) => {
    const { tree } = await admin.data(`GET ~/git/commits/${repo.tip(branch)}`);
    const { sha } = await admin.data("POST ~/git/commits", { message: "By hand", tree: tree.sha, parents });
    return admin.status(`PATCH ~/git/refs/heads/${branch}`, { sha, force: true });
  };
  expect(await push("main", [repo.tip("main")])).toBe(422);
  expect(await push(LEDGER, [])).toBe(422);
  expect(await admin.status(`DELETE ~/git/refs/heads/${LEDGER}`)).toBe(422);
  expect(await push(LEDGER, [repo.tip(LEDGER)])).toBe(host === "App" ? 422 : 200);
});

describe("teamgate protect", () => {
  it("only plans on a dry run", async () => {
    const { repo, run } = await adopted();
    const planned = await run("protect --action --dry-run --gates Signatures,teamgate/review");
    expectExit(planned, "protect.planned");
    expect(planned.stdout.match(/require teamgate\S+/g)).toEqual([
      "require teamgate/signatures",
      "require teamgate/review",
    ]);
    expect(planned.stdout).toContain("no workflow on the default branch posts the gates");
    expect(repo.rulesets).toEqual([]);
  });

  it("adds gates one at a time, moves between hosts, and keeps what others added", async () => {
    const { github, repo, report } = await adopted();
    repo.require("main", ["CI"]);
    await report(protect, { action: true, gates: ["signatures"] });
    const [theirs, ledger, gates] = repo.rulesets;
    const before = structuredClone(theirs);
    gates.enforcement = "disabled";
    gates.rules.push({ type: "required_linear_history" });
    gates.rules[0].parameters.required_status_checks.push({ context: "lint" });

    await report(protect, { app: `${github.app.id}`, gates: ["review"] });
    expect(repo.rulesets).toEqual([before, ledger, gates]);
    expect(gates).toMatchObject({ enforcement: "active", rules: [{}, { type: "required_linear_history" }] });
    expect(gates.rules[0].parameters.required_status_checks).toEqual([
      { context: "lint" },
      ...["signatures", "review"].map((gate) => ({ context: `teamgate/${gate}`, integration_id: github.app.id })),
    ]);
    expect(ledger.bypass_actors).toMatchObject([{ actor_type: "Integration", actor_id: github.app.id }]);

    await report(protect, { action: true });
    expect(ledger).toMatchObject({ bypass_actors: [], rules: [{ type: "deletion" }, { type: "non_fast_forward" }] });
    expect((await report(protect)).rulesets).toMatchObject([{ action: "keep" }, { action: "keep" }]);
  });

  it("covers every integration branch but never the ledger, and lets a new one be made", async () => {
    const { repo, report, app } = await adopted({ files: { [SETTINGS]: "integration: ['**', '!wip/*']" } });
    await report(protect, { app: "teamgate" });
    expect(repo.rulesets[1].conditions.ref_name).toEqual({
      include: ["refs/heads/**/*"],
      exclude: ["refs/heads/wip/*", `refs/heads/${LEDGER}`],
    });
    expect(await app.status("POST ~/git/refs", { ref: "refs/heads/release/1", sha: repo.tip() })).toBe(201);
    expect(repo.openPull({ head: "wip/a", base: "release/1" }).merge().merged).toBe(false);
  });

  it("does not pin the gates to an App that is not installed", async () => {
    const { repo, report } = await adopted();
    await expect(report(protect, { app: "4243" })).rejects.toMatchObject({ id: "app" });
    expect(repo.rulesets).toEqual([]);
  });

  it("finishes on a second run when the first was cut off", async () => {
    const { github, repo, report } = await adopted();
    github.faults.fail("POST /repos/acme/web/rulesets", { status: 422, after: true });
    await expect(report(protect, { app: "teamgate" })).rejects.toThrow();
    expect((await report(protect, { app: "teamgate" })).rulesets).toMatchObject([
      { action: "keep" },
      { action: "create" },
    ]);
    expect(repo.rulesets).toHaveLength(2);
  });
});

it.each([
  ["protect.token doctor.token", "--action", {}, () => ({ GITHUB_TOKEN: "" })],
  ["protect.github doctor.github", "--action", {}, () => ({ GITHUB_TOKEN: "expired" })],
  ["protect.app doctor.app", "--app nobody", {}],
  ["protect.file-invalid doctor.file-invalid", "--action", { [SETTINGS]: "suits: [CI]" }],
  ["doctor.file", "--action", { [TEAM]: null }],
  ["doctor.invocation", "--action --app teamgate", {}],
  ["protect.invocation", "--dry-run", {}],
  ["protect.branches", "--action", { [SETTINGS]: "integration: ['{main,next}']" }],
  ["protect.denied", "--action", {}, (github) => ({ GITHUB_TOKEN: github.userToken("agents") })],
])("exits as %s, and changes nothing", async (ids, flags, files, env) => {
  const { github, repo, run } = await adopted({ files });
  for (const id of ids.split(" ")) expectExit(await run(`${id.split(".")[0]} ${flags} --json`, env?.(github)), id);
  expect(repo.rulesets).toEqual([]);
});
