import { Failure } from "../../core/base/failure.js";
import { openMarkers } from "../../core/local/checks/hourly-record.js";
import { clearMarker } from "../../core/local/checks/markers.js";
import { describeMarker, howToClear } from "../../core/local/checks/rules/marker.js";
import { roundIfOpen } from "../../core/local/rounds/record.js";
import { admitFix, type MarkerActor, requireLeadOrPerson } from "../../core/local/rounds/red.js";
import { tryGit } from "../../core/local/system/git/git.js";
import { seatNamed, type Team } from "../../core/policy/team.js";
import type { RedAdmitReport } from "../../schema/generated/reports/red-admit.js";
import type { RedClearReport } from "../../schema/generated/reports/red-clear.js";
import type { RedListReport } from "../../schema/generated/reports/red-list.js";
import type { Outcome } from "../cli/command.js";
import { withLocalContext } from "../local-context.js";
import { withRound } from "../round.js";

export async function runRedList(): Promise<Outcome> {
  const markers = await withLocalContext(openMarkers);
  const json: RedListReport = { schema: { name: "teamgate.red-list", version: 1 }, markers };
  const lines = markers.flatMap((marker) => [describeMarker(marker), howToClear(marker.name)]);
  return { exit: "listed", text: lines.join("\n") || "no red markers", json };
}

interface Flags {
  reason: string;
  by?: string;
}

export function runRedClear(name: string, flags: Flags): Promise<Outcome> {
  return withLocalContext(async (local, { policy }) => {
    const [actor, reason] = [await markerActorOf(flags, policy.team), flags.reason.trim()];
    if (!reason)
      throw new Failure(
        "invocation",
        "--reason is empty",
        'say what caused the failure, as in --reason "fixed by reverting the cache change"',
      );
    // A person can clear a marker even if the round's record is damaged, so read it only for a seat.
    const round = actor.seats.length > 0 ? await roundIfOpen(local) : null;
    if (round) requireLeadOrPerson(round, actor);
    await openMarkers(local);
    const [seat] = actor.seats;
    const who = { by: actor.by, ...(seat && { seat }), reason };
    const cleared = await clearMarker(local, name, who);
    const [marker, record] = [cleared.marker.name, `${local.notes.dir}/${cleared.record}`];
    const json: RedClearReport = { schema: { name: "teamgate.red-clear", version: 1 }, marker, ...who, record };
    return { exit: "cleared", text: `${marker} cleared by ${who.by}\nrecord: ${record}`, json };
  });
}

export function runRedAdmit(builder: string, flags: Flags): Promise<Outcome> {
  return withRound(async (host) => {
    const actor = await markerActorOf(flags, host.rules.team);
    const { branch, markers } = await admitFix(host, builder.trim(), actor, flags.reason);
    const schema = { name: "teamgate.red-admit", version: 1 } as const;
    const json: RedAdmitReport = { schema, branch, markers, by: actor.by, reason: flags.reason };
    const text = `${branch} may be merged once, by the next batch whose checks it passes. Other branches are still stopped by ${markers.join(", ")}`;
    return { exit: "admitted", text, json };
  });
}

async function markerActorOf(flags: Flags, team: Team): Promise<MarkerActor> {
  const [variable, by] = [process.env.TEAMGATE_SEAT?.trim(), flags.by?.trim()];
  const own = variable && (seatNamed(team, variable)?.name ?? variable);
  const seats = [own, by && seatNamed(team, by)?.name].flatMap((seat) => seat || []);
  return { by: by || own || (await gitUser()), seats };
}

async function gitUser(): Promise<string> {
  const { status, stdout } = await tryGit(process.cwd(), ["var", "GIT_COMMITTER_IDENT"]);
  if (status !== 0) throw new Failure("invocation", "git has no user name and email to record", "add --by <your name>");
  return stdout.replace(/>[^>]*$/, ">");
}
