import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { checkRange } from "../../../../core/local/commits/check-range.js";
import { LocalHistory } from "../../../../core/local/system/git/local-history.js";
import { importMessages } from "../../../support/fast-import.js";
import { gitRepo, repoAt, tempDir } from "../../../support/git-repo.js";
import { policyFrom } from "../../../support/policy.js";
import { signedCommit, TEAM_FILE } from "../../../support/team.js";

const policy = await policyFrom(TEAM_FILE);
const check = (repo, ref, since, rules = policy) =>
  checkRange(new LocalHistory(repo.dir), rules, { ref, since, listAll: true });
const subjects = async (...args) => (await check(...args)).commits.map(({ subject }) => subject).sort();

/** Start, then Main and Topic side by side, then their Merge. */
function merged() {
  const repo = gitRepo();
  repo.commit("Start");
  repo.git("checkout", "-qb", "topic");
  repo.commit(signedCommit("Topic"));
  repo.git("checkout", "-q", "main");
  repo.commit(signedCommit("Main"));
  repo.git("merge", "-qm", "Merge", "topic");
  return repo;
}

it.each([
  ["topic..", ["Main", "Merge"]],
  ["HEAD^...v1", ["Main", "Topic"]],
  [":/Top", ["Topic"]],
])("reads the ref %s as git does", async (ref, expected) => {
  const repo = merged();
  repo.git("tag", "-am", "Tag", "v1", "topic");
  repo.write({ topic: "a file named like the branch" });
  expect(await subjects(repo, ref)).toEqual(expected);
});

it("checks one commit when the ref is not a range", async () => {
  expect((await check(merged(), "HEAD")).commits).toMatchObject([{ subject: "Merge", exempt: "merge" }]);
});

it.each([
  ["HEAD^{tree}", "no-commit"],
  ["^HEAD", "no-commit"],
  ["--all", "not-a-ref"],
  ["HEAD..--all", "range"],
  ["HEAD..topic", "empty-range"],
])("refuses the ref %s with %s", async (ref, id) => {
  await expect(check(merged(), ref)).rejects.toMatchObject({ id });
});

const sinceTopic = await policyFrom(TEAM_FILE.replace("identity:", "identity:\n  since: topic"));

it("skips the team's since and its ancestors", async () => {
  expect(await subjects(merged(), "HEAD~2..HEAD", undefined, sinceTopic)).toEqual(["Main", "Merge"]);
});

it("lets the request's since replace the team's", async () => {
  expect(await subjects(merged(), "HEAD~2..HEAD", "HEAD^", sinceTopic)).toEqual(["Merge", "Topic"]);
});

it.each([
  ["HEAD~2..HEAD", "HEAD", 3],
  ["HEAD~2", "HEAD~2", 1],
])("passes %s when since %s skips all of it", async (ref, since, skipped) => {
  expect((await check(merged(), ref, since)).summary).toMatchObject({ commits: 0, skipped, ok: true });
});

it("gives one verdict whatever git's configuration, notes, mailmap, replace refs and grafts say", async () => {
  const repo = gitRepo();
  const start = repo.commit("Start");
  const bad = repo.commit("Unsigned");
  const good = repo.commit(signedCommit("Café"));
  const before = await check(repo, `${start}..HEAD`);
  expect(before.summary).toMatchObject({ commits: 2, refused: 1, exempt: 0 });

  repo.git("notes", "add", "-m", "SECRET-1", good);
  repo.git("replace", bad, repo.git("commit-tree", "-p", start, "-m", signedCommit("Forged"), "HEAD^{tree}"));
  repo.write({
    ".mailmap": "M <maintainer@example.com> <agents@example.com>\n",
    ".git/info/grafts": `${good} ${start}\n`,
    ".git/config": `[log]\nshowSignature\nmailmap\ndecorate=full\nabbrevCommit\n[format]\npretty=oneline\n[color]\nui=always
      [i18n]\nlogOutputEncoding=UTF-16\n[core]\nuseReplaceRefs\ncommentChar=A\n[trailer]\nseparators="="\n`,
  });
  expect(await check(repo, `${start}..HEAD`)).toEqual(before);
});

it("reads a commit in the encoding it declares", async () => {
  const repo = gitRepo({ message: Buffer.from(signedCommit("Café"), "latin1") });
  repo.git("-c", "i18n.commitEncoding=latin1", "commit", "--allow-empty", "-Fmessage");
  expect((await check(repo, "HEAD")).commits).toMatchObject([{ subject: "Café", exempt: null, violations: [] }]);
});

it("counts parents in a SHA-256 repository", async () => {
  const repo = repoAt(tempDir());
  repo.git("init", "-q", "--object-format=sha256");
  repo.git("config", "user.name", "A");
  repo.git("config", "user.email", "a@example.com");
  for (const subject of ["Start", "Next"]) repo.commit(signedCommit(subject));
  expect((await check(repo, "HEAD")).commits).toMatchObject([{ subject: "Next", exempt: null, violations: [] }]);
});

/** A clone of `merged()` with only the newest commit of each branch. */
function shallow() {
  const [origin, clone] = [merged(), repoAt(tempDir())];
  origin.git("branch", "old", "HEAD~2");
  origin.git("branch", "base", "HEAD^");
  clone.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${origin.dir}`, ".");
  return clone;
}

it("recognises a merge whose parents a shallow clone hides", async () => {
  expect((await check(shallow(), "HEAD")).commits).toMatchObject([{ exempt: "merge" }]);
});

it("refuses a range that a shallow clone cuts short", async () => {
  await expect(check(shallow(), "origin/old..HEAD")).rejects.toMatchObject({ id: "range" });
});

it("checks a range that a shallow clone holds whole", async () => {
  expect(await subjects(shallow(), "origin/old..origin/topic")).toEqual(["Topic"]);
});

it("loses nothing across batches, whatever the messages' size", async () => {
  const repo = gitRepo();
  const sizes = Array.from({ length: 1500 }, (_, index) => (index === 700 ? 400_000 : index % 300));
  importMessages(repo.dir, ["Start", ...sizes.map((size, at) => signedCommit(`${at}\n\ncommit ${"·".repeat(size)}`))]);
  const { commits, summary } = await check(repo, "HEAD~1500..HEAD");
  expect(commits.map(({ subject }) => Number(subject)).reverse()).toEqual([...sizes.keys()]);
  expect(summary.refused).toBe(0);
});

it("fails when git cannot read the whole range", async () => {
  const repo = gitRepo();
  const [start, lost] = ["Start", "Lost", "Kept", "Tip"].map((subject) => repo.commit(signedCommit(subject)));
  rmSync(join(repo.dir, ".git/objects", lost.slice(0, 2), lost.slice(2)));
  await expect(check(repo, `${start}..HEAD`)).rejects.toMatchObject({ id: "threw" });
});
