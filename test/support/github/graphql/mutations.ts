import { type Changes, FILE } from "../git/object-store.js";
import { checkRefWrite } from "../model/protection.js";
import { setRef } from "../model/refs.js";
import { attempted } from "../model/refusal.js";
import { setResolved } from "../model/reviews.js";
import type { Json, Repo } from "../model/state.js";
import { commitNode, refNode } from "./git.js";
import { type Context, fail, type Node, need } from "./node.js";
import { locate, repoNamed } from "./repository.js";
import { threadNode } from "./reviews.js";

function changesFrom({ git }: Repo, tree: string, { additions = [], deletions = [] }: Json) {
  const changes: Changes = new Map();
  for (const { path, contents } of additions) {
    const content = Buffer.from(contents, "base64");
    if (content.toString("base64") !== contents) fail("UNPROCESSABLE", `Invalid Base64 in the contents of ${path}`);
    changes.set(path, { mode: FILE, sha: git.putBlob(content) });
  }
  for (const { path } of deletions) {
    if (!git.entry(tree, path)) fail("NOT_FOUND", `A path was requested for deletion which does not exist: ${path}`);
    changes.set(path, null);
  }
  if (changes.size < additions.length + deletions.length) fail("UNPROCESSABLE", "Paths must be unique");
  return changes;
}

function createCommitOnBranch({ input }: Json, context: Context): Node {
  const { world, by } = context;
  const { branch, expectedHeadOid, message, fileChanges, clientMutationId = null } = input;
  if (branch.id) throw new Error("the fake finds a branch only by repositoryNameWithOwner and branchName");
  const repo = repoNamed(branch.repositoryNameWithOwner, context);
  need("contents:write", repo, context);
  const ref = `refs/heads/${branch.branchName.replace(/^refs\/heads\//, "")}`;
  const tip = repo.refs.get(ref) ?? fail("NOT_FOUND", "Reference does not exist");
  if (tip !== expectedHeadOid)
    fail("STALE_DATA", `Expected branch to point to "${expectedHeadOid}" but it did not.  Pull and try again.`);
  const { tree } = repo.git.commit(tip);
  const commit = {
    tree: repo.git.apply(tree, changesFrom(repo, tree, fileChanges ?? {})),
    parents: [tip],
    message: [message.headline, message.body].filter(Boolean).join("\n\n"),
    author: world.identity({ login: by.login }),
    committer: world.identity({ name: "GitHub", email: "noreply@github.com" }),
  };
  const sha = repo.git.putCommit(commit, true);
  const allowed = attempted(() => checkRefWrite(repo, by, ref, sha));
  if ("reason" in allowed) fail("FORBIDDEN", allowed.reason);
  setRef(repo, by, ref, sha);
  return { clientMutationId, commit: commitNode(repo, sha), ref: refNode(repo, ref) };
}

const resolving =
  (resolved: boolean) =>
  ({ input }: Json, context: Context): Node => {
    const { repo, thread = fail("NOT_FOUND", "That is not a review thread") } = locate(input.threadId, context);
    // Reported by several projects: `pull_requests: write` alone is refused.
    need("contents:write", repo, context);
    const resolution = { login: context.by.login, reason: input.resolutionReason };
    setResolved(repo, context.by, thread, resolved ? resolution : undefined);
    return { clientMutationId: input.clientMutationId ?? null, thread: threadNode(repo, thread) };
  };

export const MUTATIONS: Node = {
  createCommitOnBranch,
  resolveReviewThread: resolving(true),
  unresolveReviewThread: resolving(false),
};
