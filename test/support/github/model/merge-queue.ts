import { simpleCommitJson } from "../payloads/commits.js";
import { emit } from "./emit.js";
import { land, landingCommit, type MergeOptions } from "./merging.js";
import { checkMerge } from "./protection.js";
import { setRef } from "./refs.js";
import { found, refuse } from "./refusal.js";
import { type Actor, bot, type MergeGroup, type Pull, type Repo, tipOf } from "./state.js";

const QUEUE = bot({ id: 235_000, slug: "github-merge-queue" });

const queueOf = (repo: Repo, pull: Pull) => repo.queue.filter((group) => group.pull.baseRef === pull.baseRef);

function announce(repo: Repo, by: Actor, { pull, ref, sha, parent }: MergeGroup, action: string, reason?: string) {
  const ends = { head_sha: sha, head_ref: ref, base_sha: parent, base_ref: `refs/heads/${pull.baseRef}` };
  emit(repo, by, "merge_group", () => ({
    action,
    reason,
    merge_group: { ...ends, head_commit: simpleCommitJson(repo, sha) },
  }));
}

export function enqueue(repo: Repo, by: Actor, pull: Pull, options: MergeOptions = {}) {
  const parent = queueOf(repo, pull).at(-1)?.sha ?? found(tipOf(repo, pull.baseRef));
  const ref = `refs/heads/gh-readonly-queue/${pull.baseRef}/pr-${pull.number}-${parent}`;
  const group = { pull, ref, parent, sha: landingCommit(repo, by, pull, parent, options) };
  repo.queue.push(group);
  setRef(repo, QUEUE, ref, group.sha);
  announce(repo, by, group, "checks_requested");
  return group;
}

function destroy(repo: Repo, by: Actor, group: MergeGroup, reason: string) {
  repo.queue = repo.queue.filter((other) => other !== group);
  setRef(repo, QUEUE, group.ref);
  announce(repo, by, group, "destroyed", reason);
}

/** Takes a pull request out of the queue, and builds the groups behind it again without it. */
export function dequeue(repo: Repo, by: Actor, pull: Pull) {
  const queue = queueOf(repo, pull);
  const place = queue.findIndex((group) => group.pull === pull);
  if (place < 0) return;
  for (const group of queue.slice(place)) destroy(repo, by, group, group.pull === pull ? "dequeued" : "invalidated");
  for (const group of queue.slice(place + 1)) enqueue(repo, by, group.pull);
}

export function landGroup(repo: Repo, group: MergeGroup) {
  if (queueOf(repo, group.pull)[0] !== group) refuse(405, "The group is not at the front of the queue");
  if (tipOf(repo, group.pull.baseRef) !== group.parent) refuse(405, "The base branch moved after the group was made");
  checkMerge(repo, QUEUE, group.pull.baseRef, group.sha);
  land(repo, QUEUE, group.pull, group.sha);
  destroy(repo, QUEUE, group, "merged");
  return group.sha;
}
