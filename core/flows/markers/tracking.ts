import type { Marker } from "../../ledger/events.js";
import { evidenceOf } from "../../markers/evidence.js";
import { Failure } from "../../report/failure.js";
import { closedIssueBody, trackedMarkerOf, trackingIssue } from "../../report/tracking-issue.js";
import { attempt } from "../attempt.js";
import { Ledger } from "../ledger/ledger.js";
import { ownStamp, transact } from "../ledger/transact.js";
import type { Site } from "../site.js";
import { readReports } from "./reports.js";

/** How far back suspects are sought. Every pull request stays green meanwhile, so the search is short. */
const SUSPECT_COMMITS = 10;

/** Opens the issue of each marker that lacks one. Only a branch's own job calls this, so no two race. */
export async function openTrackingIssues(site: Site, markers: readonly Marker[]): Promise<void> {
  const { threads } = site.repo;
  const existing = await threads.ownIssues();
  for (const marker of markers) {
    const found = await attempt(() => suspectsOf(site, marker));
    const suspects = found instanceof Failure ? [] : found;
    const { title, body } = trackingIssue({ ...marker, suspects }, site.policy, site.about.url);
    const issue =
      existing.find((known) => trackedMarkerOf(known.body) === marker.id)?.number ??
      (await threads.openIssue(title, body));
    if (issue === null) return;
    await transact(site, async (ledger) => {
      const current = (await ledger.markers()).open.find(({ id }) => id === marker.id);
      // Cleared meanwhile, or two workflow runs each opened one.
      if (!current || (current.issue !== null && current.issue !== issue)) site.enqueue({ kind: "tracking" });
      if (current?.issue !== null) return;
      await ledger.addMarkerEvent({
        ...ownStamp(site, marker.commit, `issue:${issue}`),
        type: "marker.tracked",
        marker: marker.id,
        issue,
        suspects,
      });
    });
  }
}

/** Makes the issues say what the ledger says: open and current while their marker is, closed after. */
export async function updateTrackingIssues(site: Site): Promise<void> {
  if (!site.publishing || site.broken) return;
  const { threads } = site.repo;
  // The issues first, so that the ledger is no older than any of them.
  const issues = (await threads.ownIssues()).filter(({ body }) => trackedMarkerOf(body));
  const ledger = new Ledger(site.repo.ledger);
  const { open } = await ledger.markers();

  for (const marker of open) {
    const wanted = trackingIssue(marker, site.policy, site.about.url);
    const isCurrent = issues.some(({ number, body }) => number === marker.issue && body === wanted.body);
    if (marker.issue !== null && !isCurrent) await threads.updateIssue(marker.issue, { body: wanted.body, open: true });
  }
  for (const { number, body } of issues) {
    const id = trackedMarkerOf(body);
    if (open.some((marker) => marker.id === id && (marker.issue ?? number) === number)) continue;
    const cleared = (await ledger.markerEvents()).findLast(
      (event) => event.type === "marker.cleared" && event.marker === id,
    );
    await threads.updateIssue(number, {
      body: closedIssueBody(body, cleared?.type === "marker.cleared" ? cleared : null),
      open: false,
    });
  }
}

async function suspectsOf(site: Site, { commit, suite, branch }: Marker): Promise<number[]> {
  if (!commit) return [];
  const suites = suite ? [suite] : await site.suitesOf(branch);
  const suspects = new Set<number>();
  for (const sha of (await site.repo.history.mainline(commit)).slice(0, suites.length > 0 ? SUSPECT_COMMITS : 1)) {
    const reports = sha === commit ? null : await readReports(site, sha, suites);
    if (reports && suites.every((name) => evidenceOf(reports, name, branch)?.passed)) break;
    for (const number of await site.repo.pulls.mergedWith(sha)) suspects.add(number);
  }
  return [...suspects];
}
