import { notify } from "../checks/notify.js";
import { withBriefLock } from "../checks/slots.js";
import type { RoundHost } from "./round-host.js";
import { applyTimers } from "./rules/dispatch.js";
import { foldRound } from "./rules/fold.js";
import { Journal, noticeText } from "./rules/journal.js";
import { type NewEvent, type ParsedRecord, readRecord } from "./rules/record.js";
import { type Round, requireRound } from "./rules/round.js";

type Reader = Pick<RoundHost, "notes">;
type RecordFile = ParsedRecord & { text: string; path: string };

/** Number 0 holds the installs from before the first round. */
export function recordPath(number: number): string {
  return `rounds/${String(number).padStart(4, "0")}.jsonl`;
}

/** Newest first. */
export async function recordNumbers({ notes }: Reader): Promise<number[]> {
  const numbers = (await notes.list("rounds")).flatMap((name) => /^(\d{4,9})\.jsonl$/.exec(name)?.[1] ?? []);
  return numbers.map(Number).sort((a, b) => b - a);
}

/** Without a number, the latest. */
export async function readRecordFile({ notes }: Reader, number?: number): Promise<RecordFile> {
  const path = recordPath(number ?? (await recordNumbers({ notes }))[0] ?? 0);
  const text = (await notes.read(path)) ?? "";
  return { ...readRecord(`${notes.dir}/${path}`, text), text, path };
}

/** The latest round. Throws a `Failure` if there is none. */
export async function readRound(reader: Reader): Promise<Round> {
  return requireRound(foldRound((await readRecordFile(reader)).events));
}

export async function roundIfOpen(reader: Reader): Promise<Round | null> {
  const round = foldRound((await readRecordFile(reader)).events);
  return round?.closed ? null : round;
}

/** Runs `decide` under the record's lock, applies the timers, saves the new events and sends any notices. */
export async function transact<T>(host: RoundHost, decide: (journal: Journal) => T | Promise<T>): Promise<T> {
  const { result, journal } = await write(host, async (draft) => {
    const decided = await decide(draft);
    applyTimers(draft);
    return { result: decided, journal: draft };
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
  const journal = journalOf(host, await readRecordFile(host));
  applyTimers(journal);
  return journal.added.length + journal.unsent.size === 0 ? journal : transact(host, (kept) => kept);
}

/** Starts a stopwatch. The result gives the event that records the time since. */
export function startTiming(name: string, budgetMs: number | null = null): (subject: string) => NewEvent {
  const began = Date.now();
  return (subject) => ({ type: "timed", name, subject, ms: Date.now() - began, budget_ms: budgetMs });
}

function journalOf({ rules, limits, settings }: RoundHost, { events }: ParsedRecord): Journal {
  const roles = new Map(rules.team.seats.map(({ name, role }) => [name, role]));
  return new Journal(events, Date.now(), { limits, notifies: settings.gates.notify !== undefined, roles });
}

function write<T>(host: RoundHost, decide: (journal: Journal) => T | Promise<T>): Promise<T> {
  const { notes } = host;
  return withBriefLock(host, "round-record", async () => {
    const file = await readRecordFile(host);
    const journal = journalOf(host, file);
    const result = await decide(journal);
    const [first] = journal.added;
    const lines = journal.added.map((event) => `${JSON.stringify(event)}\n`).join("");
    if (first?.type === "round.started") await notes.write(recordPath(first.round), lines);
    else if (first && file.whole !== file.text) await notes.write(file.path, file.whole + lines);
    else if (first) notes.append(file.path, lines);
    return result;
  });
}

/** Notices are saved before they are sent, so if this process is killed the next command sends them. */
async function deliver(host: RoundHost): Promise<void> {
  const nextUnsent = async (): Promise<Journal["unsent"]> => journalOf(host, await readRecordFile(host)).unsent;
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
