import { install } from "../../core/flows/round/install.js";
import { type Asking, next, reportSeat } from "../../core/flows/round/seats.js";
import type { SeatState } from "../../core/round/round.js";
import type { InstallReport } from "../../schema/generated/reports/install.js";
import type { NextReport } from "../../schema/generated/reports/next.js";
import type { SeatReport } from "../../schema/generated/reports/seat.js";
import type { Outcome } from "../cli/command.js";
import { withRound } from "../round.js";

/** The item stands alone on stdout, for `$(teamgate next ...)`. */
export async function runNext(asking: Asking): Promise<Outcome> {
  const json: NextReport = await withRound((host) => next(host, asking));
  return { exit: "ok", text: json.item ?? "", json };
}

export async function runSeat(name: string, state: SeatState): Promise<Outcome> {
  const { seat, finished } = await withRound((host) => reportSeat(host, name, state));
  const json: SeatReport = { schema: { name: "teamgate.seat", version: 1 }, seat, state, finished };
  return { exit: "ok", text: `${seat} is ${state}${finished.length > 0 ? ` with ${finished.join(", ")}` : ""}`, json };
}

export async function runInstall(version: string, { rollback }: { rollback?: string }): Promise<Outcome> {
  const result = await withRound((host) => install(host, { version: version.trim(), rollback }));
  const json: InstallReport = { schema: { name: "teamgate.install", version: 1 }, ...result };
  const { outcome, message } = result;
  return { exit: outcome === "refused" || outcome === "failed" ? outcome : "ok", text: message, json };
}
