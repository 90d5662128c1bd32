import { expect, it } from "vitest";
import { forkFromTrunk, trunkOf } from "../../../../core/local/checks/branches.js";
import { Worktree } from "../../../../core/local/system/git/worktree.js";
import { gitRepo } from "../../../support/git-repo.js";

/** A repository on `topic`, which is one commit ahead of each of these refs. */
function onTopic(refs, originHead) {
  const repo = gitRepo();
  repo.git("symbolic-ref", "HEAD", "refs/heads/topic");
  const start = repo.commit("Start");
  for (const ref of refs) repo.git("update-ref", `refs/${ref}`, start);
  if (originHead) repo.git("symbolic-ref", "refs/remotes/origin/HEAD", `refs/remotes/origin/${originHead}`);
  return { worktree: new Worktree(repo.dir), start, head: repo.commit("Topic") };
}

it.each([
  ["origin/develop", ["heads/main", "remotes/origin/develop"], "develop", "develop"],
  ["origin/main", ["heads/main", "remotes/origin/main"], null, "main"],
  ["main", ["heads/main", "heads/master"], null, "main"],
  ["master", ["heads/master"], null, "master"],
  ["origin/main", ["remotes/origin/main"], null, "main"],
  ["origin/master", ["heads/main", "remotes/origin/master"], null, "master"],
])("takes %s for the default branch among %j", async (ref, refs, originHead, branch) => {
  const { worktree, start } = onTopic(refs, originHead);
  expect((await trunkOf(worktree)).ref).toBe(ref);
  expect(await forkFromTrunk(worktree)).toEqual({ branch, commit: start });
});

it("finds no default branch when none has a usual name", async () => {
  expect(await trunkOf(onTopic(["heads/develop"]).worktree)).toBeNull();
});

it("falls back to the checked-out branch and its head", async () => {
  const { worktree, head } = onTopic(["heads/develop"]);
  expect(await forkFromTrunk(worktree)).toEqual({ branch: "topic", commit: head });
});

it("gives the branch and no commit in an empty repository", async () => {
  expect(await forkFromTrunk(new Worktree(gitRepo().dir))).toEqual({ branch: "main", commit: null });
});
