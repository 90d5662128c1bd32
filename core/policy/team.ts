import { nearest } from "../base/documents/explain.js";
import { Failure } from "../base/failure.js";
import type { Position, Signer } from "./template.js";

export interface Seat extends Signer {
  name: string;
  leads: boolean;
  /** The agent that fills the seat, such as `claude-code`, if the team file says. */
  cli?: string;
}

export interface SignatureForm {
  template: string;
  position: Position;
}

export interface Team {
  seats: Seat[];
  commits: SignatureForm;
  pullRequests: SignatureForm;
  exemptMerges: boolean;
  /** Lower-cased addresses. */
  humans: ReadonlySet<string>;
  since: string | null;
  forbidden: string[];
  forbiddenPublic: string[];
  isPublic: boolean;
  notes: string[];
}

/** The defaults, and the whole team of a repository that has settings only. */
export const NO_TEAM: Team = {
  seats: [],
  commits: { template: "Agent: {display} · {role}", position: "trailer" },
  pullRequests: { template: "**Agent:** {display} · {role}", position: "last-line" },
  exemptMerges: true,
  humans: new Set(),
  since: null,
  forbidden: [],
  forbiddenPublic: [],
  isPublic: false,
  notes: [],
};

export function seatNamed(team: Team, name: string): Seat | undefined {
  return team.seats.find((seat) => seat.name.toLowerCase() === name.toLowerCase());
}

/** `how` tells the reader where to give another name, such as `set TEAMGATE_SEAT to`. */
export function requireSeat(team: Team, name: string, how: string = "name"): Seat {
  const seat = seatNamed(team, name.trim());
  if (seat) return seat;
  const names = team.seats.map((known) => known.name);
  const repair = names.length > 0 ? `${how} one of: ${names.join(", ")}` : "add it under seats in the team file";
  throw new Failure("seat", `the team has no seat "${name}"${nearest(name, names)}`, repair);
}
