import PQueue from "p-queue";

/** Far below the 100 requests at once that GitHub allows, which other jobs share. */
const AT_ONCE = 8;

/** Maps in order, a few at a time. After a failure nothing more is started. */
export async function inParallel<T, U>(items: readonly T[], work: (item: T) => Promise<U>): Promise<U[]> {
  const queue = new PQueue({ concurrency: AT_ONCE });
  try {
    return await queue.addAll(items.map((item) => () => work(item)));
  } finally {
    queue.clear();
  }
}
