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

interface WrittenComment {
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

const isSeatsAccount = (login: string, { logins }: Settings): boolean => [...logins.values()].includes(login);

export function hasAccess(login: string, role: Role, settings: Settings): boolean {
  return role !== "none" || settings.owners?.includes(login) || isSeatsAccount(login, settings);
}

export function isOwner(login: string, role: Role, settings: Settings): boolean {
  return !isSeatsAccount(login, settings) && (settings.owners?.includes(login) ?? role === "maintain");
}

/** The first login under `owners` that counts. A team, a bot or a seat's account does not. */
export function firstOwner(settings: Settings): string | undefined {
  return settings.owners?.find((login) => !/\/|\[bot\]$/.test(login) && isOwner(login, "none", settings));
}

/** Whether anyone can act as an owner. Otherwise nobody could approve a correction to the settings. */
export function canHaveOwner(settings: Settings): boolean {
  return !settings.owners || firstOwner(settings) !== undefined;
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
  const found = identify(written, policy);
  if (typeof found === "string") return { actor: accountActor(written.account), whyUnidentified: found };
  return { actor: found, whyUnidentified: null };
}

/** The seat or person, or why it is neither. */
function identify(written: WrittenComment, policy: Policy): Actor | string {
  const { account, role, openedByAgent } = written;
  const { login } = account;
  const { bodies, commits, settings } = policy;
  const lines = linesOf(withoutQuotedMail(written.text));
  const last = lines[lastAuthoredLine(lines, (line) => namesCommenter(line, policy))] ?? "";

  if (bodies.hasShape(last)) return seatSigning(last, written, policy);
  // An agent with a misplaced signature must not be mistaken for the person who owns the account.
  if (lines.flatMap(linesAsSeen).some(bodies.hasShape))
    return "The signature is in the wrong place. Make it the comment's last line, with no indentation or invisible characters.";
  const bound = seatsBoundTo(login, policy);
  if (bound.length > 0) return seatActor(account, bound, "verified");
  if (commits.hasShape(last))
    return `That is a commit's signature, and a comment is signed like a pull request's body.\n${howToSign(policy)}`;
  if (account.isBot || isSeatsAccount(login, settings))
    return `This account is a bot's or an agent's, and the comment is not signed.\n${howToSign(policy)}`;

  const owner = isOwner(login, role, settings);
  if (!openedByAgent && !settings.shared.includes(login)) return personActor(account, owner);
  if (loginOf(OWNER_LINE.exec(last)?.[1] ?? "") === login) return personActor(account, owner, "declared");
  return `Agents use this account too, so Teamgate cannot tell who wrote the comment.\nA person adds a last line of Owner: and their login.\n${howToSign(policy)}`;
}

function seatSigning(signature: string, { account, role }: WrittenComment, policy: Policy): Actor | string {
  const { bodies, team, settings } = policy;
  const signedRole = parseSignature(bodies.template, signature).role;
  // Any seat of the model may count as an author, but permissions go only to seats with the signed role.
  const signers =
    bodies.accepted.get(signature) ??
    signersOfLine(signature, bodies, policy)?.filter((one) => one.role === signedRole);
  const seats = team.seats.filter((seat) => signers?.includes(seat));
  if (seats.length === 0)
    return `The signature names no current seat. If yours is not listed, ask an owner to add it to the team file: never sign as another model.\n${howToSign(policy)}`;

  const bound = seatsBoundTo(account.login, policy).filter((seat) => seats.includes(seat));
  if (bound.length > 0) return seatActor(account, bound, "verified");
  const unbound = seats.filter(({ name }) => !settings.logins.has(name.toLowerCase()));
  const mayDeclare = role !== "none" || settings.owners?.includes(account.login);
  return unbound.length > 0 && mayDeclare ? seatActor(account, unbound, "declared") : NOT_THAT_SEAT;
}

/** Under `attribution: any`, an agent may never have seen its signature. */
function howToSign({ team, bodies }: Policy): string {
  const lines = [...new Set(team.seats.map((seat) => renderSignature(bodies.template, seat)))];
  return lines.length > 0 && lines.length <= SIGNATURES_SHOWN
    ? ["An agent ends the comment with the signature that names its own model and role:", ...lines].join("\n")
    : "An agent ends the comment with its signature, which names its own model and role as the team file does.";
}
