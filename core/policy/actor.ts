import type { Actor } from "../../schema/generated/ledger-event.js";
import type { Seat, Team } from "./team.js";

/** The actor of events that Teamgate records by itself, without a command. */
export const TEAMGATE: Actor = {
  login: "teamgate",
  as: "teamgate",
  seats: [],
  lab: null,
  owner: false,
  trust: "verified",
};

/** Names an account. Version 1 events, local commands and deleted accounts have no id. */
export interface AccountRef {
  /** Lower-cased. */
  login: string;
  id?: number | undefined;
}

/** A login can be changed, and then taken by someone else, so it decides only when an id is missing. */
export function isSameAccount(a: AccountRef, b: AccountRef): boolean {
  return a.id !== undefined && b.id !== undefined ? a.id === b.id : a.login === b.login;
}

function recorded({ login, id }: AccountRef): Pick<Actor, "login" | "id"> {
  return id === undefined ? { login } : { login, id };
}

export function personActor(account: AccountRef, owner: boolean, trust: Actor["trust"] = "verified"): Actor {
  return { ...recorded(account), as: "person", seats: [], lab: null, owner, trust };
}

export function accountActor(account: AccountRef): Actor {
  return { ...recorded(account), as: "account", seats: [], lab: null, owner: false, trust: "declared" };
}

/** If several seats share a signature, the actor has only what they all have, including the lab. */
export function seatActor(account: AccountRef, seats: readonly Seat[], trust: Actor["trust"]): Actor {
  const labs = new Set(seats.map(({ lab }) => lab));
  const lab = labs.size === 1 ? (seats[0]?.lab ?? null) : null;
  const names = seats.map(({ name }) => name.toLowerCase()).sort();
  return { ...recorded(account), as: "seat", seats: names, lab, owner: false, trust };
}

/** A key for seats and for a round's actors. It ignores ids, so compare the ledger's actors with `isSameActor`. */
export function identityOf({ as, seats, login }: Actor): string {
  return JSON.stringify(as === "seat" ? seats : { as, login });
}

/** A seat is the same actor whichever account it uses. */
export function isSameActor(a: Actor, b: Actor): boolean {
  return a.as === b.as && (a.as === "seat" ? identityOf(a) === identityOf(b) : isSameAccount(a, b));
}

/** Each actor once, as it was last seen. */
export function distinctActors(actors: readonly Actor[]): Actor[] {
  const idOfLogin = new Map(actors.flatMap(({ login, id }) => (id === undefined ? [] : [[login, id]])));
  const keyOf = (actor: Actor): string => {
    const id = actor.id ?? idOfLogin.get(actor.login);
    return actor.as === "seat" || id === undefined ? identityOf(actor) : `${actor.as} ${id}`;
  };
  return [...new Map(actors.map((actor) => [keyOf(actor), actor])).values()];
}

/** Whether every seat the actor could be is one of these. */
export function isAmongSeats(actor: Actor, names: readonly string[]): boolean {
  return actor.as === "seat" && actor.seats.every((seat) => names.some((name) => name.toLowerCase() === seat));
}

export function isLead(actor: Actor, team: Team): boolean {
  const leads = team.seats.filter((seat) => seat.leads).map(({ name }) => name);
  return isAmongSeats(actor, leads);
}

export function bareName({ as, seats, login }: Actor): string {
  if (as === "teamgate") return "Teamgate";
  return as === "seat" ? seats.join(" or ") : login;
}

/** The name with "(declared)" or "(verified)", for records and for whoever lets a change through. */
export function nameOf(actor: Actor): string {
  return actor.as === "teamgate" ? bareName(actor) : `${bareName(actor)} (${actor.trust})`;
}
