import { onceEach } from "../../base/once.js";
import { readReports } from "../../context/read-reports.js";
import { integrationBranches, type RepoContext } from "../../context/repo-context.js";
import { isSameName } from "../../context/rules/check-reports.js";
import { evidenceOf } from "../../gates/red-marker/rules/suite-evidence.js";
import { Ledger } from "../../ledger/ledger.js";
import { isObserved } from "../../verdict/observed.js";
import { watchedSuiteIssue } from "./report.js";
import { lastUpdateOf, showIssue } from "./show-issue.js";

/** Results can be listed only by commit, so only this many of a branch's newest are searched for a suite's latest. */
const NEWEST_COMMITS = 10;

/** Opens an issue for each suite under `watch` that last failed, and closes it once it passes. `sha` has a new result. */
export async function watchSuites(context: RepoContext, sha: string | undefined): Promise<void> {
  if (context.policyError) return;
  const { watch } = context.policy.settings;
  const reportsOn = onceEach((commit: string) => readReports(context, commit, watch));
  for (const branch of await integrationBranches(context)) {
    const tip = await context.tipOf(branch);
    const line = tip ? await context.repo.history.mainline(tip) : [];
    if (sha && !line.includes(sha)) continue;
    const commits = line.filter((commit, index) => index < NEWEST_COMMITS || commit === sha);
    const blocking = await context.suitesOf(branch);
    for (const suite of watch.filter((name) => !blocking.some((other) => isSameName(name, other)))) {
      if (sha && !evidenceOf(await reportsOn(sha), suite, branch)) continue;
      for (const commit of commits) {
        const evidence = evidenceOf(await reportsOn(commit), suite, branch);
        if (!evidence) continue;
        await showResult(context, { ...evidence, branch, commit }, line);
        break;
      }
    }
  }
}

async function showResult(
  context: RepoContext,
  result: Parameters<typeof watchedSuiteIssue>[0],
  line: readonly string[],
): Promise<void> {
  const { suite, branch, commit, passed, source } = result;
  const topic = context.redact(`the watched suite ${suite.toLowerCase()} on ${branch}`);
  const last = await lastUpdateOf(new Ledger(context.repo.ledger), topic);
  const isOlder = line.slice(0, line.indexOf(commit)).includes(last?.commit ?? "");
  if (isOlder || (passed ? !last?.open : isObserved(context.policy, "red-marker"))) return;
  const text = watchedSuiteIssue(result, context.policy, context.about.url, context.redact);
  await showIssue(context, { topic, source, commit, ...text, open: !passed });
}
