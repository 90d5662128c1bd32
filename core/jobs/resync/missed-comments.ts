import type { Remark } from "../../ports/feeds.js";
import type { ResyncContext } from "./resync-context.js";

const DAY_MS = 86_400_000;
/** How far back a resync that remembers nothing looks. */
const FIRST_LOOK = { withMemory: { ms: 7 * DAY_MS, comments: 1000 }, without: { ms: DAY_MS, comments: 300 } };

/** Commands on any thread, open or closed. */
export async function enqueueComments({
  context,
  fingerprints,
  startedAt,
  enqueueInBackground,
}: ResyncContext): Promise<void> {
  const last = fingerprints.before.comment;
  const reach = FIRST_LOOK[context.memory ? "withMemory" : "without"];
  const isOld = ({ id, createdAt }: Remark): boolean =>
    last === undefined ? Date.parse(createdAt) < startedAt - reach.ms : id <= Number(last);
  let read = 0;
  const remarks = await context.repo.feeds.remarks(
    (remark) => isOld(remark) || (last === undefined && ++read >= reach.comments),
  );
  for (const remark of remarks.toReversed()) {
    if (remark.commands && !isOld(remark) && (last !== undefined || !remark.acknowledged))
      enqueueInBackground({ kind: remark.onPull ? "pull" : "issue", number: remark.thread });
  }
  fingerprints.swap("comment", String(remarks.reduce((most, { id }) => Math.max(most, id), Number(last ?? 0))));
}
