import type { Remark } from "../ports/feeds.js";
import type { Survey } from "./survey.js";

const DAY_MS = 86_400_000;
/** How far back a resync that remembers nothing looks. */
const FIRST_LOOK = { withMemory: { ms: 7 * DAY_MS, comments: 1000 }, without: { ms: DAY_MS, comments: 300 } };

/** Commands on any thread, open or closed. */
export async function promptComments({ site, stamps, startedAt, prompt }: Survey): Promise<void> {
  const last = stamps.before.comment;
  const reach = FIRST_LOOK[site.memory ? "withMemory" : "without"];
  const isOld = ({ id, createdAt }: Remark): boolean =>
    last === undefined ? Date.parse(createdAt) < startedAt - reach.ms : id <= Number(last);
  let read = 0;
  const remarks = await site.repo.feeds.remarks(
    (remark) => isOld(remark) || (last === undefined && ++read >= reach.comments),
  );
  for (const remark of remarks.toReversed()) {
    if (remark.commands && !isOld(remark) && (last !== undefined || !remark.acknowledged))
      prompt({ kind: remark.onPull ? "pull" : "issue", number: remark.thread });
  }
  stamps.swap("comment", String(remarks.reduce((most, { id }) => Math.max(most, id), Number(last ?? 0))));
}
