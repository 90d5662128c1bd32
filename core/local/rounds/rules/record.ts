import { validate as isLedgerEvent } from "../../../../schema/generated/ledger-event.js";
import { type RoundEvent, validate } from "../../../../schema/generated/round-event.js";
import { dig, parsedJson } from "../../../base/documents/conform.js";
import { Failure } from "../../../base/failure.js";

export type * from "../../../../schema/generated/round-event.js";

const FORMAT = 2;
/** All other events are written as format 1, so that the first release can read a round without these. */
const SINCE_FORMAT_2: readonly RoundEvent["type"][] = ["item.added", "item.returned", "item.reclaimed", "fix.admitted"];

type WithoutHeader<Event> = Event extends unknown ? Omit<Event, "v" | "at"> : never;
/** An event without its format version and timestamp. */
export type NewEvent = WithoutHeader<RoundEvent>;

export interface ParsedRecord {
  events: RoundEvent[];
  /** The file's text, without an incomplete last line. It is safe to append to. */
  whole: string;
}

/** Only an incomplete last line is skipped. Skipping any other could hide a finding or assign an item twice. */
export function readRecord(path: string, text: string): ParsedRecord {
  const cut = text.lastIndexOf("\n") + 1;
  const whole = parsedJson(text.slice(cut)) === undefined ? text.slice(0, cut) : `${text}\n`;
  const events = whole.split("\n").flatMap((line, index) => {
    if (line.trim() === "") return [];
    const value = parsedJson(line);
    if (isEvent(value)) return [value];
    const place = `${path}, line ${index + 1},`;
    if (Number(dig(value, "v")) > FORMAT)
      throw new Failure("record", `${place} is from a newer Teamgate`, "upgrade Teamgate on this machine");
    throw new Failure("record", `${place} is damaged`, "correct that line, or delete it");
  });
  return { events, whole };
}

export function withHeader(fact: NewEvent, now: number): RoundEvent {
  const event = { v: SINCE_FORMAT_2.includes(fact.type) ? 2 : 1, at: new Date(now).toISOString(), ...fact };
  // A line that could not be read back would stop the whole round.
  if (!isEvent(event)) throw new RangeError(`a ${fact.type} event does not fit the record's schema`);
  return event;
}

function isEvent(value: unknown): value is RoundEvent {
  if (!validate(value) || Number.isNaN(Date.parse(value.at))) return false;
  return value.type !== "review.acted" || value.events.every((event) => isLedgerEvent(event));
}
