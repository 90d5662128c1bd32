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

it("takes refs as git does", async () => {
  const repo = merged();
  repo.git("tag", "-am", "Tag", "v1", "topic");
  repo.write({ topic: "a file named like the branch" });
  expect(await subjects(repo, "topic..")).toEqual(["Main", "Merge"]);
  expect(await subjects(repo, "HEAD^...v1")).toEqual(["Main", "Topic"]);
  expect(await subjects(repo, ":/Top")).toEqual(["Topic"]);
  expect((await check(repo, "HEAD")).commits).toMatchObject([{ subject: "Merge", exempt: "merge" }]);
  await expect(check(repo, "HEAD^{tree}")).rejects.toMatchObject({ id: "no-commit" });
  await expect(check(repo, "^HEAD")).rejects.toMatchObject({ id: "no-commit" });
  await expect(check(repo, "--all")).rejects.toMatchObject({ id: "not-a-ref" });
  await expect(check(repo, "HEAD..--all")).rejects.toMatchObject({ id: "range" });
  await expect(check(repo, "HEAD..topic")).rejects.toMatchObject({ id: "empty-range" });
});

it("skips since and its ancestors, and lets the request replace the team's", async () => {
  const repo = merged();
  const rules = await policyFrom(TEAM_FILE.replace("identity:", "identity:\n  since: topic"));
  expect(await subjects(repo, "HEAD~2..HEAD", undefined, rules)).toEqual(["Main", "Merge"]);
  expect(await subjects(repo, "HEAD~2..HEAD", "HEAD^", rules)).toEqual(["Merge", "Topic"]);
  expect((await check(repo, "HEAD~2..HEAD", "HEAD")).summary).toMatchObject({ commits: 0, skipped: 3, ok: true });
  expect((await check(repo, "HEAD~2", "HEAD~2")).summary).toMatchObject({ commits: 0, skipped: 1, ok: true });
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

it("reads a commit in the encoding it declares, and a SHA-256 repository", async () => {
  const repo = repoAt(tempDir());
  repo.git("init", "-q", "--object-format=sha256");
  repo.write({ message: Buffer.from(signedCommit("Café"), "latin1") });
  const settings = ["i18n.commitEncoding=latin1", "user.name=A", "user.email=a@example.com"];
  for (const _ of [1, 2]) repo.git(...settings.flatMap((one) => ["-c", one]), "commit", "--allow-empty", "-Fmessage");
  expect((await check(repo, "HEAD")).commits).toMatchObject([{ subject: "Café", exempt: null, violations: [] }]);
});

it("knows a merge at the edge of a shallow clone, and refuses a range that the edge cuts", async () => {
  const [origin, clone] = [merged(), repoAt(tempDir())];
  origin.git("branch", "old", "HEAD~2");
  origin.git("branch", "base", "HEAD^");
  clone.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${origin.dir}`, ".");
  expect((await check(clone, "HEAD")).commits).toMatchObject([{ exempt: "merge" }]);
  await expect(check(clone, "origin/old..HEAD")).rejects.toMatchObject({ id: "range" });
  expect(await subjects(clone, "origin/old..origin/topic")).toEqual(["Topic"]);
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
