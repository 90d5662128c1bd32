import type { RoundReport } from "../../../../schema/generated/reports/round-report.js";
import { checksIn } from "./check-costs.js";
import { foldRound } from "./fold.js";
import type { Limits } from "./limits.js";
import { workingSpans } from "./liveness.js";
import type { RoundEvent } from "./record.js";
import type { Round } from "./round.js";
import { covered, type Span } from "./spans.js";

type Timing = RoundReport["timings"][number];

/** Builds the report for a time window, which must not extend into the future. */
export function reportOf(
  records: readonly (readonly RoundEvent[])[],
  { day, ...window }: Span & { day: string | null },
  limits: Limits,
): RoundReport {
  const all = records.flat();
  const rounds = records.flatMap((record) => foldRound(record) ?? []);
  const isInside = ({ at }: { at: string }): boolean => Date.parse(at) >= window.from && Date.parse(at) < window.to;
  const events = all.filter(isInside);
  const only = <Type extends RoundEvent["type"]>(type: Type): Extract<RoundEvent, { type: Type }>[] =>
    events.filter((event): event is Extract<RoundEvent, { type: Type }> => event.type === type);
  return {
    schema: { name: "teamgate.round-report", version: 1 },
    day,
    shipped: rounds.filter(({ closed }) => closed?.abandoned === null && isInside(closed)).map(shippedIn),
    rounds: rounds.flatMap((round) => summaryOf(round, window, limits) ?? []),
    batches: only("batch.ended").map(({ at, ms, results }) => ({ at, ms, results })),
    missed: only("item.missed").map(({ at, item, seat }) => ({ at, item, seat })),
    tellings: only("told")
      .filter(({ kind }) => kind === "idle" || kind === "blind")
      .map(({ at, to, message }) => ({ at, to, message })),
    failed_steps: only("step.ended").flatMap(({ at, step, ok, detail }) => (ok ? [] : { at, step, reason: detail })),
    rollbacks: rollbacksIn(all).filter(isInside),
    refused_installs: only("install.refused").map(({ at, from, to, why }) => ({ at, from, to, why })),
    timings: timingsIn(all, limits).filter(isInside),
    checks: checksIn(all, window),
  };
}

function shippedIn(round: Round): RoundReport["shipped"][number] {
  const items = [...round.items.values()].flatMap(({ id, text, isMerged, progress: { seat } }) =>
    isMerged && seat !== null ? { id, text, seat } : [],
  );
  return { round: round.start.round, pulls: pullsOf(round), items };
}

function pullsOf({ steps }: Round): number[] {
  return [...new Set(steps.flatMap(({ pull }) => pull ?? []))];
}

/** Null if the round was not open during the window. */
function summaryOf(round: Round, window: Span, limits: Limits): RoundReport["rounds"][number] | null {
  const { start, closed } = round;
  const from = Math.max(Date.parse(start.at), window.from);
  const to = Math.min(closed ? Date.parse(closed.at) : window.to, window.to);
  if (from > to || from === window.to) return null;
  const notDone = [...round.items.values()].filter(({ progress }) => progress.state !== "done");
  return {
    round: start.round,
    branch: start.branch,
    started_at: start.at,
    closed_at: closed?.at ?? null,
    abandoned: closed?.abandoned ?? null,
    pulls: pullsOf(round),
    unfinished: closed?.unfinished ?? notDone.map(({ id }) => id),
    idle_ms: to - from - covered(workingSpans(round, limits), { from, to }),
  };
}

/** Installs never overlap, so a start that is not followed by an end was interrupted. */
function rollbacksIn(events: readonly RoundEvent[]): RoundReport["rollbacks"] {
  const installs = events.filter((event) => event.type === "install.started" || event.type === "install.ended");
  return installs.flatMap((event, index): RoundReport["rollbacks"] => {
    if (event.type !== "install.started" || event.rollback === null) return [];
    const next = installs[index + 1];
    const outcome = next?.type !== "install.ended" ? "unfinished" : next.ok ? "done" : "failed";
    return [{ at: event.at, from: event.from, to: event.to, reason: event.rollback, outcome }];
  });
}

function timingsIn(events: readonly RoundEvent[], { ack }: Limits): Timing[] {
  const timings: Timing[] = [];
  const sentAt = new Map<string, number>();
  for (const event of events) {
    const { type, at } = event;
    const add = (name: string, subject: string, ms: number, budget: number | null = null): void => {
      timings.push({ at, name, subject, ms, budget_ms: budget, over: budget !== null && ms > budget });
    };
    if (type === "timed") add(event.name, event.subject, event.ms, event.budget_ms);
    if (type === "batch.ended") add("batch", event.results.map(({ seat }) => seat).join(", "), event.ms);
    if (type === "step.ended") add("close", event.step, event.ms);
    if (type === "round.started") sentAt.clear();
    if (type === "item.dispatched" && event.attempt === 1) sentAt.set(event.item, Date.parse(at));
    if (type === "item.released" || type === "item.missed" || type === "item.assigned") {
      const sent = sentAt.get(event.item);
      sentAt.delete(event.item);
      if (sent !== undefined && type === "item.assigned")
        add("acknowledgement", `${event.item} by ${event.seat}`, Date.parse(at) - sent, ack);
    }
  }
  return timings;
}
