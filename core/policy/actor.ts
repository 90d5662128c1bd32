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

export function personActor(login: string, owner: boolean, trust: Actor["trust"] = "verified"): Actor {
  return { login, as: "person", seats: [], lab: null, owner, trust };
}

export function accountActor(login: string): Actor {
  return { login, as: "account", seats: [], lab: null, owner: false, trust: "declared" };
}

/** If several seats share a signature, the actor has only what they all have, including the lab. */
export function seatActor(login: string, seats: readonly Seat[], trust: Actor["trust"]): Actor {
  const labs = new Set(seats.map(({ lab }) => lab));
  const lab = labs.size === 1 ? (seats[0]?.lab ?? null) : null;
  return { login, as: "seat", seats: seats.map(({ name }) => name.toLowerCase()).sort(), lab, owner: false, trust };
}

/** A key for comparing actors. A seat is the same actor whichever account it uses. */
export function identityOf({ as, seats, login }: Actor): string {
  return JSON.stringify(as === "seat" ? seats : { as, login });
}

export function isSameActor(a: Actor, b: Actor): boolean {
  return identityOf(a) === identityOf(b);
}

/** Whether every seat the actor could be is one of these. */
export function isAmongSeats(actor: Actor, names: readonly string[]): boolean {
  return actor.as === "seat" && actor.seats.every((seat) => names.some((name) => name.toLowerCase() === seat));
}

export function isLead(actor: Actor, team: Team): boolean {
  return isAmongSeats(
    actor,
    team.seats.filter(({ leads }) => leads).map(({ name }) => name),
  );
}

export function nameOf({ as, seats, login, trust }: Actor): string {
  return as === "teamgate" ? "Teamgate" : `${as === "seat" ? seats.join(" or ") : login} (${trust})`;
}
