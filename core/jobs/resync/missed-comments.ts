import { LONGEST_LAG_MS } from "../../base/stale-read.js";
import type { RepoComment } from "../../ports/activity.js";
import type { ResyncContext } from "./resync-context.js";

const DAY_MS = 86_400_000;
/** How far back a resync reads comments when it has no saved state. */
const FIRST_RESYNC_RANGE = {
  withState: { ms: 7 * DAY_MS, comments: 1000 },
  withoutState: { ms: DAY_MS, comments: 300 },
};

/** Enqueues the issues and closed pull requests that have new commands. A comment changes an open one's fingerprint. */
export async function enqueueComments(resyncContext: ResyncContext): Promise<void> {
  const { context, fingerprints, survey, startedAt, enqueueInBackground } = resyncContext;
  const last = fingerprints.before.comment;
  const range = FIRST_RESYNC_RANGE[context.resyncState ? "withState" : "withoutState"];
  const seenUntil = Number(fingerprints.before["comments until"] ?? startedAt - range.ms);
  if (last !== undefined) fingerprints.now.comment = last;
  fingerprints.now["comments until"] = String(seenUntil);
  if (survey.otherThreadsUpdatedAt < seenUntil) return;

  const open = new Set((await survey.open()).map(({ number }) => number));
  const isOld = ({ id, createdAt }: RepoComment): boolean =>
    last === undefined ? Date.parse(createdAt) < startedAt - range.ms : id <= Number(last);
  let read = 0;
  const comments = await context.repo.activity.comments(
    (comment) => isOld(comment) || (last === undefined && ++read >= range.comments),
  );
  for (const comment of comments.toReversed()) {
    if (open.has(comment.thread) || !comment.mayHoldCommand || isOld(comment)) continue;
    if (last !== undefined || !comment.acknowledged || !(await context.repo.threads.hasAcknowledged(comment.id)))
      enqueueInBackground({ kind: comment.onPull ? "pull" : "issue", number: comment.thread });
  }
  // A read may still miss a recent comment, so those do not count as seen yet.
  const settled = comments.filter(({ createdAt }) => Date.parse(createdAt) + LONGEST_LAG_MS <= startedAt);
  fingerprints.now.comment = String(settled.reduce((most, { id }) => Math.max(most, id), Number(last ?? 0)));
  fingerprints.now["comments until"] = String(startedAt - LONGEST_LAG_MS);
}
