import type { FindingRaised, PullSigned } from "../../../schema/generated/ledger-event.js";
import { uniqueBy } from "../../base/lists.js";
import type { Actor } from "../../ledger/events.js";
import { type AccountRef, isSameAccount } from "../../policy/actor.js";
import { seatsBoundTo } from "../../policy/commenter.js";
import { writersOfCommit, writersOfText } from "../../policy/identity.js";
import { pullMarks } from "../../policy/marks.js";
import type { Policy } from "../../policy/policy.js";
import { markedWriters, type Writer } from "../../policy/writers.js";
import type { HostedCommit } from "../../ports/commit.js";

export interface Authors {
  /** Lower-cased names. */
  seats: Set<string>;
  /** The labs of every agent. Null stands for one that is not known. */
  labs: Set<string | null>;
  people: AccountRef[];
  /** The opener and every commit's account, whoever signed. A review bot among them wrote code here. */
  logins?: ReadonlySet<string>;
  /** For each commit, the labs that wrote it, without duplicate sets. */
  commitLabs: (string | null)[][];
  /** True under `attribution: any`, where an agent may leave no mark, or amend a commit to remove one. */
  mayBeIncomplete?: boolean;
}

export interface AuthoredPull {
  body: string;
  opener: string;
  openerId?: number | undefined;
  branch?: string;
}

export function authorsOf(pull: AuthoredPull, commits: readonly HostedCommit[], policy: Policy): Authors {
  const ofWholePull = writersOfPull(pull, policy);
  const authorsOfText = (writers: readonly Writer[], account: AccountRef): Authors => {
    // The account is an author unless a seat signed. If a mark were enough, an author could type one and then review.
    const isSigned = writers.some(({ by }) => by === "signature");
    const bound = isSigned ? [] : seatsBoundTo(account.login, policy);
    const all = [...writers, ...ofWholePull, { seats: bound, labs: bound.map(({ lab }) => lab) }];
    const labs = new Set(all.flatMap((writer) => writer.labs));
    return {
      seats: new Set(all.flatMap(({ seats }) => seats.map(({ name }) => name.toLowerCase()))),
      labs,
      people: isSigned ? [] : [account],
      commitLabs: labs.size > 0 ? [[...labs]] : [],
    };
  };

  const opener = { login: pull.opener, id: pull.openerId };
  const ofCommit = (commit: HostedCommit): Authors => {
    const author = commit.authorLogin === null ? opener : { login: commit.authorLogin, id: commit.authorId };
    return authorsOfText(writersOfCommit(commit, policy), author);
  };
  const ofBody = {
    ...authorsOfText(writersOfText(pull.body, policy), opener),
    commitLabs: [],
    logins: new Set([pull.opener, ...commits.flatMap(({ authorLogin }) => authorLogin ?? [])]),
    mayBeIncomplete: policy.settings.attribution === "any",
  };
  return joinAuthors(ofBody, commits.filter(({ parentCount }) => parentCount <= 1).map(ofCommit));
}

/** The agents that the opener's account and the branch's prefix name. They count for every commit. */
export function writersOfPull({ opener, branch = "" }: Omit<AuthoredPull, "body">, policy: Policy): Writer[] {
  return policy.settings.attribution === "any" ? markedWriters(pullMarks(opener, branch), policy) : [];
}

/** Whether an unsigned comment from the opener's account may be an agent's. */
export function isOpenerShared({ labs, mayBeIncomplete = false }: Authors): boolean {
  return mayBeIncomplete || labs.size > 0;
}

/** The authors to store with a new finding, so that one who later removes its mark still cannot close it. */
export function recordedAuthors({ seats, labs, mayBeIncomplete }: Authors): Pick<FindingRaised, "authors"> {
  return mayBeIncomplete && labs.size > 0 ? { authors: { seats: [...seats], labs: [...labs] } } : {};
}

/** The current authors, plus the agents that were authors when the finding was raised. */
export function authorsFor({ authors: earlier }: FindingRaised, now: Authors): Authors {
  if (!earlier) return now;
  return { ...now, seats: new Set([...now.seats, ...earlier.seats]), labs: new Set([...now.labs, ...earlier.labs]) };
}

export function isAuthor(actor: Actor, authors: Authors): boolean {
  if (actor.as === "bot" && authors.logins?.has(actor.login)) return true;
  return actor.as === "seat"
    ? actor.seats.some((seat) => authors.seats.has(seat))
    : authors.people.some((person) => isSameAccount(person, actor));
}

/** Whether `lab` differs from all of `labs`. False if any of them is unknown. */
export function isOtherLab(lab: string | null, labs: Iterable<string | null>): boolean {
  return lab !== null && [...labs].every((other) => other !== null && other !== lab);
}

/** Whoever commented `/teamgate sign` stays an author, even after the commits that it covered are rewritten. */
export function authorsBySigning({ actor, commits }: PullSigned): Authors {
  const labs = actor.as === "seat" ? [actor.lab] : [];
  return {
    seats: new Set(actor.seats),
    labs: new Set(labs),
    people: actor.as === "person" ? [actor] : [],
    commitLabs: commits.length > 0 && labs.length > 0 ? [labs] : [],
  };
}

export function joinAuthors(own: Authors, more: readonly Authors[]): Authors {
  const all = [own, ...more];
  const people = all.flatMap((authors) => authors.people);
  const commitLabs = all.flatMap((authors) => authors.commitLabs);
  return {
    ...own,
    seats: new Set(all.flatMap(({ seats }) => [...seats])),
    labs: new Set(all.flatMap(({ labs }) => [...labs])),
    people: uniqueBy(people, ({ id, login }) => `${id} ${login}`),
    logins: new Set(all.flatMap(({ logins = [] }) => [...logins])),
    commitLabs: uniqueBy(commitLabs, (labs) => JSON.stringify(labs)),
  };
}
