import { Failure, messageOf } from "../../base/failure.js";
import { hourlyPass } from "../checks/hourly-suite.js";
import { pause } from "../system/processes.js";
import { integrate } from "./integrate.js";
import { readRound, record, startTiming, tick } from "./record.js";
import { dayReport, publishReport } from "./reports.js";
import type { RoundHost } from "./round-host.js";
import { type Round, requireOpen, takesWork } from "./rules/round.js";
import { dayOf, spanOfDay } from "./rules/spans.js";

/** Runs the periodic tasks in parallel until the round closes or a signal arrives. A failed task runs again. */
export async function runRound(host: RoundHost): Promise<void> {
  const { start } = requireOpen(await readRound(host));
  await using lock = await host.locks.tryLock("round-run");
  if (!lock) throw new Failure("running", "teamgate round run is already running here", "use that one, or stop it");
  const { limits, say } = host;
  const over = new AbortController();
  const ended = AbortSignal.any([host.signal, over.signal]);

  const every = async (intervalMs: number, task: (round: Round) => Promise<void>): Promise<void> => {
    for (let lastFault = ""; !ended.aborted; ) {
      const due = Date.now() + Math.max(intervalMs, limits.poll);
      try {
        const round = await readRound(host);
        if (round.closed || round.start.round !== start.round) return over.abort();
        await task(round);
        lastFault = "";
      } catch (error) {
        if (!ended.aborted && messageOf(error) !== lastFault) say(`warning: ${messageOf(error)}`);
        lastFault = messageOf(error);
      }
      // Pause even when late: notes are read synchronously, so signals and the other tasks may get no other turn.
      // Each pause is short, because a timer cannot be longer than 24 days.
      do {
        await pause(Math.min(due - Date.now(), 60_000), ended);
      } while (!ended.aborted && Date.now() < due);
    }
  };

  const hasSuite = host.settings.gates.suite !== undefined;
  if (!hasSuite) say("the hourly suite will not run, because gates.suite is not set");
  await Promise.all([
    every(limits.poll, () => runTimers(host)),
    every(limits.batch, (round) => runBatch(host, round)),
    hasSuite && Number.isFinite(limits.hourly) && every(limits.hourly, (round) => runHourly(host, round)),
  ]);
}

async function runTimers(host: RoundHost): Promise<void> {
  const journal = await tick(host);
  const midnight = spanOfDay(dayOf(journal.now))?.from ?? 0;
  const yesterday = dayOf(midnight - 1);
  const isDue = Date.parse(journal.round.start.at) < midnight && !journal.noticeKeys.has(`report ${yesterday}`);
  if (isDue && host.settings.policies["daily-report"])
    await publishReport(host, yesterday, await dayReport(host, yesterday));
}

async function runBatch(host: RoundHost, round: Round): Promise<void> {
  if (!takesWork(round)) return;
  const { results } = await integrate(host, false);
  for (const { seat, stopped_by } of results) if (!stopped_by) host.say(`merged the work of ${seat}`);
}

/** Skipped while the round is frozen, because the close runs the suite itself. */
async function runHourly(host: RoundHost, round: Round): Promise<void> {
  if (!takesWork(round)) return;
  const { branch } = round.start;
  const timing = startTiming("hourly-suite");
  const local = { ...host, envOptions: { ...host.envOptions, integration: [branch] } };
  const pass = await hourlyPass(local, { ref: branch });
  if (pass.verdict === "SKIPPED") return;
  host.say(pass.message);
  await record(host, timing(pass.verdict));
}
