import { randomUUID } from "node:crypto";
import type { NoticePosted } from "../../../schema/generated/ledger-event.js";
import { markdownOf } from "../../base/markdown.js";
import type { Block } from "../../base/text.js";
import { ownComments } from "../../commands/answers.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { Ledger } from "../../ledger/ledger.js";
import { threadPath } from "../../ledger/paths.js";
import { ownHeader, transact } from "../../ledger/transact.js";

/** A job that began to post a notice has this long to finish, before another takes over. */
const POSTING_MS = 5 * 60_000;

export interface Notice {
  thread: number;
  /** What it tells. It is posted only if one of these has not been told on the thread. */
  topics: string[];
  blocks: Block[];
  due: Date;
}

async function recordsOf(ledger: Ledger, thread: number): Promise<NoticePosted[]> {
  return (await ledger.events(threadPath(thread))).filter((event) => event.type === "notice.posted");
}

export async function untoldTopics(
  ledger: Ledger,
  { thread, topics }: Pick<Notice, "thread" | "topics">,
): Promise<string[]> {
  const told = (await recordsOf(ledger, thread)).flatMap((record) => (record.done ? record.topics : []));
  return topics.filter((topic) => !told.includes(topic));
}

/** Posts a notice once, whichever processes try. Returns when to try again, if another job is posting it now. */
export async function postOnce(context: RepoContext, notice: Notice): Promise<Date | null> {
  const { thread } = notice;
  const { threads } = context.repo;
  // The random part tells our own write, whose response may be lost, from another process's.
  const source = `notice:${randomUUID()}`;
  const record = (ledger: Ledger, topics: string[], done: boolean): Promise<void> =>
    ledger.add(threadPath(thread), { ...ownHeader(context, null, source), type: "notice.posted", topics, done });
  const endOf = ({ at }: NoticePosted): Date => new Date(Date.parse(at) + POSTING_MS);
  const underWay = async (ledger: Ledger): Promise<NoticePosted | undefined> => {
    const untold = await untoldTopics(ledger, notice);
    return (await recordsOf(ledger, thread)).find(
      (begun) => endOf(begun) > context.now() && begun.topics.some((topic) => untold.includes(topic)),
    );
  };

  const begun = await underWay(
    await transact(context.repo.ledger, async (ledger) => {
      const untold = await untoldTopics(ledger, notice);
      if (untold.length > 0 && !(await underWay(ledger))) await record(ledger, untold, false);
    }),
  );
  if (begun?.source !== source) return begun ? endOf(begun) : null;

  // An earlier job may have posted it and crashed before recording that.
  const tag = `<!-- teamgate:notice ${begun.topics.join(" ")} -->`;
  const comments = await ownComments(context, await threads.comments(thread));
  if (!comments.some(({ body }) => body.startsWith(tag)))
    await threads.comment(thread, `${tag}\n${markdownOf(notice.blocks)}`);
  await transact(context.repo.ledger, async (ledger) => {
    if ((await untoldTopics(ledger, notice)).length > 0) await record(ledger, begun.topics, true);
  });
  return null;
}
