import { attempt } from "../../base/attempt.js";
import type { Host } from "../../context/host.js";
import { hasPostedOn } from "../publish.js";

/** A commit that a force-push takes off a branch becomes part of each pull request into it that still holds it. */
export async function enqueuePullsInto(host: Host, branch: string): Promise<void> {
  const isApp = host.writes.results?.as === "checks";
  const enqueueAll = async (): Promise<void> => {
    for (const { number, base, head } of await host.repo.pulls.probablyOpen())
      if (base.branch === branch && (isApp || (await hasPostedOn(host, head.sha))))
        host.enqueue({ kind: "pull", number, background: isApp });
  };
  // A workflow that only checks pushes has no verdicts to correct, and may have no right to list pull requests.
  await (isApp ? enqueueAll() : attempt(enqueueAll));
}
