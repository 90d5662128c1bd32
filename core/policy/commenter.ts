import type { Actor } from "../../schema/generated/ledger-event.js";
import { accountActor, personActor, seatActor } from "./actor.js";
import { lastAuthoredLine } from "./footers.js";
import { signersOfLine } from "./identity.js";
import { linesAsSeen, linesOf } from "./lines.js";
import type { Policy } from "./policy.js";
import { loginOf, type Settings } from "./settings.js";
import type { Seat } from "./team.js";
import { claimIn } from "./template.js";

/** `maintain` includes admin. `none` includes read and triage. */
export type Role = "maintain" | "write" | "none";

export interface Account {
  /** Lower-cased. */
  login: string;
  isBot: boolean;
}

export interface WrittenComment {
  account: Account;
  role: Role;
  text: string;
  /** The account opened this pull request, and an agent wrote it or may have. */
  openedForSeat: boolean;
}

/** `doubt` says why the account speaks neither as a seat nor as a person, and how it could. */
export interface Commenter {
  actor: Actor;
  doubt: string | null;
}

const OWNER_LINE = /^Owner:[ \t]*(\S+)$/i;

export function hasAccess(login: string, role: Role, { owners, logins }: Settings): boolean {
  return role !== "none" || (owners?.includes(login) ?? false) || [...logins.values()].includes(login);
}

export function isOwner(login: string, role: Role, { owners, logins }: Settings): boolean {
  return ![...logins.values()].includes(login) && (owners ? owners.includes(login) : role === "maintain");
}

/** With nobody to approve or waive, the settings could never be corrected. */
export function canHaveOwner(settings: Settings): boolean {
  return settings.owners?.some((login) => !/\/|\[bot\]$/.test(login) && isOwner(login, "none", settings)) ?? true;
}

export function seatsBoundTo(login: string, { team, settings }: Policy): Seat[] {
  return team.seats.filter(({ name }) => settings.logins.get(name.toLowerCase()) === login);
}

/** Who a comment speaks as. The account is known to have access. */
export function commenterOf(written: WrittenComment, policy: Policy): Commenter {
  const { account, role, openedForSeat } = written;
  const { login } = account;
  const doubted = (doubt: string): Commenter => ({ actor: accountActor(login), doubt });
  const { hasShape } = policy.bodies;
  const lines = linesOf(written.text);
  const last = lines[lastAuthoredLine(lines, (line) => hasShape(line) || OWNER_LINE.test(line))] ?? "";

  if (hasShape(last)) return signedCommenter(last, written, policy);
  // An agent whose signature has slipped out of place must not pass for the person behind its account.
  if (lines.flatMap(linesAsSeen).some(hasShape))
    return doubted("the signature must be the comment's last line, with no indentation or invisible characters");
  const bound = seatsBoundTo(login, policy);
  if (bound.length > 0) return { actor: seatActor(login, bound, "verified"), doubt: null };
  if (policy.commits.hasShape(last)) return doubted("that is a commit's signature; a comment ends as a body does");
  if (account.isBot || [...policy.settings.logins.values()].includes(login)) {
    return doubted("this account is no person's; end the comment with a seat's signature");
  }

  const owner = isOwner(login, role, policy.settings);
  const agentsUseIt = openedForSeat || policy.settings.shared.includes(login);
  if (!agentsUseIt) return { actor: personActor(login, owner), doubt: null };
  if (loginOf(OWNER_LINE.exec(last)?.[1] ?? "") === login)
    return { actor: personActor(login, owner, "declared"), doubt: null };
  return doubted(
    "agents use this account; a seat ends the comment with its signature, a person with an Owner line that gives their login",
  );
}

function signedCommenter(signature: string, { account: { login }, role }: WrittenComment, policy: Policy): Commenter {
  const { bodies } = policy;
  const { role: claimed } = claimIn(bodies.template, signature);
  // Authorship may fall to any seat of the model, but rights go only to the role that was signed.
  const signers =
    bodies.accepted.get(signature) ?? signersOfLine(signature, bodies, policy)?.filter((one) => one.role === claimed);
  const signs = (seat: Seat): boolean => signers?.includes(seat) ?? false;
  const bound = seatsBoundTo(login, policy).filter(signs);
  if (bound.length > 0) return { actor: seatActor(login, bound, "verified"), doubt: null };

  const seats = policy.team.seats.filter(signs);
  const free = seats.filter(({ name }) => !policy.settings.logins.has(name.toLowerCase()));
  const mayDeclare = role !== "none" || (policy.settings.owners?.includes(login) ?? false);
  if (free.length > 0 && mayDeclare) return { actor: seatActor(login, free, "declared"), doubt: null };
  const doubt =
    seats.length === 0 ? "the signature names no current seat" : "this account does not speak for that seat";
  return { actor: accountActor(login), doubt };
}
