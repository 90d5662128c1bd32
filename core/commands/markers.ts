import { Refusal } from "../base/failure.js";
import { clipped } from "../base/strings.js";
import { PullDiff } from "../context/pull-diff.js";
import { raisingEvent } from "../gates/red-marker/rules/markers.js";
import type { Marker } from "../ledger/events.js";
import { isLead, isSameActor, nameOf } from "../policy/actor.js";
import { ANYONE, type CommandContext, type CommandDefinition, defineCommand, type Effects } from "./definition.js";
import { findFix, readFixName } from "./find-fix.js";
import { CLOSE_COMMAND } from "./review.js";

/** The allowed difference between Teamgate's clock and GitHub's. */
const CLOCK_SLACK_MS = 10_000;

const RED = defineCommand({
  name: "red",
  usage: "red <branch> <reason>",
  does: "Marks a branch as broken. Until the marker is cleared, nothing merges from it, or into it if it is an integration branch.",
  who: ANYONE,
  mayBlock: false,
  worksWhenBroken: false,
  parse: (words) => ({ branch: words.branch(), reason: words.reason() }),
  async run({ branch, reason }, { context, ledger, header }): Promise<Effects> {
    const log = await ledger.markers();
    // Already raised. This happens if a ledger repair removed the thread's record that the command ran.
    if (log.seen.includes(header.source)) return {};
    const commit = await context.tipOf(branch);
    if (!commit) throw new Refusal(`There is no branch "${branch}". Check its spelling.`);
    const cause = {
      branch,
      suite: null,
      reason: context.redact(reason),
      url: null,
      on_default: branch === context.about.defaultBranch,
    };
    const event = raisingEvent(cause, log, { ...header, commit }, true);
    await ledger.addMarkerEvent(event);
    return { jobs: [event.type === "marker.raised" ? { kind: "branch", branch } : { kind: "tracking" }] };
  },
});

const FREEZE = defineCommand({
  name: "freeze",
  usage: "freeze <branch> [for <duration>] <reason>",
  does: "Stops merges into an integration branch that is not broken. With a duration, such as 2h, the freeze ends by itself.",
  who: "an owner or the lead",
  mayBlock: false,
  worksWhenBroken: false,
  parse: (words) => ({ branch: words.branch(), duration: words.duration(), reason: words.reason() }),
  async run({ branch, duration, reason }, commandContext): Promise<Effects> {
    const { context, ledger, header } = commandContext;
    requireOwnerOrLead("freeze a branch", commandContext);
    const log = await ledger.markers();
    if (log.seen.includes(header.source)) return {};
    if (!(await context.tipOf(branch))) throw new Refusal(`There is no branch "${branch}". Check its spelling.`);
    await ledger.addMarkerEvent({
      ...header,
      type: "marker.raised",
      marker: `R${log.last + 1}`,
      branch,
      commit: null,
      suite: null,
      reason: context.redact(reason),
      url: null,
      on_default: branch === context.about.defaultBranch,
      freeze: { until: duration === null ? null : new Date(Date.parse(header.at) + duration).toISOString() },
    });
    return { jobs: [{ kind: "branch", branch }, { kind: "end-freezes" }] };
  },
});

const CLAIM = defineCommand({
  name: "claim",
  usage: "claim <R1>",
  does: "Tells others that you are fixing what broke the branch.",
  who: ANYONE,
  mayBlock: false,
  worksWhenBroken: false,
  parse: (words) => ({ id: words.marker() }),
  async run({ id }, commandContext): Promise<Effects> {
    const { ledger, header } = commandContext;
    const { marker } = await findOpenMarker(id, commandContext);
    if (marker.freeze) throw new Refusal(`${id} is a freeze, so there is nothing to repair or to claim.`);
    const holder = marker.claimed_by;
    if (holder && !isSameActor(holder, header.actor) && !isOwnerOrLead(commandContext))
      throw new Refusal(
        `${nameOf(holder)} has already claimed ${id}. Leave the fix to them, or ask an owner or the lead to take it over.`,
      );
    await ledger.addMarkerEvent({ ...header, commit: marker.commit, marker: id, type: "marker.claimed" });
    return { jobs: [{ kind: "tracking" }] };
  },
});

