import type { Actor } from "../../schema/generated/ledger-event.js";
import { type AccountRef, accountActor, personActor, seatActor } from "./actor.js";
import { lastAuthoredLine } from "./footers.js";
import { signersOfLine } from "./identity.js";
import { linesAsSeen, linesOf } from "./lines.js";
import { withoutQuotedMail } from "./mail-reply.js";
import type { Policy } from "./policy.js";
import { loginOf, type Settings } from "./settings.js";
import type { Seat } from "./team.js";
import { parseSignature, renderSignature } from "./template.js";

const SIGNATURES_SHOWN = 10;

/** `maintain` includes admin. `none` includes read and triage. */
export type Role = "maintain" | "write" | "none";

export interface Account extends AccountRef {
  isBot: boolean;
}

export interface WrittenComment {
  account: Account;
  role: Role;
  text: string;
  /** The account opened this pull request, and an agent wrote it or may have. */
  openedByAgent: boolean;
}

/** `whyUnidentified` is set if the comment is neither a seat's nor a person's. It says why, and what to change. */
export interface Commenter {
  actor: Actor;
  whyUnidentified: string | null;
}

export const NOT_THAT_SEAT =
  "This account may not sign as that seat. Comment from the seat's own account, or sign as your own seat.";

const OWNER_LINE = /^Owner:[ \t]*(\S+)$/i;

export function hasAccess(login: string, role: Role, { owners, logins }: Settings): boolean {
  return role !== "none" || (owners?.includes(login) ?? false) || [...logins.values()].includes(login);
}

export function isOwner(login: string, role: Role, { owners, logins }: Settings): boolean {
  return ![...logins.values()].includes(login) && (owners ? owners.includes(login) : role === "maintain");
}

/** Whether anyone can act as an owner. Otherwise nobody could approve a correction to the settings. */
export function canHaveOwner(settings: Settings): boolean {
  return settings.owners?.some((login) => !/\/|\[bot\]$/.test(login) && isOwner(login, "none", settings)) ?? true;
}

export function seatsBoundTo(login: string, { team, settings }: Policy): Seat[] {
  return team.seats.filter(({ name }) => settings.logins.get(name.toLowerCase()) === login);
}

/** Whether a line is one that ends a comment to say who wrote it: a signature, or a person's `Owner:` line. */
export function namesCommenter(line: string, { bodies }: Policy): boolean {
  return bodies.hasShape(line) || OWNER_LINE.test(line);
}

/** Works out which seat or person wrote a comment. The caller has checked that the account has access. */
export function commenterOf(written: WrittenComment, policy: Policy): Commenter {
  const { account, role, openedByAgent } = written;
  const { login } = account;
  const unidentified = (whyUnidentified: string): Commenter => ({ actor: accountActor(account), whyUnidentified });
  const { hasShape } = policy.bodies;
  const lines = linesOf(withoutQuotedMail(written.text));
  const last = lines[lastAuthoredLine(lines, (line) => namesCommenter(line, policy))] ?? "";

  if (hasShape(last)) return signedCommenter(last, written, policy);
  // An agent with a misplaced signature must not be mistaken for the person who owns the account.
  if (lines.flatMap(linesAsSeen).some(hasShape))
    return unidentified(
      "The signature is in the wrong place. Make it the comment's last line, with no indentation or invisible characters.",
    );
  const bound = seatsBoundTo(login, policy);
  if (bound.length > 0) return { actor: seatActor(account, bound, "verified"), whyUnidentified: null };
  if (policy.commits.hasShape(last))
    return unidentified(
      `That is a commit's signature, and a comment is signed like a pull request's body.\n${howToSign(policy)}`,
    );
  if (account.isBot || [...policy.settings.logins.values()].includes(login)) {
    return unidentified(`This account is a bot's or an agent's, and the comment is not signed.\n${howToSign(policy)}`);
  }

  const owner = isOwner(login, role, policy.settings);
  const agentsUseIt = openedByAgent || policy.settings.shared.includes(login);
  if (!agentsUseIt) return { actor: personActor(account, owner), whyUnidentified: null };
  if (loginOf(OWNER_LINE.exec(last)?.[1] ?? "") === login)
    return { actor: personActor(account, owner, "declared"), whyUnidentified: null };
  return unidentified(
    `Agents use this account too, so Teamgate cannot tell who wrote the comment.\nA person adds a last line of Owner: and their login.\n${howToSign(policy)}`,
  );
}

/** Under `attribution: any`, an agent may never have seen its signature. */
function howToSign({ team, bodies }: Policy): string {
  const lines = [...new Set(team.seats.map((seat) => renderSignature(bodies.template, seat)))];
  return lines.length > 0 && lines.length <= SIGNATURES_SHOWN
    ? ["An agent ends the comment with the signature that names its own model and role:", ...lines].join("\n")
    : "An agent ends the comment with its signature, which names its own model and role as the team file does.";
}

function signedCommenter(signature: string, { account, role }: WrittenComment, policy: Policy): Commenter {
  const { login } = account;
  const { bodies } = policy;
  const { role: signedRole } = parseSignature(bodies.template, signature);
  // Any seat of the model may count as an author, but permissions go only to seats with the signed role.
  const signers =
    bodies.accepted.get(signature) ??
    signersOfLine(signature, bodies, policy)?.filter((one) => one.role === signedRole);
  const signs = (seat: Seat): boolean => signers?.includes(seat) ?? false;
  const bound = seatsBoundTo(login, policy).filter(signs);
  if (bound.length > 0) return { actor: seatActor(account, bound, "verified"), whyUnidentified: null };

  const seats = policy.team.seats.filter(signs);
  const unbound = seats.filter(({ name }) => !policy.settings.logins.has(name.toLowerCase()));
  const mayDeclare = role !== "none" || (policy.settings.owners?.includes(login) ?? false);
  if (unbound.length > 0 && mayDeclare)
    return { actor: seatActor(account, unbound, "declared"), whyUnidentified: null };
  const whyUnidentified =
    seats.length === 0
      ? "The signature names no current seat. If it is true, ask an owner to add the seat to the team file. Never sign as another model."
      : NOT_THAT_SEAT;
  return { actor: accountActor(account), whyUnidentified };
}
