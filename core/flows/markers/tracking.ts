import { isDeepStrictEqual } from "node:util";
import type { Marker } from "../../ledger/events.js";
import { evidenceOf, isSameName } from "../../markers/evidence.js";
import { Failure } from "../../report/failure.js";
import { redactedMarker } from "../../report/marker-verdict.js";
import { isObserved } from "../../report/observed.js";
import { closedIssueBody, effectOnMerges, trackedMarkerOf, trackingIssue } from "../../report/tracking-issue.js";
import { checkName } from "../../report/verdict.js";
import { attempt } from "../attempt.js";
import { Ledger } from "../ledger/ledger.js";
import { ownStamp, transact } from "../ledger/transact.js";
import type { Site } from "../site.js";
import { readReports } from "./reports.js";

/** How far back suspects are sought. Every pull request stays green meanwhile, so the search is short. */
const SUSPECT_COMMITS = 10;

/** Opens the issue of each marker on an integration branch that lacks one. Only the branch's own job calls this. */
export async function openTrackingIssues(site: Site, branch: string): Promise<void> {
  if (site.broken || !site.isIntegration(branch) || isObserved(site.policy, "red-marker")) return;
  const { open } = await new Ledger(site.repo.ledger).markers();
  for (const marker of open) if (marker.branch === branch && marker.issue === null) await track(site, marker);
}

async function track(site: Site, marker: Marker): Promise<void> {
  const { threads } = site.repo;
  const [existing, effect, found] = await Promise.all([
    threads.ownIssues(),
    effectOf(site, marker),
    attempt(() => suspectsOf(site, marker)),
  ]);
  const suspects = found instanceof Failure ? [] : found;
  const { title, body } = issueFor(site, { ...marker, suspects }, effect);
  // One is left over when a job died, or lost GitHub's answer, between opening and recording it.
  const leftOver = existing.find((known) => trackedMarkerOf(known.body) === marker.id);
  const issue = leftOver?.number ?? (await threads.openIssue(title, body));
  if (issue === null) return;
  await transact(site.repo.ledger, async (ledger) => {
    const current = (await ledger.markers()).open.find(({ id }) => id === marker.id);
    // It was claimed or cleared meanwhile, or two workflow runs each opened one.
    if (leftOver || !isDeepStrictEqual(current, marker)) site.enqueue({ kind: "tracking" });
    if (current?.issue !== null) return;
    const stamp = ownStamp(site, marker.commit, `issue:${issue}`);
    await ledger.addMarkerEvent({ ...stamp, type: "marker.tracked", marker: marker.id, issue, suspects });
  });
}

export async function effectOf({ repo, policy }: Site, { branch }: Marker): Promise<string> {
  const required = await repo.requiredChecks(branch);
  return effectOnMerges(
    policy,
    required.some((name) => isSameName(name, checkName("red-marker"))),
  );
}

function issueFor(site: Site, marker: Marker, effect: string): { title: string; body: string } {
  return trackingIssue(redactedMarker(marker, site.redact), effect, site.policy, site.about.url);
}

/** Makes the issues say what the ledger says: open and current while their marker is, closed after. */
export async function updateTrackingIssues(site: Site): Promise<void> {
  if (site.broken) return;
  const { threads } = site.repo;
  // The issues first, so that the ledger is no older than any of them.
  const issues = (await threads.ownIssues()).filter(({ body }) => trackedMarkerOf(body));
  const ledger = new Ledger(site.repo.ledger);
  const { open } = await ledger.markers();

  for (const marker of open) {
    const shown = issues.find(({ number }) => number === marker.issue);
    // An observed gate opens no issue, not even one that someone has closed.
    if (marker.issue === null || (!shown && isObserved(site.policy, "red-marker"))) continue;
    const { body } = issueFor(site, marker, await effectOf(site, marker));
    if (shown?.body !== body) await threads.updateIssue(marker.issue, { body, open: true });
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
