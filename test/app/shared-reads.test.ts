import { expect, it, vi } from "vitest";
import { sharedReads } from "../../app/shared-reads.js";

it("makes one call for the jobs that ask together, and gives each its own copy", async () => {
  const share = sharedReads(() => true);
  const read = vi.fn(async () => ["a"]);
  const [first, second] = await Promise.all([share("tip", read), share("tip", read), share("list", read)]);
  expect(read).toHaveBeenCalledTimes(2);
  expect(second).toEqual(["a"]);
  expect(second).not.toBe(first);
});

it("never answers from a call that was sent before the question", async () => {
  const share = sharedReads(() => true);
  let later: Promise<string> | undefined;
  await share("tip", async () => {
    later = share("tip", async () => "new");
    return "old";
  });
  expect(await later).toBe("new");
});
