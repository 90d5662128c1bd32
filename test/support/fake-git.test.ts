import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { fakeApi } from "./fake-api.js";

const numbered = (edits = {}) => Array.from({ length: 20 }, (_, line) => `${edits[line] ?? line}\n`).join("");
const fast = { contract: false };

test("real git accepts the fake's objects, and agrees with its patches and merges", async () => {
  const folder = mkdtempSync(join(tmpdir(), "fake-github-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const identity = ["-c", "user.name=agents", "-c", "user.email=agents@example.com"];
  const git = (...args) => `${execFileSync("git", [...identity, ...args], { cwd: folder, stdio: "pipe" })}`.trimEnd();
  const { github, repo, app } = await fakeApi(fast, { files: { "a.txt": numbered(), "a/b": "b\n", "a-é": "c\n" } });
  repo.link(join(folder, "origin.git"));
  git("clone", "origin.git", "work");
  writeFileSync(join(folder, "work/a.txt"), numbered({ 2: "two", 19: "last" }).trimEnd());
  writeFileSync(join(folder, "work/new"), "new\n");
  git("-C", "work", "add", ".");
  git("-C", "work", "commit", "-m", "Edit");
  git("-C", "work", "push", "origin", "HEAD:feature");
  expect(github.outbox.take("push").map(({ payload }) => payload.after)).toEqual([
    git("-C", "work", "rev-parse", "HEAD"),
  ]);

  const pr = repo.openPull({ head: "feature" });
  const base = repo.commit("main", { files: { "a.txt": numbered({ 10: "ten" }) } });
  const origin = (...args) => git("--git-dir", "origin.git", ...args);
  const { files } = await app.data("GET ~/compare/main...feature");
  expect(files.map((file) => file.filename)).toEqual(["a.txt", "new"]);
  for (const { filename, patch } of files)
    expect(patch).toBe(origin("diff", "main...feature", "--", filename).replace(/^[^@]*/, ""));
  expect(pr.merge().sha).toBe(origin("rev-parse", "main"));
  expect(origin("rev-parse", "main^{tree}")).toBe(origin("merge-tree", "--write-tree", base, "feature"));
  expect(origin("fsck", "--strict", "--no-dangling")).toBe("");
  origin("branch", "-D", "feature");
  expect(repo.tip("feature")).toBeUndefined();
});

test("a rebase and a branch update keep the patch, and a conflict stops the merge", async () => {
  const { repo, app } = await fakeApi(fast, { files: { a: numbered() } });
  const pr = repo.openPull({ head: "feature", commits: [{ files: { a: numbered({ 1: "one" }) } }] });
  const compare = () => app.data("GET ~/compare/main...feature");
  const { patch } = (await compare()).files[0];
  repo.commit("main", { files: { a: numbered({ 15: "x" }) } });
  expect(await compare()).toMatchObject({ status: "diverged", ahead_by: 1, behind_by: 1 });
  pr.updateBranch();
  expect(await compare()).toMatchObject({ status: "ahead", total_commits: 2, files: [{ patch }] });
  pr.rebase();
  expect(await compare()).toMatchObject({ status: "ahead", total_commits: 1, files: [{ patch }] });
  repo.commit("main", { files: { a: numbered({ 1: "other" }) } });
  expect(pr.merge()).toEqual({ merged: false, reason: expect.stringContaining("conflict") });
});

test("compare stops at 250 commits unless paged, and lists files on the first page only", async () => {
  const { repo, app } = await fakeApi(fast);
  const first = { message: "0", files: { "README.md": null, moved: "# acme/web\n", picture: Buffer.from([0, 1]) } };
  repo.commit("long", [first, ...Array.from({ length: 259 }, (_, n) => ({ message: `${n + 1}`, files: {} }))]);
  const whole = await app.data("GET ~/compare/main...long");
  expect([whole.total_commits, whole.commits.length]).toEqual([260, 250]);
  expect(whole.files.map((file) => [file.status, file.previous_filename, file.patch])).toEqual([
    ["renamed", "README.md", undefined],
    ["added", undefined, undefined],
  ]);
  const last = await app.data("GET ~/compare/main...long?per_page=100&page=3");
  expect([last.commits.length, last.commits[0].commit.message, last.files]).toEqual([60, "200", undefined]);
  expect(await app.octokit.paginate("GET /repos/acme/web/commits?sha=long&per_page=100")).toHaveLength(261);
});

test("lists are filtered and ordered by what really happened", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const [a, b] = ["a", "b", "c"].map((head) => repo.openPull({ head }));
  const numbers = async (path) => (await app.data(`GET ~/${path}`)).map(({ number }) => number);
  for (const number of [2, 1]) await app.request(`POST ~/issues/${number}/comments`, { body: "early" });
  expect(await numbers("pulls?sort=updated&direction=desc")).toEqual([1, 2, 3]);
  repo.runWorkflow({ conclusion: "failure" });
  github.clock.advance(60_000);
  const since = github.clock.iso();
  b.comments[0].edit("late");
  repo.runWorkflow({ conclusion: "failure" }).rerun("success");
  expect(await app.data("GET ~/issues/comments", { since })).toMatchObject([{ body: "late" }]);
  const { workflow_runs } = await app.data("GET ~/actions/runs", { created: `>=${since}` });
  expect(workflow_runs).toMatchObject([{ conclusion: "success", run_attempt: 2 }]);
  a.merge();
  b.updateBranch();
  for (const sha of [a.head, repo.tip()]) expect(await numbers(`commits/${sha}/pulls`)).toEqual([1]);
  expect(await numbers("pulls?head=acme:b")).toEqual([2]);
});

test("a file over 1 MB comes only as raw content", async () => {
  const big = "x".repeat(1024 * 1024 + 1);
  const { app } = await fakeApi(fast, { files: { "d/big": big } });
  expect(await app.data("GET ~/contents/d%2Fbig")).toMatchObject({ encoding: "none", content: "" });
  expect(await app.data("GET ~/contents/d/big", { mediaType: { format: "raw" } })).toBe(big);
});

test("of two writers racing for a ref, the one held back loses", async () => {
  const { github, repo, app } = await fakeApi(fast);
  const [slow, quick] = [repo.commit("a"), repo.commit("b")];
  await app.request("POST ~/git/refs", { ref: "refs/teamgate/anchor", sha: repo.tip() });
  const held = github.faults.hold("PATCH");
  const loser = app.status("PATCH ~/git/refs/teamgate/anchor", { sha: slow });
  await held.reached;
  await app.request("PATCH ~/git/refs/teamgate/anchor", { sha: quick });
  held.release();
  expect([await loser, repo.tip("refs/teamgate/anchor")]).toEqual([422, quick]);
});
