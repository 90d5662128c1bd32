import type { Actor } from "../ledger/events.js";
import type { HostedCommit } from "../signatures/hosted.js";
import { linesOf } from "../signatures/lines.js";
import type { Policy } from "../team/policy.js";
import { seatsBoundTo } from "../team/speaker.js";
import type { Signer } from "../team/template.js";

export interface Authors {
  /** Lower-cased names. */
  seats: Set<string>;
  /** The labs of every signer. Null stands for one that is not known. */
  labs: Set<string | null>;
  people: Set<string>;
  /** The distinct sets of labs that signed a commit. */
  commitLabs: (string | null)[][];
}

/** A signature that names no seat: some agent, of no known lab. */
const STRANGER: Signer = { display: "", role: "", model: "", version: "", lab: null };

/** A signature counts wherever it stands: misplacing one must not shed authorship. */
export function signersOf(text: string, { commits, bodies }: Policy): Signer[] {
  return linesOf(text).flatMap((line) =>
    commits.hasShape(line) || bodies.hasShape(line)
      ? (commits.accepted.get(line) ?? bodies.accepted.get(line) ?? [STRANGER])
      : [],
  );
}

export function authorsOf(
  pull: { body: string; opener: string },
  commits: readonly HostedCommit[],
  policy: Policy,
): Authors {
  const authors: Omit<Authors, "commitLabs"> = { seats: new Set(), labs: new Set(), people: new Set() };
  const add = (text: string, login: string): Signer[] => {
    const signers = signersOf(text, policy);
    if (signers.every((signer) => signer === STRANGER)) {
      authors.people.add(login);
      signers.push(...seatsBoundTo(login, policy));
    }
    for (const signer of signers) {
      authors.labs.add(signer.lab);
      if ("name" in signer) authors.seats.add(String(signer.name).toLowerCase());
    }
    return signers;
  };

  add(pull.body, pull.opener);
  const commitLabs = new Map<string, (string | null)[]>();
  for (const { message, authorLogin, parentCount } of commits) {
    if (parentCount > 1) continue;
    const labs = [...new Set(add(message, authorLogin ?? pull.opener).map(({ lab }) => lab))];
    if (labs.length > 0) commitLabs.set(JSON.stringify(labs), labs);
  }
  return { ...authors, commitLabs: [...commitLabs.values()] };
}

export function isAuthor(actor: Actor, authors: Authors): boolean {
  return actor.as === "seat" ? actor.seats.some((seat) => authors.seats.has(seat)) : authors.people.has(actor.login);
}

/** Nothing can be shown to differ from a lab that is not known. */
export function isOtherLab(lab: string | null, labs: Iterable<string | null>): boolean {
  return lab !== null && [...labs].every((other) => other !== null && other !== lab);
}
