import type { NextReport } from "../../../schema/generated/reports/next.js";
import { Failure } from "../../base/failure.js";
import { shellWord } from "../../base/strings.js";
import { requireSeat } from "../../policy/team.js";
import { stopIfAborted } from "../checks/local-context.js";
import { withLock } from "../checks/slots.js";
import { pause } from "../system/processes.js";
import { readRound, record, tick, transact } from "./record.js";
import { type RoundHost, tipOfBranch } from "./round-host.js";
import { builds } from "./rules/choose-seats.js";
import { finishHeld, release, takeNext } from "./rules/dispatch.js";
import {
  detailsOf,
  heldBy,
  type Item,
  itemsOf,
  type Round,
  type RoundSeat,
  requireOpen,
  type SeatState,
} from "./rules/round.js";
import { memberOf } from "./start.js";

export interface NextOptions {
  mine?: boolean;
  release?: boolean;
  wait?: boolean;
}

/** Takes the seat's next item. With `wait`, polls until there is one or the round closes. */
export async function next(host: RoundHost, typed: string, options: NextOptions): Promise<NextReport> {
  const mayJoin = host.settings.policies["borrow-seat"] && !options.mine && !options.release;
  if (mayJoin) await joinRound(host, typed);
  const { name: seat } = seatIn(host, await readRound(host), typed);
  if (options.mine) return describeItem(host, seat, heldBy((await tick(host)).round, seat));
  if (options.release) return { seat, item: await transact(host, (journal) => release(journal, seat)) };
  for (;;) {
    const { item, round, worktree } = await transact(host, async (journal) => {
      // Look the seat up each time, because another round may have started during the wait.
      const member = seatIn(host, journal.round, seat);
      const taken = takeNext(journal, member, await tipOfBranch(host, member.branch));
      return { item: taken, round: journal.round, worktree: member.worktree };
    });
    if (item) {
      const others = itemsOf(round, seat, "assigned").flatMap(({ id }) => (id === item.id ? [] : id));
      const also = others.length > 0 ? `, and still holds ${others.join(", ")}` : "";
      const then = worktree
        ? `commit your work in ${worktree}, then run teamgate next again`
        : `when it is finished, run teamgate seat ${shellWord(seat)} done`;
      host.say(`${seat} takes item ${item.id}${also}; ${then}`);
    }
    if (item || round.closed || !options.wait) return describeItem(host, seat, item);
    await pause(host.limits.poll, host.signal);
    stopIfAborted(host.signal);
  }
}

export function reportSeat(
  host: RoundHost,
  typed: string,
  state: SeatState,
): Promise<{ seat: string; finished: string[] }> {
  return transact(host, async (journal) => {
    const { name: seat, branch } = seatIn(host, journal.round, typed);
    const round = requireOpen(journal.round);
    journal.add({ type: "seat.reported", seat, state });
    if (state !== "done") return { seat, finished: [] };
    const finished = finishHeld(journal, seat, await tipOfBranch(host, branch));
    for (const item of itemsOf(round, seat, "assigned")) describeItem(host, seat, item);
    return { seat, finished };
  });
}

/** Also prints the item's text, and why it was rejected if it was. */
function describeItem({ say }: RoundHost, seat: string, item: Item | undefined): NextReport {
  if (!item) return { seat, item: null };
  const { id, text, returned } = item;
  if (text) say(`item ${id}: ${text}`);
  if (returned) say(`item ${id} was not merged (${returned.why}); commit a fix, then run teamgate next again`);
  return { seat, item: id, ...detailsOf(item) };
}

function findSeat({ seats }: Round, typed: string): RoundSeat | undefined {
  return [...seats.values()].find(({ name }) => name.toLowerCase() === typed.trim().toLowerCase());
}

function seatIn({ rules }: RoundHost, round: Round, typed: string): RoundSeat {
  const seat = findSeat(round, typed);
  if (seat) return seat;
  const { name } = requireSeat(rules.team, typed);
  const message = `${name} is not in round ${round.start.round}, whose seats are ${[...round.seats.keys()].join(", ")}`;
  const joining = `set policies.borrow-seat to true and run teamgate next --seat ${shellWord(name)}`;
  throw new Failure("seat", message, `use one of those seats; to let ${name} join, ${joining}`);
}

/** Adds a seat of the team to the round, unless it is already in it. */
async function joinRound(host: RoundHost, typed: string): Promise<void> {
  if (findSeat(await readRound(host), typed)) return;
  const seat = requireSeat(host.rules.team, typed);
  await withLock(host, "round-start", async () => {
    const { start, seats } = requireOpen(await readRound(host));
    if (seats.has(seat.name)) return;
    const commit = (await tipOfBranch(host, start.branch)) ?? start.commit;
    const member = await memberOf(host, { round: start.round, commit }, seat.name, builds(seat));
    await record(host, { type: "seat.borrowed", member });
  });
}
