import { Refusal } from "../base/failure.js";
import { clipped } from "../base/strings.js";
import type { Job } from "../context/job.js";
import { PullDiff } from "../context/pull-diff.js";
import { isStoppedBy } from "../gates/red-marker/rules/blocking.js";
import { raisingEvent } from "../gates/red-marker/rules/raise-marker.js";
import type { Marker } from "../ledger/events.js";
import { isLead, isSameActor, nameOf } from "../policy/actor.js";
import type { PullSummary } from "../ports/pulls.js";
import type { CommandContext } from "./definition.js";
import type { MarkerCommand } from "./table.js";

/** How far Teamgate's idea of GitHub's clock may be off. */
const CLOCK_SLACK_MS = 10_000;

/** Adds a command's marker event, and gives the jobs that should follow once it is saved. Throws `Refusal`. */
export async function runMarkerCommand(command: MarkerCommand, commandContext: CommandContext): Promise<Job[]> {
  const { context, ledger, header } = commandContext;
  if (command.name === "red") return raise(command.branch, command.reason, commandContext);

  // A comment whose webhook was lost runs late, and must not reach a marker that its writer never saw.
  const open = (await ledger.markers()).open.filter(
    ({ since }) => Date.parse(since) <= Date.parse(header.at) + CLOCK_SLACK_MS,
  );
  const marker = open.find(({ id }) => id === command.marker);
  if (!marker) {
    const others = clipped(open.map(({ id }) => id).join(", "), 200) || "none";
    throw new Refusal(`${command.marker} is not open, or is newer than the comment; the open markers are: ${others}`);
  }
  const inCharge = header.actor.owner || isLead(header.actor, context.policy.team);
  const on = { ...header, commit: marker.commit, marker: marker.id };
  if (command.name === "claim") {
    const holder = marker.claimed_by;
    if (holder && !isSameActor(holder, header.actor) && !inCharge) {
      throw new Refusal(`${nameOf(holder)} has claimed ${marker.id}; an owner or the lead can take it over`);
    }
    await ledger.addMarkerEvent({ ...on, type: "marker.claimed" });
    return [{ kind: "tracking" }];
  }

  if (!inCharge)
    throw new Refusal(commandContext.whyUnidentified ?? `only an owner or the lead can ${command.name} a marker`);
  if (command.name === "fix") return admit(command.sha, marker, open, commandContext);
  await ledger.addMarkerEvent({
    ...on,
    type: "marker.cleared",
    how: "command",
    reason: context.redact(command.reason),
  });
  return [{ kind: "branch", branch: marker.branch }, { kind: "tracking" }];
}

async function raise(branch: string, reason: string, { context, ledger, header }: CommandContext): Promise<Job[]> {
  const log = await ledger.markers();
  // It runs a second time only after a repair took out the thread's own note of it.
  if (log.seen.includes(header.source)) return [];
  const commit = await context.tipOf(branch);
  if (!commit) throw new Refusal(`there is no branch "${branch}"`);
  const cause = { branch, suite: null, reason: context.redact(reason), url: null };
  const event = raisingEvent(cause, log, { ...header, commit }, true);
  await ledger.addMarkerEvent(event);
  return [event.type === "marker.raised" ? { kind: "branch", branch } : { kind: "tracking" }];
}

/** The fix passes every marker now open on the branch, or two repairs would each wait for the other. */
async function admit(
  sha: string,
  marker: Marker,
  open: readonly Marker[],
  commandContext: CommandContext,
): Promise<Job[]> {
  const { context, ledger, header, pr } = commandContext;
  const isFix = (pull: PullSummary): boolean =>
    pull.head.sha === sha && pull.state === "open" && isStoppedBy(marker.branch, pull, context.isIntegration);
  const fix = pr && isFix(pr.pull) ? pr.pull : (await context.repo.pulls.open()).find(isFix);
  if (!fix) throw new Refusal(`no open pull request that ${marker.id} stops has the head ${sha}`);

  const markers = open.filter(({ branch }) => branch === marker.branch).map(({ id }) => id);
  const change = await new PullDiff(context, fix).change();
  await ledger.addMarkerEvent({ ...header, commit: sha, type: "marker.admitted", markers, pull: fix.number, change });
  return [{ kind: "head", sha }, { kind: "tracking" }];
}
