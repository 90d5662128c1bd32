import { type LedgerEvent, validate } from "../../schema/generated/ledger-event.js";
import { dig, parsedJson } from "../base/documents/conform.js";
import { Failure } from "../base/failure.js";

export type { Actor, Change, Claim as FindingInput, LedgerEvent, Marker } from "../../schema/generated/ledger-event.js";

/** The format of new events. Lines in an earlier format stay readable, and are never rewritten. */
export const FORMAT = 2;

/** The fields that every event has. */
export type EventHeader = Pick<LedgerEvent, "v" | "at" | "actor" | "commit" | "source">;

export type Line =
  | { kind: "event"; number: number; text: string; event: LedgerEvent }
  | { kind: "damaged" | "newer"; number: number; text: string };

export const REPAIR = "/teamgate repair";

export class UnreadableLedger extends Failure {
  constructor(
    message: string,
    /** False for an event from a newer release, which is not damaged. */
    readonly isRepairable: boolean = true,
  ) {
    super(
      "ledger",
      message,
      isRepairable ? `an owner runs teamgate ledger repair, or comments ${REPAIR}` : "upgrade Teamgate",
    );
  }
}

export function readLines(text: string): Line[] {
  return text.split("\n").flatMap((line, index): Line[] => {
    if (line.trim() === "") return [];
    const [at, value] = [{ number: index + 1, text: line }, parsedJson(line)];
    if (validate(value) && isUsable(value)) return [{ kind: "event", ...at, event: value }];
    const version = dig(value, "v");
    return [{ kind: typeof version === "number" && version > FORMAT ? "newer" : "damaged", ...at }];
  });
}

/** The schema's patterns let through a date in month 13, and a marker or finding number too large to count on from. */
function isUsable(event: LedgerEvent): boolean {
  const open = event.type === "marker.checkpoint" ? event.open : [];
  const times = [event.at, ...open.map(({ since }) => since)];
  const ids = [dig(event, "marker"), dig(event, "finding"), ...open.map(({ id }) => id)];
  const numbers = [dig(event, "last") ?? 0, ...ids.map((id) => (typeof id === "string" ? id.slice(1) : 0))];
  return times.every((time) => Number.isFinite(Date.parse(time))) && numbers.every((number) => Number(number) < 1e15);
}

/** Parses a ledger file. Throws on a bad line, because skipping it could hide a marker or a finding. */
export function eventsIn(path: string, text: string): LedgerEvent[] {
  return readLines(text).map((line) => {
    if (line.kind === "event") return line.event;
    throw unreadableAt(path, line.number, line.kind);
  });
}

/** The error gives the file and line number but not the text, which could be private. */
export function unreadableAt(path: string, line: number, why: "damaged" | "newer"): UnreadableLedger {
  const fault = why === "damaged" ? "is damaged" : "is from a newer Teamgate";
  return new UnreadableLedger(`the ledger's ${path}, line ${line}, ${fault}`, why === "damaged");
}

export function appended(text: string, lines: readonly string[]): string {
  return `${text}${text === "" || text.endsWith("\n") ? "" : "\n"}${lines.map((line) => `${line}\n`).join("")}`;
}

export function lineOf(event: LedgerEvent): string {
  const { v, type, ...rest } = event;
  // Never write an invalid line: it would break every gate that reads this file.
  if (!validate(event) || !isUsable(event)) throw new RangeError(`a ${type} event does not fit the ledger's schema`);
  return JSON.stringify({ v, type, ...rest });
}
