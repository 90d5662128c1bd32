import type { NextReport } from "../../../schema/generated/reports/next.js";
import { Failure } from "../../base/failure.js";
import { shellWord } from "../../base/strings.js";
import { stopIfAborted } from "../checks/local-context.js";
import { withAnyLock } from "../checks/slots.js";
import { pause } from "../system/processes.js";
import { detailsOf } from "./items.js";
import { lastRound, latestJournal, openRound, record, tick, transact } from "./record.js";
import { type RoundHost, tipOfBranch } from "./round-host.js";
import { builds, requireSeat } from "./rules/choose-seats.js";
import { type Caller, finishHeld, heldBy, release, takeNext } from "./rules/dispatch.js";
import type { Journal } from "./rules/journal.js";
import { itemsOf, type Round, type SeatState } from "./rules/round.js";
import { memberOf } from "./start.js";

export interface NextOptions {
  seat: string;
  mine?: boolean;
  release?: boolean;
  wait?: boolean;
}

/** Takes the seat's next item. With `wait`, polls until there is one or the round closes. */
export async function next(host: RoundHost, options: NextOptions): Promise<NextReport> {
  const seat = await seatIn(host, options.seat, !options.mine && !options.release);
  const answer = (round: Round, id: string | null): NextReport => {
    const item = id === null ? undefined : round.items.get(id);
    return { seat, item: id, ...(item && detailsOf(item)) };
  };
  if (options.mine) {
    const round = lastRound(await tick(host));
    return described(host, answer(round, heldBy(round, seat)));
  }
  if (options.release)
    return { seat, item: await transact(host, (journal) => release(journal, openRound(journal), seat)) };
  for (;;) {
    const { taken, held, worktree, isOver } = await asSeat(host, seat, (journal, round, caller) => ({
      taken: answer(round, takeNext(journal, round, caller, host.limits)),
      held: itemsOf(round, seat, "assigned").map(({ id }) => id),
      worktree: caller.seat.worktree,
      isOver: round.closed !== null,
    }));
    const { item } = taken;
    const others = held.filter((id) => id !== item).join(", ");
    const then = worktree
      ? `commit your work in ${worktree}, then run teamgate next again`
      : `when it is finished, run teamgate seat ${shellWord(seat)} done`;
    if (item !== null) host.say(`${seat} takes item ${item}${others && `, and still holds ${others}`}; ${then}`);
    if (item !== null || isOver || !options.wait) return described(host, taken);
    await pause(host.limits.poll, host.signal);
    stopIfAborted(host.signal);
  }
}

export async function reportSeat(
  host: RoundHost,
  name: string,
  state: SeatState,
): Promise<{ seat: string; finished: string[] }> {
  const seat = await seatIn(host, name, false);
  const finished = await asSeat(host, seat, (journal, _, caller) => {
    const round = openRound(journal);
    journal.add({ type: "seat.reported", seat, state });
    if (state !== "done") return [];
    const ids = finishHeld(journal, round, caller);
    for (const item of itemsOf(round, seat, "assigned")) described(host, { seat, item: item.id, ...detailsOf(item) });
    return ids;
  });
  return { seat, finished };
}

/** Prints the item's text, and why it was rejected if it was. */
function described({ say }: RoundHost, report: NextReport): NextReport {
  const { item, text, returned } = report;
  if (text) say(`item ${item}: ${text}`);
  if (returned) say(`item ${item} was not merged (${returned}); commit a fix, then run teamgate next again`);
  return report;
}

function asSeat<T>(
  host: RoundHost,
  name: string,
  act: (journal: Journal, round: Round, caller: Caller) => T,
): Promise<T> {
  return transact(host, async (journal) => {
    const round = lastRound(journal);
    const seat = round.seats.get(name);
    if (!seat) throw notIn(round, name);
    return act(journal, round, { seat, commit: await tipOfBranch(host, seat.branch) });
  });
}

/** The seat's name as the record spells it. Under `borrow-seat`, one that asks for work joins the round. */
async function seatIn(host: RoundHost, typed: string, mayJoin: boolean): Promise<string> {
  const round = lastRound(await latestJournal(host));
  const known = [...round.seats.keys()].find((name) => name.toLowerCase() === typed.trim().toLowerCase());
  if (known) return known;
  const seat = requireSeat(host.rules.team, typed);
  if (!mayJoin || !host.settings.policies["borrow-seat"]) throw notIn(round, seat.name);
  await withAnyLock(host, ["round-start"], async () => {
    const { start, seats } = openRound(await latestJournal(host));
    if (seats.has(seat.name)) return;
    const commit = (await tipOfBranch(host, start.branch)) ?? start.commit;
    await record(host, {
      type: "seat.borrowed",
      member: await memberOf(host, { ...start, commit }, seat.name, builds(seat)),
    });
  });
  return seat.name;
}

function notIn({ start, seats }: Round, name: string): Failure {
  const message = `${name} is not in round ${start.round}, whose seats are ${[...seats.keys()].join(", ")}`;
  return new Failure(
    "seat",
    message,
    `use one of those seats; to let ${name} join, set policies.borrow-seat to true and run teamgate next --seat ${shellWord(name)}`,
  );
}
