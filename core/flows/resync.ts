import { Failure } from "../report/failure.js";
import { attempt } from "./attempt.js";
import { queuedGroups } from "./judge-group.js";
import { Ledger } from "./ledger/ledger.js";
import { integrationBranches, type Site } from "./site.js";

/** Prompts every job that a lost event could have called for. */
export async function resync(site: Site): Promise<void> {
  const log = await attempt(() => new Ledger(site.repo.ledger).markers());
  const markers = log instanceof Failure ? [] : log.open;
  for (const { issue } of markers) if (issue !== null) site.enqueue({ kind: "issue", number: issue });
  for (const branch of new Set([...(await integrationBranches(site)), ...markers.map((marker) => marker.branch)])) {
    const sha = await site.tipOf(branch);
    if (sha && !(log instanceof Failure)) site.enqueue({ kind: "suites", sha });
    if (markers.some((marker) => marker.branch === branch)) site.enqueue({ kind: "branch", branch });
  }
  for (const group of await queuedGroups(site)) site.enqueue(group);
  for (const { number } of await site.repo.pulls.open()) site.enqueue({ kind: "pull", number });
  if (!(log instanceof Failure)) site.enqueue({ kind: "tracking" });
}
