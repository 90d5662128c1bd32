import { evidenceOf, SUITE_STATUS } from "../../markers/evidence.js";
import { readReports } from "../markers/reports.js";
import { integrationBranches, type Site } from "../site.js";
import { markerEventsIn } from "./missed-markers.js";
import { promptAudits } from "./missed-pushes.js";
import type { Survey } from "./survey.js";

/** GitHub has no feed of results, so these many commits of a branch are asked, and these many pull requests' heads. */
const WATCHED_COMMITS = 10;
const WATCHED_HEADS = 20;

/** Failures that should have raised a marker, passes that should have lifted one, and pushes that nobody audited. */
export async function promptSuites(survey: Survey): Promise<void> {
  const { site, stamps, prompt } = survey;
  const events = await markerEventsIn(survey.ledger);
  if (!events || site.broken) return;
  const { open, seen } = await survey.ledger.markers();
  for (const { sha, branch } of await site.unrecordedReds()) prompt({ kind: "suites", sha, branches: [branch] });

  /** Gives the suites that passed. */
  const look = async (branch: string, sha: string, suites: string[]): Promise<string[]> => {
    const reports = await readReports(site, sha, suites);
    const evidence = suites.flatMap((suite) => evidenceOf(reports, suite, branch) ?? []);
    const markers = open.filter((marker) => marker.branch === branch).map(({ id }) => id);
    const news = evidence.filter(({ passed, source }) =>
      passed ? markers.length > 0 : !seen.includes(`${source}:${branch}`),
    );
    if (news.length > 0 && stamps.changed(`suites ${branch} ${sha}`, [news, markers, stamps.now.policy]))
      prompt({ kind: "suites", sha, branches: [branch] });
    return evidence.filter(({ passed }) => passed).map(({ suite }) => suite);
  };

  for (const branch of new Set([...(await integrationBranches(site)), ...open.map((marker) => marker.branch)])) {
    const tip = await tipOf(site, branch);
    if (!tip) continue;
    const line = await site.repo.history.mainline(tip);
    const unseen = line.indexOf(stamps.before[`tip ${branch}`] ?? tip);
    let suites = [SUITE_STATUS, ...(site.isIntegration(branch) ? await site.suitesOf(branch) : [])];
    for (const sha of line.slice(0, WATCHED_COMMITS + Math.max(unseen, 0))) {
      // A pass makes every failure before it moot.
      const passed = suites.length > 0 ? await look(branch, sha, suites) : [];
      suites = suites.filter((suite) => !passed.includes(suite));
    }
    if (site.isIntegration(branch)) await promptAudits(survey, branch, line);
    stamps.swap(`tip ${branch}`, tip);
  }
  for (const { head } of (await survey.open()).filter(({ head }) => !head.isFork).slice(0, WATCHED_HEADS))
    if (!site.isIntegration(head.branch)) await look(head.branch, head.sha, [SUITE_STATUS]);
}

/** Asking for a branch by name is a 404 once it is gone, and a 404 is never free. */
async function tipOf(site: Site, branch: string): Promise<string | null> {
  if (branch === site.about.defaultBranch) return site.tipOf(branch);
  return (await site.repo.history.branchesStartingWith(branch)).find((ref) => ref.branch === branch)?.sha ?? null;
}
