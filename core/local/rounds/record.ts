import { Failure } from "../../base/failure.js";
import { notify } from "../checks/notify.js";
import { withBriefLock } from "../checks/slots.js";
import type { RoundHost } from "./round-host.js";
import { applyTimers } from "./rules/dispatch.js";
import { Journal, noticeText } from "./rules/journal.js";
import { type NewEvent, type ParsedRecord, readRecord } from "./rules/record.js";
import { foldRound, type Round } from "./rules/round.js";

const FOLDER = "rounds";
const START = "start a round with teamgate round start --branch <name> --seats <a,b>";

type Reader = Pick<RoundHost, "notes">;

/** Number 0 holds the installs from before the first round. */
export function recordPath(number: number): string {
  return `${FOLDER}/${String(number).padStart(4, "0")}.jsonl`;
}

/** Newest first. */
export async function recordNumbers({ notes }: Reader): Promise<number[]> {
  const numbers = (await notes.list(FOLDER)).flatMap((name) => /^(\d{4,9})\.jsonl$/.exec(name)?.[1] ?? []);
  return numbers.map(Number).sort((a, b) => b - a);
}

export async function readNumbered(
  { notes }: Reader,
  number: number,
): Promise<ParsedRecord & { text: string; path: string }> {
  const path = recordPath(number);
  const text = (await notes.read(path)) ?? "";
  return { ...readRecord(`${notes.dir}/${path}`, text), text, path };
}

export async function roundIfOpen(reader: Reader): Promise<Round | null> {
  const round = foldRound((await readLatest(reader)).events);
  return round && !round.closed ? round : null;
}

/** A read-only snapshot: events added to it are not saved. */
export async function latestJournal(host: RoundHost): Promise<Journal> {
  return journalOf(host, await readLatest(host));
}

/** Runs `decide` under the record's lock, applies the timers, saves the new events and sends any notices. */
export async function transact<T>(host: RoundHost, decide: (journal: Journal) => T | Promise<T>): Promise<T> {
  const [result, journal] = await write(host, async (draft) => {
    const decided = await decide(draft);
    applyTimers(draft, host.limits);
    return decided;
  });
  for (const event of journal.added) if (event.type === "told") host.say(noticeText(event));
  if (journal.unsent.size > 0) await deliver(host);
  return result;
}

export function record(host: RoundHost, ...facts: readonly NewEvent[]): Promise<void> {
  return transact(host, (journal) => journal.add(...facts));
}

/** Applies the timers. Takes the lock only if there is something to save or send. */
export async function tick(host: RoundHost): Promise<Journal> {
  const journal = await latestJournal(host);
  applyTimers(journal, host.limits);
  return journal.added.length + journal.unsent.size === 0 ? journal : transact(host, (kept) => kept);
}

export async function timed<T>(
  host: RoundHost,
  what: { name: string; subject: string; budget_ms?: number },
  work: () => Promise<T>,
): Promise<T> {
  const began = Date.now();
  const result = await work();
  await record(host, { type: "timed", ...what, budget_ms: what.budget_ms ?? null, ms: Date.now() - began });
  return result;
}

export function lastRound({ round }: Journal): Round {
  if (round) return round;
  throw new Failure("no-round", "no round has been started in this repository", START);
}

export function openRound(journal: Journal): Round {
  const round = lastRound(journal);
  if (!round.closed) return round;
  throw new Failure("no-round", `round ${round.start.round} is closed`, START);
}

async function readLatest(host: Reader): ReturnType<typeof readNumbered> {
  return readNumbered(host, (await recordNumbers(host))[0] ?? 0);
}

function journalOf(host: RoundHost, { events }: ParsedRecord): Journal {
  const roles = new Map(host.rules.team.seats.map(({ name, role }) => [name, role]));
  return new Journal(events, Date.now(), host.settings.gates.notify !== undefined, roles);
}

function write<T>(host: RoundHost, decide: (journal: Journal) => T | Promise<T>): Promise<[T, Journal]> {
  const { notes } = host;
  return withBriefLock(host, "round-record", async () => {
    const reading = await readLatest(host);
    const journal = journalOf(host, reading);
    const result = await decide(journal);
    const [first] = journal.added;
    const lines = journal.added.map((event) => `${JSON.stringify(event)}\n`).join("");
    if (first?.type === "round.started") await notes.write(recordPath(first.round), lines);
    else if (first && reading.whole !== reading.text) await notes.write(reading.path, reading.whole + lines);
    else if (first) notes.append(reading.path, lines);
    return [result, journal];
  });
}

/** Notices are saved before they are sent, so if this process is killed the next command sends them. */
async function deliver(host: RoundHost): Promise<void> {
  const nextUnsent = async (): Promise<Journal["unsent"]> => (await latestJournal(host)).unsent;
  // The lock's holder checks for new notices after releasing it, so other processes need not wait.
  for (let isDue = true; isDue && !host.signal.aborted; isDue = (await nextUnsent()).size > 0) {
    await using lock = await host.locks.tryLock("round-notify");
    if (!lock) return;
    for (const notice of (await nextUnsent()).values()) {
      const ok = await notify(host, noticeText(notice));
      await write(host, (journal) => journal.add({ type: "notified", key: notice.key, ok }));
    }
  }
}
