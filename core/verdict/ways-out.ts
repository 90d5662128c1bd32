import { joined, own, type Text, t } from "../base/text.js";
import type { Account } from "../policy/commenter.js";
import type { Policy } from "../policy/policy.js";
import type { Gate, WayOut } from "./verdict.js";

export function anOwner({ settings: { owners } }: Policy): Text {
  return owners ? t`an owner (${joined(owners)})` : t`an owner (the admin or maintain role)`;
}

/** Starts a sentence with the accounts under `notify`. The schema admits only names, so they need no quoting. */
export function mentions({ settings: { notify } }: Policy): Text {
  return own(notify.length > 0 ? `${notify.map((name) => `@${name}`).join(" ")}: ` : "");
}

export function ownerOrLead(policy: Policy): Text {
  const lead = policy.team.seats.find(({ leads }) => leads);
  return lead ? t`${anOwner(policy)} or the lead (${lead.name})` : anOwner(policy);
}

export const AGENT_SIGNS = t`An agent adds its signature, as in the pull request's body.`;

/** Never print the line with a login in it: an agent would paste it. */
export const SHARED_ACCOUNT = t`If agents share that account, the person adds a last line of ${"Owner:"} and their login.`;

export function waiver(gate: Gate, head: string, policy: Policy): WayOut {
  return {
    who: t`To let this change through, ${anOwner(policy)} comments this. ${SHARED_ACCOUNT}`,
    commands: [`/teamgate waive ${gate} ${head} <reason>`],
    isForOthers: true,
  };
}

export const RECHECK: WayOut = {
  who: t`To try again, the opener or anyone with write access comments:`,
  commands: ["/teamgate recheck"],
};

/** Under `attribution: any` the opener's account counts as shared, so a command pasted as it is would be refused. */
export function ownerLineAdvice({ login, isBot }: Account, { settings }: Policy): WayOut[] {
  if (settings.attribution !== "any" || isBot) return [];
  const who = t`An agent may be using the opener's account, so a person who comments as ${login} ends the comment with the line ${"Owner: <their login>"}.`;
  return [{ who, commands: [], isForOthers: true }];
}
