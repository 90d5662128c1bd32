import { type CloseRequest, closeRound, reopenRound } from "../../core/local/rounds/close.js";
import { integrate } from "../../core/local/rounds/integrate.js";
import { requireVersion } from "../../core/local/rounds/rules/versions.js";
import { runRound } from "../../core/local/rounds/run.js";
import { latestSteps } from "../../core/local/rounds/status.js";
import type { RoundBatch } from "../../schema/generated/reports/round-batch.js";
import type { RoundClose } from "../../schema/generated/reports/round-close.js";
import type { Outcome } from "../cli/command.js";
import { withRound } from "../round.js";
import { statusAfter } from "./round.js";

export async function runIntegrate(): Promise<Outcome> {
  const batch = await withRound((host) => integrate(host, true));
  const json: RoundBatch = { schema: { name: "teamgate.round-batch", version: 1 }, ...batch };
  const lines = batch.results.map(({ seat, stopped_by, detail }) =>
    stopped_by ? `${seat}: not merged (${stopped_by}): ${detail}` : `${seat}: merged`,
  );
  const exit = batch.results.some(({ stopped_by }) => stopped_by) ? "stopped" : "ok";
  return { exit, text: lines.join("\n") || "nothing new to merge", json };
}

export const runRun = (): Promise<Outcome> => statusAfter(runRound);
export const runReopen = (): Promise<Outcome> => statusAfter(reopenRound);

export async function runClose(flags: CloseRequest & { repo?: string }): Promise<Outcome> {
  if (flags.install !== undefined) requireVersion(flags.install);
  const { round, failure, unfinished } = await withRound((host) => closeRound(host, flags), flags.repo);
  const json: RoundClose = {
    schema: { name: "teamgate.round-close", version: 1 },
    round: round.start.round,
    closed: !failure,
    failed: failure ? { step: failure.step, reason: failure.message, repair: failure.repair } : null,
    steps: latestSteps(round),
    unfinished,
  };
  const lines = failure
    ? [
        `the close stopped at the ${failure.step} step: ${failure.message}`,
        `round ${json.round} stays open. What to do:`,
        ...(failure.repair ?? "fix that, then run teamgate round close again").split("\n").map((line) => `  ${line}`),
      ]
    : [`round ${json.round} is ${round.closed?.abandoned ? "abandoned" : "closed"}`];
  if (unfinished.length > 0) lines.push(`unfinished items: ${unfinished.join(", ")}`);
  return { exit: failure ? "failed" : "ok", text: lines.join("\n"), json };
}
