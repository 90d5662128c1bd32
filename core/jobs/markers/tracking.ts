import { isDeepStrictEqual } from "node:util";
import { attempt, Failure } from "../../base/failure.js";
import type { RepoContext } from "../../context/repo-context.js";
import { withCurrentFixes } from "../../gates/red-marker/gate.js";
import { moveMarkers } from "../../gates/red-marker/renamed-branch.js";
import { redactedMarker } from "../../gates/red-marker/report.js";
import {
  closedIssueBody,
  effectOnMerges,
  type IssueText,
  trackedMarkerOf,
  trackingIssue,
} from "../../gates/red-marker/tracking-issue.js";
import type { Marker } from "../../ledger/events.js";
import { Ledger } from "../../ledger/ledger.js";
import { ownHeader } from "../../ledger/transact.js";
import { isObserved } from "../../verdict/observed.js";
import { suspectsOf } from "./suspects.js";
import { writeMarkers } from "./write-markers.js";

/**
 * Opens the issue of each marker on an integration branch that lacks one, and returns whether any did. Only the branch's
 * own job calls this.
 */
export async function openTrackingIssues(context: RepoContext, branch: string): Promise<boolean> {
  if (context.policyError || !context.isIntegration(branch) || isObserved(context.policy, "red-marker")) return false;
  const { open } = await new Ledger(context.repo.ledger).markers();
  const untracked = open.filter((marker) => marker.branch === branch && marker.issue === null && !marker.retrying);
  for (const marker of untracked) await track(context, marker);
  return untracked.length > 0;
}

async function track(context: RepoContext, marker: Marker): Promise<void> {
  const { threads } = context.repo;
  const [existing, effect, found] = await Promise.all([
    threads.ownIssues(),
    effectOf(context, marker),
    attempt(() => suspectsOf(context, marker)),
  ]);
  const merges = found instanceof Failure ? marker.merges : found;
  const suspects = merges?.map(({ pull }) => pull) ?? [];
  const { title, body } = await issueFor(context, { ...marker, suspects, merges }, effect);
  // An issue may exist already, if a job crashed or lost GitHub's response between opening and recording it.
  const leftOver = existing.find((known) => trackedMarkerOf(known.body) === marker.id);
  const issue = leftOver?.number ?? (await threads.openIssue(title, body));
  if (issue === null) return;
  await writeMarkers(context, async (ledger, followUp) => {
    const current = (await ledger.markers()).open.find(({ id }) => id === marker.id);
    // It was claimed or cleared meanwhile, or two workflow runs each opened one.
    if (leftOver || !isDeepStrictEqual(current, marker)) followUp.push({ kind: "tracking" });
    if (current?.issue !== null) return;
    const header = ownHeader(context, marker.commit, `issue:${issue}`);
    await ledger.addMarkerEvent({ ...header, type: "marker.tracked", marker: marker.id, issue, suspects, merges });
  });
  const { notify, policies } = context.policy.settings;
  if (notify.length > 0) context.enqueue({ kind: "notify" });
  if (policies["red-admits"] === "reverts") context.enqueue({ kind: "reverts" });
}

export async function effectOf({ repo, policy, rulesets }: RepoContext, { branch }: Marker): Promise<string> {
  return effectOnMerges(await repo.requiredChecks(branch), policy, rulesets !== undefined);
}

async function issueFor(context: RepoContext, marker: Marker, effect: string): Promise<IssueText> {
  const shown = redactedMarker(await withCurrentFixes(context, marker), context.redact);
  return trackingIssue(shown, effect, context.policy, context.about.url);
}

/** Updates the tracking issues from the ledger: open while their marker is open, and closed afterwards. */
export async function updateTrackingIssues(context: RepoContext): Promise<void> {
  const { threads } = context.repo;
  await writeMarkers(context, async (draft, followUp) => {
    if (await moveMarkers(context, draft)) followUp.push({ kind: "branch", branch: context.about.defaultBranch });
  });
  // Read the issues first, so that the ledger is at least as new as they are.
  const issues = (await threads.ownIssues()).filter(({ body }) => trackedMarkerOf(body));
  const ledger = new Ledger(context.repo.ledger);
  const { open } = await ledger.markers();

  for (const marker of open) {
    const shown = issues.find(({ number }) => number === marker.issue);
    // An observed gate opens no issue, not even one that someone has closed.
    if (marker.issue === null || (!shown && isObserved(context.policy, "red-marker"))) continue;
    const { body } = await issueFor(context, marker, await effectOf(context, marker));
    if (shown?.body !== body) await threads.updateIssue(marker.issue, { body, open: true });
  }
  for (const { number, body } of issues) {
    const id = trackedMarkerOf(body);
    if (open.some((marker) => marker.id === id && (marker.issue ?? number) === number)) continue;
    const clearings = (await ledger.markerEvents()).filter((event) => event.type === "marker.cleared");
    const cleared = clearings.findLast(({ marker }) => marker === id);
    await threads.updateIssue(number, { body: closedIssueBody(body, cleared), open: false });
  }
}
