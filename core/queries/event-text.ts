import { counted, shortSha } from "../base/strings.js";
import { joined, own, type Text, t } from "../base/text.js";
import type { LedgerEvent } from "../ledger/events.js";

/** What happened, in one line that follows the actor's name. */
export function eventText(event: LedgerEvent): Text {
  const at = event.commit ? t` at ${shortSha(event.commit)}` : t``;
  switch (event.type) {
    case "marker.raised":
      if (event.freeze) return t`froze ${event.branch} as ${event.marker}: ${event.reason}`;
      return t`raised ${event.marker} on ${event.branch}${at}: ${event.reason}`;
    case "marker.repeated":
      return t`saw the failure behind ${event.marker} happen again${at}`;
    case "marker.tracked":
      return t`opened #${event.issue} to track ${event.marker}`;
    case "marker.moved":
      return t`moved ${event.marker} to the renamed branch ${event.branch}`;
    case "marker.claimed":
      return t`claimed ${event.marker}`;
    case "marker.suspected":
      return t`found ${own(counted(event.merges.length, "suspect"))} for ${event.marker}`;
    case "marker.retried":
      return t`stopped waiting for a re-run for ${event.marker}${at}: ${event.reason}`;
    case "run.restarted":
      return t`asked to re-run the failed jobs of run ${event.run}, attempt ${event.attempt}${at}`;
    case "suite.flaked":
      return t`saw ${event.suite} fail and then pass${at}`;
    case "issue.updated":
      return t`${own(event.open ? "reported" : "closed")} ${event.topic} in #${event.issue}`;
    case "notice.posted":
      return t`${own(event.done ? "posted" : "began to post")} a notice: ${joined(event.topics)}`;
    case "marker.admitted":
      if (event.reverts)
        return t`admitted #${event.pull}${at} past ${joined(event.markers)}, as an exact revert of ${joined(event.reverts.map((pull) => t`#${pull}`))}`;
      return t`admitted #${event.pull}${at} as the fix for ${joined(event.markers)}`;
    case "marker.cleared":
      return t`cleared ${event.marker}${own(event.how === "flake" ? " as a flake" : "")}: ${event.reason}`;
    case "marker.checkpoint":
      return t`began a new ledger file for markers, with ${own(counted(event.open.length, "open marker"))}`;
    case "command.accepted":
      return t`ran ${event.command}`;
    case "command.refused":
      return t`could not run ${event.command || "a command"}: ${event.why}`;
    case "waiver.granted":
      return t`waived ${event.gate}${at}: ${event.reason}`;
    case "pull.signed":
      return t`signed ${own(`${event.body ? "the body and " : ""}${counted(event.commits.length, "commit")}`)}${at}`;
    case "review.recorded":
      return t`reviewed the change${at}`;
    case "finding.raised":
      return t`raised ${event.finding} (${event.claim.severity})${at}: ${event.claim.title}`;
    case "finding.closed":
    case "finding.reopened":
    case "finding.accepted":
    case "finding.declined":
      return t`${own(event.type.replace("finding.", ""))} ${joined(event.findings)}${at}: ${event.reason}`;
    case "finding.kept":
      return t`${event.reason}, but may not close ${event.finding}`;
    case "commit.blocked":
      return t`noted that #${event.pull} has a blocking finding${at}`;
    case "push.bypassed":
      return t`saw a push to ${event.branch} that bypassed the gates${at}`;
    case "ledger.repaired":
      return t`${own(event.restored ? "restored the ledger, and " : "")}set aside ${own(counted(event.quarantined.length, "damaged line"))}`;
  }
}
