import { Failure } from "../../base/failure.js";
import { onceEach } from "../../base/once.js";
import { clipped } from "../../base/strings.js";
import type { PullDiff } from "../../context/pull-diff.js";
import type { RepoContext } from "../../context/repo-context.js";
import { SUITE_STATUS } from "../../context/rules/check-reports.js";
import type { Ledger } from "../../ledger/ledger.js";
import { type CommitEvidence, readEvidence } from "./read-evidence.js";
import { isStoppedBy, markerFor } from "./rules/markers.js";
import { markerSourceOf } from "./rules/suite-evidence.js";

const COMMITS_SEARCHED = 10;

/** One job may judge every open pull request, and searches each branch once. */
const searches = new WeakMap<RepoContext, (branch: string) => Promise<CommitEvidence[]>>();

/** Throws if a suite's failure should stop this pull request, but has no marker in the ledger. */
export async function requireAllRecorded(pr: PullDiff, ledger: Ledger): Promise<void> {
  const { context, pull } = pr;
  // The message includes the repair, because a commit status shows nothing else.
  const redBut = (branch: string, trouble: string): Failure =>
    new Failure("ledger", `${clipped(context.redact(branch), 40)} is red, but ${trouble}`);
  const known = (await context.listUnrecorded()).find(({ branch }) => isStoppedBy(branch, pull, context.isIntegration));
  if (known) throw redBut(known.branch, `the ledger cannot be written: ${known.repair}`);

  const search = searches.get(context) ?? onceEach((branch: string) => failuresOn(context, branch));
  searches.set(context, search);
  const log = await ledger.markers();
  const found = [...(await search(pull.trunk)), ...(await failuresOnHead(pr))].find(
    (failed) => !log.seen.includes(markerSourceOf(failed)) && !markerFor(failed, log),
  );
  if (!found) return;
  context.enqueue({ kind: "suites", sha: found.sha, branches: [found.branch] });
  throw redBut(found.branch, "that is not recorded yet. If this lasts, run teamgate doctor");
}

/** The suites whose newest result on the branch is a failure. Usually one call shows that there are none. */
async function failuresOn(context: RepoContext, branch: string): Promise<CommitEvidence[]> {
  const { history, results } = context.repo;
  // From its first resync on, the App has seen every result, and its own list is complete.
  if (!context.isIntegration(branch) || (await context.resyncState?.recall())?.policy) return [];
  const tip = await context.tipOf(branch);
  const suspects = tip ? await results.commitsWithFailures(tip) : [];
  if (!tip || suspects.length === 0) return [];

  const line = (await history.mainline(tip)).slice(0, COMMITS_SEARCHED);
  const suites = [SUITE_STATUS, ...(await context.suitesOf(branch))];
  const latest: CommitEvidence[] = [];
  for (const sha of line.slice(0, line.findLastIndex((commit) => suspects.includes(commit)) + 1)) {
    const unknown = suites.filter((suite) => !latest.some((result) => result.suite === suite));
    if (unknown.length > 0) latest.push(...(await readEvidence(context, branch, sha, unknown)));
  }
  return latest.filter(({ passed }) => !passed);
}

/** Only the Action looks here. It reads these statuses anyway, before it posts its own. */
async function failuresOnHead({ context, pull: { head } }: PullDiff): Promise<CommitEvidence[]> {
  if (head.isFork || context.writes.results?.as !== "statuses") return [];
  return (await readEvidence(context, head.branch, head.sha, [SUITE_STATUS])).filter(({ passed }) => !passed);
}
