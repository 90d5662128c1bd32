import PQueue from "p-queue";

/** Well below GitHub's limit of 100 concurrent requests, which other jobs share. */
const AT_ONCE = 8;

/** An async `map` with limited concurrency. After one item fails, no more are started. */
export async function inParallel<T, U>(items: readonly T[], work: (item: T) => Promise<U>): Promise<U[]> {
  const queue = new PQueue({ concurrency: AT_ONCE });
  try {
    return await queue.addAll(items.map((item) => () => work(item)));
  } finally {
    queue.clear();
  }
}
