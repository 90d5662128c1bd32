import { Failure } from "../../../base/failure.js";
import type { Policy } from "../../../policy/policy.js";
import { redactor } from "../../../policy/redact.js";
import { requireSeat, type Seat, type Team } from "../../../policy/team.js";
import { renderSignature } from "../../../policy/template.js";

export interface SeatOptions {
  seats: readonly string[];
  builders?: readonly string[];
  integrator?: string;
}

export function builds({ role, leads }: Seat): boolean {
  return !leads && !/review/i.test(role);
}

/** Names come back as the team file spells them. */
export function chooseSeats(
  team: Team,
  asked: SeatOptions,
): { seats: string[]; builders: string[]; integrator: string; lead: string | null } {
  const named = (names: readonly string[]): Seat[] => [...new Set(names.map((name) => requireSeat(team, name)))];
  const seats = named([...asked.seats, ...(asked.builders ?? [])]);
  const choices = [named(asked.builders ?? []), seats.filter(builds), seats.filter(({ leads }) => leads)];
  const builders = choices.find((choice) => choice.length > 0);
  if (!builders) {
    const message = "the round would have no builder, because all of its seats are reviewers";
    throw new Failure("seat", message, "name the seats that write code with --builders <a,b>");
  }
  const lead = team.seats.find(({ leads }) => leads)?.name ?? null;
  return {
    seats: seats.map(({ name }) => name),
    builders: builders.map(({ name }) => name),
    integrator: requireSeat(team, asked.integrator ?? lead ?? asked.seats[0] ?? "").name,
    lead,
  };
}

export function signedMessage(subject: string, seat: Seat, { commits, patterns }: Policy): string {
  return `${redactor(patterns)(subject)}\n\n${renderSignature(commits.template, seat)}`;
}

/** Escapes a seat's name for use in a branch name and a path. */
export function slugOf(seat: string): string {
  return seat.replace(/[^A-Za-z0-9_-]/gu, (character) => `%${character.codePointAt(0)?.toString(16)}%`);
}
