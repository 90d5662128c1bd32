import type { LedgerEvent } from "../../ledger/events.js";
import { type Evidence, evidenceOf, isSameName, REAL_RUN_STATUS, SUITE_STATUS } from "../../markers/evidence.js";
import { markerFor, raisingEvent } from "../../markers/raising.js";
import type { Job } from "../job.js";
import { Ledger } from "../ledger/ledger.js";
import { ownStamp, transact } from "../ledger/transact.js";
import { once } from "../once.js";
import { integrationBranches, type Site } from "../site.js";
import { readReports } from "./reports.js";

/** How many later commits are searched for a pass that makes a late failure moot. */
const LATER_COMMITS = 30;

type SuitesJob = Extract<Job, { kind: "suites" }>;

interface BranchEvidence extends Evidence {
  branch: string;
  tip: string;
}

/** Raises and lifts markers from what is reported on one commit. */
export async function readSuites(site: Site, job: SuitesJob): Promise<void> {
  if (site.broken?.id === "github") throw site.broken;
  if (site.broken) return;
  const { policies } = site.policy.settings;
  const isAsked = (name: string): boolean => !job.name || isSameName(name, job.name);
  const awaited = [...(policies.done.change ?? []), ...(policies["real-run"].length > 0 ? [REAL_RUN_STATUS] : [])];
  if (awaited.some(isAsked)) site.enqueue({ kind: "head", sha: job.sha });

  const found = (await evidenceOn(site, job, isAsked)).filter(
    ({ passed }) => !passed || policies["red-clears"] === "on-green",
  );
  if (found.length === 0) return;
  const jobs: Job[] = [];
  try {
    await transact(site, async (ledger) => {
      for (const evidence of found) {
        const event = await (evidence.passed ? lifting : raising)(site, ledger, job.sha, evidence);
        if (!event) continue;
        await ledger.addMarkerEvent(event);
        if (event.type !== "marker.repeated") jobs.push({ kind: "branch", branch: evidence.branch });
        if (event.type !== "marker.raised") jobs.push({ kind: "tracking" });
      }
    });
  } finally {
    // A write whose answer was lost may have gone through.
    for (const next of jobs) site.enqueue(next);
  }
}

async function evidenceOn(site: Site, job: SuitesJob, isAsked: (name: string) => boolean): Promise<BranchEvidence[]> {
  const { history } = site.repo;
  const found: BranchEvidence[] = [];
  let isIntegrated = false;
  for (const branch of await integrationBranches(site)) {
    const suites = [SUITE_STATUS, ...(await site.suitesOf(branch))].filter(isAsked);
    const tip = suites.length > 0 && (await site.tipOf(branch));
    if (!tip || !(await history.contains(tip, job.sha))) continue;
    isIntegrated = true;
    const reports = await readReports(site, job.sha, suites);
    // A merged pull request's own commits are in the branch too, but what ran on them tested the pull request.
    const wasTip = once(async () => tip === job.sha || (await history.mainline(tip)).includes(job.sha));
    for (const evidence of suites.flatMap((suite) => evidenceOf(reports, suite, branch) ?? [])) {
      if (evidence.namesBranch || evidence.suite === SUITE_STATUS || (await wasTip()))
        found.push({ ...evidence, branch, tip });
    }
  }
  return isAsked(SUITE_STATUS) && !isIntegrated ? evidenceElsewhere(site, job) : found;
}

/** A status names no branch. It counts for those at the commit or, once they have moved on, those that hold it. */
async function evidenceElsewhere(site: Site, { sha, branches = [] }: SuitesJob): Promise<BranchEvidence[]> {
  const { history, ledger } = site.repo;
  const evidence = evidenceOf(await readReports(site, sha, [SUITE_STATUS]), SUITE_STATUS, "");
  if (!evidence) return [];
  const candidates = evidence.passed
    ? (await new Ledger(ledger).markers()).open.map(({ branch }) => branch)
    : await history.branchesAt(sha);
  const found: BranchEvidence[] = [];
  for (const branch of new Set(candidates.length > 0 ? candidates : branches)) {
    const tip = await site.tipOf(branch);
    if (tip && (await history.contains(tip, sha))) found.push({ ...evidence, branch, tip });
  }
  return found;
}

async function raising(site: Site, ledger: Ledger, sha: string, evidence: BranchEvidence): Promise<LedgerEvent | null> {
  const { branch, suite, url } = evidence;
  const log = await ledger.markers();
  const source = `${evidence.source}:${branch}`;
  if (log.seen.includes(source) || (await passedLater(site, sha, evidence))) return null;
  const cause = { branch, suite, reason: `${suite} failed`, url: url && site.redact(url) === url ? url : null };
  const known = markerFor(cause, log)?.commit;
  const latest = !known || known === sha || !(await site.repo.history.contains(known, sha));
  return raisingEvent(cause, log, ownStamp(site, sha, source), latest);
}

async function passedLater(site: Site, sha: string, { branch, suite, tip }: BranchEvidence): Promise<boolean> {
  if (tip === sha) return false;
  const { history } = site.repo;
  for (const later of (await history.mainline(tip)).slice(0, LATER_COMMITS)) {
    if (later === sha) break;
    if (evidenceOf(await readReports(site, later, [suite]), suite, branch)?.passed) return history.contains(later, sha);
  }
  return false;
}

async function lifting(
  site: Site,
  ledger: Ledger,
  sha: string,
  { branch, suite, source }: BranchEvidence,
): Promise<LedgerEvent | null> {
  const marker = markerFor({ branch, suite, reason: "", url: null }, await ledger.markers());
  if (!marker?.commit || !(await site.repo.history.contains(sha, marker.commit))) return null;
  const how = marker.commit === sha ? "flake" : "green";
  const reason =
    how === "flake" ? `${suite} passed on the commit that had failed` : `${suite} passed on a later commit`;
  return { ...ownStamp(site, sha, `${source}:${branch}`), type: "marker.cleared", marker: marker.id, how, reason };
}
