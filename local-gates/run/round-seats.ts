import { Failure } from "../../core/base/failure.js";
import { install } from "../../core/local/rounds/install.js";
import { STATES } from "../../core/local/rounds/rules/states.js";
import { type NextOptions, next, reportSeat } from "../../core/local/rounds/seats.js";
import type { InstallReport } from "../../schema/generated/reports/install.js";
import type { SeatReport } from "../../schema/generated/reports/seat.js";
import type { Outcome } from "../cli/command.js";
import { withRound } from "../round.js";

/** Prints only the item's id on stdout, for `$(teamgate next ...)`. */
export async function runNext(options: NextOptions & { seat?: string }): Promise<Outcome> {
  const seat = options.seat ?? ownSeat("pass --seat <name>");
  const json = await withRound((host) => next(host, seat, options));
  return { exit: "ok", text: json.item ?? "", json };
}

/** With one argument, it is the state, and the seat comes from TEAMGATE_SEAT. */
export async function runSeat(first: string | undefined, second: string | undefined): Promise<Outcome> {
  const state = STATES.find((known) => known === (second ?? first));
  if (!first || !state)
    throw new Failure("invocation", "the state is missing", `end the command with one of: ${STATES.join(", ")}`);
  const name = second === undefined ? ownSeat(`run teamgate seat <name> ${state}`) : first;
  const { seat, finished } = await withRound((host) => reportSeat(host, name, state));
  const json: SeatReport = { schema: { name: "teamgate.seat", version: 1 }, seat, state, finished };
  return { exit: "ok", text: `${seat} is ${state}${finished.length > 0 ? ` with ${finished.join(", ")}` : ""}`, json };
}

function ownSeat(otherwise: string): string {
  const seat = process.env.TEAMGATE_SEAT?.trim();
  if (seat) return seat;
  throw new Failure("invocation", "no seat is named", `set TEAMGATE_SEAT, or ${otherwise}`);
}

export async function runInstall(version: string, { rollback }: { rollback?: string }): Promise<Outcome> {
  const result = await withRound((host) => install(host, { version: version.trim(), rollback }));
  const json: InstallReport = { schema: { name: "teamgate.install", version: 1 }, ...result };
  const { outcome, message } = result;
  return { exit: outcome === "refused" || outcome === "failed" ? outcome : "ok", text: message, json };
}
