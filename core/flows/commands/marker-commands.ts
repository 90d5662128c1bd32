import type { MarkerCommand } from "../../commands/table.js";
import { Refusal } from "../../commands/words.js";
import type { Marker } from "../../ledger/events.js";
import { isStoppedBy } from "../../markers/blocking.js";
import { raisingEvent } from "../../markers/raising.js";
import { isLead, isSameActor, nameOf } from "../../team/actor.js";
import type { Job } from "../job.js";
import { Proposal } from "../pull/proposal.js";
import type { CommandScene } from "./scene.js";

/** Adds a command's marker event, and gives the jobs that should follow once it is saved. Throws `Refusal`. */
export async function runMarkerCommand(command: MarkerCommand, scene: CommandScene): Promise<Job[]> {
  const { site, ledger, stamp } = scene;
  const log = await ledger.markers();
  if (command.name === "red") {
    const { branch } = command;
    const commit = await site.tipOf(branch);
    if (!commit) throw new Refusal(`there is no branch "${branch}"`);
    const cause = { branch, suite: null, reason: site.redact(command.reason), url: null };
    await ledger.addMarkerEvent(raisingEvent(cause, log, { ...stamp, commit }, true));
    return [{ kind: "branch", branch }];
  }

  const marker = log.open.find(({ id }) => id === command.marker);
  if (!marker)
    throw new Refusal(
      `${command.marker} is not open; the open markers are: ${log.open.map(({ id }) => id).join(", ") || "none"}`,
    );
  const inCharge = stamp.actor.owner || isLead(stamp.actor, site.policy.team);
  const on = { ...stamp, commit: marker.commit, marker: marker.id };
  if (command.name === "claim") {
    const holder = marker.claimedBy;
    if (holder && !isSameActor(holder, stamp.actor) && !inCharge) {
      throw new Refusal(`${nameOf(holder)} has claimed ${marker.id}; an owner or the lead can take it over`);
    }
    await ledger.addMarkerEvent({ ...on, type: "marker.claimed" });
    return [{ kind: "tracking" }];
  }

  if (!inCharge) throw new Refusal(scene.doubt ?? `only an owner or the lead can ${command.name} a marker`);
  if (command.name === "fix") return admit(command.sha, marker, log.open, scene);
  await ledger.addMarkerEvent({ ...on, type: "marker.cleared", how: "command", reason: site.redact(command.reason) });
  return [{ kind: "branch", branch: marker.branch }, { kind: "tracking" }];
}

/** The fix passes every marker now open on the branch, or two repairs would each wait for the other. */
async function admit(sha: string, marker: Marker, open: readonly Marker[], scene: CommandScene): Promise<Job[]> {
  const { site, ledger, stamp, subject } = scene;
  const stops = ({ pull }: Proposal): boolean =>
    pull.state === "open" && isStoppedBy(marker.branch, pull, site.isIntegration);
  const listed = (await site.repo.pulls.open()).map((pull) => new Proposal(site, pull));
  const fix = [...(subject ? [subject] : []), ...listed].find(
    (proposal) => proposal.pull.head.sha === sha && stops(proposal),
  );
  if (!fix) throw new Refusal(`no open pull request that ${marker.id} stops has the head ${sha}`);

  const markers = open.filter(({ branch }) => branch === marker.branch).map(({ id }) => id);
  const pull = fix.pull.number;
  await ledger.addMarkerEvent({
    ...stamp,
    commit: sha,
    type: "marker.admitted",
    markers,
    pull,
    change: await fix.changeAt(sha),
  });
  return [{ kind: "head", sha }, { kind: "tracking" }];
}
