import { validate as isLedgerEvent } from "../../../../schema/generated/ledger-event.js";
import type { RoundReport } from "../../../../schema/generated/reports/round-report.js";
import type { RoundEvent } from "./record.js";
import { covered, type Span } from "./spans.js";

/** Maps each step of the close that checks the work to its name in the report. */
const STEP_CHECKS: Partial<Record<string, string>> = { review: "review", suite: "suite", push: "push-gate", ci: "ci" };
const RUNS = ["light-check", "done.batch", "done.release"];

interface Tally {
  spans: Span[];
  refusals: number;
  findings: Set<string>;
}

/** Each check's delay, refusals and findings. A refusal delays work until its next check or the round's end. */
export function checksIn(events: readonly RoundEvent[], window: Span): RoundReport["checks"] {
  const tallies = new Map<string, Tally>();
  const waits = new Map<string, Span>();
  const tallyOf = (name: string): Tally => {
    const tally = tallies.get(name) ?? { spans: [], refusals: 0, findings: new Set() };
    tallies.set(name, tally);
    return tally;
  };
  const endWait = (work: string, at: number): void => {
    const wait = waits.get(work);
    if (wait) wait.to = at;
    waits.delete(work);
  };

  for (const event of events) {
    const at = Date.parse(event.at);
    const isInside = at >= window.from && at < window.to;
    const ran = (name: string, ms: number): number => tallyOf(name).spans.push({ from: at - ms, to: at });
    const judged = (work: string, refuser: string | null, fault: string | null): void => {
      endWait(work, at);
      if (refuser === null) return;
      const [tally, wait] = [tallyOf(refuser), { from: at, to: window.to }];
      waits.set(work, wait);
      tally.spans.push(wait);
      if (isInside) tally.refusals += 1;
      if (isInside && fault !== null) tally.findings.add(fault);
    };

    if (event.type === "timed" && RUNS.includes(event.name)) ran(event.name, event.ms);
    else if (event.type === "round.closed") for (const work of [...waits.keys()]) endWait(work, at);
    else if (event.type === "batch.ended") {
      for (const { seat, commit, stopped_by, detail } of event.results) {
        judged(`seat ${seat}`, stopped_by, stopped_by === "red-marker" ? detail : commit);
      }
    } else if (event.type === "step.ended") {
      const name = STEP_CHECKS[event.step];
      if (!name) continue;
      ran(name, event.ms);
      judged(`step ${name}`, event.ok ? null : name, name === "review" ? null : event.commit);
    } else if (event.type === "review.acted" && isInside) {
      for (const acted of event.events) {
        if (isLedgerEvent(acted) && acted.type === "finding.raised")
          tallyOf("review").findings.add(`${at} ${acted.finding}`);
      }
    }
  }
  return [...tallies]
    .map(([name, { spans, refusals, findings }]) => ({
      name,
      held_ms: covered(spans, window),
      refusals,
      findings: findings.size,
    }))
    .filter(({ held_ms, refusals, findings }) => held_ms + refusals + findings > 0);
}
