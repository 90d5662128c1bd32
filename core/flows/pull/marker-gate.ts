import type { Marker } from "../../ledger/events.js";
import { isStoppedBy, markersOn } from "../../markers/blocking.js";
import { Failure } from "../../report/failure.js";
import { markerVerdict, redactedMarker } from "../../report/marker-verdict.js";
import type { Verdict } from "../../report/verdict.js";
import { clipped } from "../../report/words.js";
import type { Ledger } from "../ledger/ledger.js";
import type { Proposal } from "./proposal.js";

export async function markerGate(subject: Proposal, ledger: Ledger): Promise<Verdict> {
  const { site, pull } = subject;
  const markers = markersOn(pull, (await ledger.markers()).open, site.isIntegration);
  const admissions = ({ fixes }: Marker): Marker["fixes"] =>
    fixes.filter((fix) => fix.pull === pull.number || fix.change.head === pull.head.sha);
  const isCurrent = await subject.currency(markers.flatMap(admissions).map(({ change }) => change));
  const isAdmitted = (marker: Marker): boolean => admissions(marker).some(({ change }) => isCurrent(change, "whole"));
  if (markers.every(isAdmitted) && site.policy.settings.policies["red-stops-merges"]) await requireAllRecorded(subject);
  return markerVerdict(
    {
      head: pull.head.sha,
      blocking: markers.filter((marker) => !isAdmitted(marker)).map((marker) => redactedMarker(marker, site.redact)),
      admitted: markers.filter(isAdmitted),
      unwatched:
        markers.length === 0 && site.isIntegration(pull.trunk) && (await site.suitesOf(pull.trunk)).length === 0,
      repositoryUrl: site.about.url,
    },
    site.policy,
  );
}

async function requireAllRecorded({ site, pull }: Proposal): Promise<void> {
  const red = (await site.unrecordedReds()).find(({ branch }) => isStoppedBy(branch, pull, site.isIntegration));
  // The repair is in the message, as a status shows nothing else.
  if (red)
    throw new Failure(
      "ledger",
      `${clipped(site.redact(red.branch), 40)} is red, but the ledger takes no marker: ${red.repair}`,
    );
}