/** Admits the fix past every open marker of the branch, or the fixes for two markers would block each other. */
const FIX = defineCommand({
  name: "fix",
  usage: "fix <R1> [<sha>|#<pr>]",
  does: "Lets this pull request, or the one that you name, merge despite the markers that are now open on the branch.",
  who: "an owner or the lead",
  mayBlock: false,
  worksWhenBroken: false,
  parse: (words) => ({ id: words.marker(), named: readFixName(words) }),
  async run({ id, named }, commandContext): Promise<Effects> {
    const { context, ledger, header } = commandContext;
    const { marker, open } = await findOpenMarker(id, commandContext);
    requireOwnerOrLead("admit a fix", commandContext);
    const fix = await findFix(marker, named, commandContext);
    const { sha } = fix.head;

    const markers = open.filter(({ branch }) => branch === marker.branch).map(({ id }) => id);
    const change = await new PullDiff(context, fix).change();
    await ledger.addMarkerEvent({ ...header, commit: sha, type: "marker.admitted", markers, pull: fix.number, change });
    return { jobs: [{ kind: "head", sha }, { kind: "tracking" }] };
  },
});

const CLEAR = defineCommand({
  name: "clear",
  usage: "clear <R1> <reason>",
  does: "Lifts a marker, so that merges can go on. With a finding's id, such as F1, it does the same as close.",
  who: "an owner or the lead",
  mayBlock: false,
  worksWhenBroken: false,
  parse: (words) => ({ id: words.marker(), reason: words.reason() }),
  async run({ id, reason }, commandContext): Promise<Effects> {
    const { context, ledger, header } = commandContext;
    const { marker } = await findOpenMarker(id, commandContext);
    requireOwnerOrLead("clear a marker", commandContext);
    const common = { ...header, commit: marker.commit, marker: id };
    await ledger.addMarkerEvent({ ...common, type: "marker.cleared", how: "command", reason: context.redact(reason) });
    return { jobs: [{ kind: "branch", branch: marker.branch }, { kind: "tracking" }] };
  },
});

const CLEAR_OR_CLOSE: CommandDefinition = {
  ...CLEAR,
  read: (words, ...rest) => (/^`?F\d/i.test(words.unread()) ? CLOSE_COMMAND : CLEAR).read(words, ...rest),
};

export const MARKER_COMMANDS = [RED, FREEZE, CLAIM, FIX, CLEAR_OR_CLOSE];

async function findOpenMarker(
  wanted: string,
  { ledger, header }: CommandContext,
): Promise<{ marker: Marker; open: Marker[] }> {
  // If its webhook was lost, a command runs late. It must not affect a marker raised after it was written.
  const open = (await ledger.markers()).open.filter(
    ({ since }) => Date.parse(since) <= Date.parse(header.at) + CLOCK_SLACK_MS,
  );
  const marker = open.find(({ id }) => id === wanted);
  if (!marker) {
    const others = clipped(open.map(({ id }) => id).join(", "), 200);
    const next = others ? `Name one that is open: ${others}.` : "No other marker is open.";
    throw new Refusal(`${wanted} is not open, or was raised after this comment was written. ${next}`);
  }
  return { marker, open };
}

function isOwnerOrLead({ context, header }: CommandContext): boolean {
  return header.actor.owner || isLead(header.actor, context.policy.team);
}

function requireOwnerOrLead(act: string, commandContext: CommandContext): void {
  if (!isOwnerOrLead(commandContext))
    throw new Refusal(commandContext.whyUnidentified ?? `Only an owner or the lead can ${act}. Ask one of them to.`);
}
