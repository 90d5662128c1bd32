import type { RoundReport } from "../../../../schema/generated/reports/round-report.js";
import { checksIn } from "./check-costs.js";
import type { Limits } from "./limits.js";
import { workingSpans } from "./liveness.js";
import type { RoundEvent } from "./record.js";
import { foldRound, type Round } from "./round.js";
import { covered, type Span } from "./spans.js";

type Timing = Omit<RoundReport["timings"][number], "over">;

/** Builds the report for a time window, which must not extend into the future. */
export function reportOf(
  records: readonly (readonly RoundEvent[])[],
  { day, ...window }: Span & { day: string | null },
  limits: Limits,
): RoundReport {
  const all = records.flat();
  const isInside = ({ at }: { at: string }): boolean => Date.parse(at) >= window.from && Date.parse(at) < window.to;
  const events = all.filter(isInside);
  const only = <Type extends RoundEvent["type"]>(type: Type): Extract<RoundEvent, { type: Type }>[] =>
    events.filter((event): event is Extract<RoundEvent, { type: Type }> => event.type === type);
  return {
    schema: { name: "teamgate.round-report", version: 1 },
    day,
    shipped: records.flatMap((record) => shippedIn(record, isInside)),
    rounds: records.flatMap((record) => roundIn(record, window, limits)),
    batches: only("batch.ended").map(({ at, ms, results }) => ({ at, ms, results })),
    missed: only("item.missed").map(({ at, item, seat }) => ({ at, item, seat })),
    tellings: only("told")
      .filter(({ kind }) => kind === "idle" || kind === "blind")
      .map(({ at, to, message }) => ({ at, to, message })),
    failed_steps: only("step.ended").flatMap(({ at, step, ok, detail }) => (ok ? [] : { at, step, reason: detail })),
    rollbacks: rollbacksIn(all).filter(isInside),
    refused_installs: only("install.refused").map(({ at, from, to, why }) => ({ at, from, to, why })),
    timings: timingsIn(all, limits)
      .filter(isInside)
      .map((timing) => ({ ...timing, over: timing.budget_ms !== null && timing.ms > timing.budget_ms })),
    checks: checksIn(all, window),
  };
}

function shippedIn(record: readonly RoundEvent[], isInside: (event: RoundEvent) => boolean): RoundReport["shipped"] {
  const round = foldRound(record);
  if (!round?.closed || round.closed.abandoned !== null || !isInside(round.closed)) return [];
  const items = [...round.items.values()].flatMap(({ id, text, isMerged, progress: { seat } }) =>
    isMerged && seat !== null ? { id, text, seat } : [],
  );
  return [{ round: round.start.round, pulls: pullsOf(round), items }];
}

function pullsOf({ steps }: Round): number[] {
  return [...new Set(steps.flatMap(({ pull }) => pull ?? []))];
}

function roundIn(record: readonly RoundEvent[], window: Span, limits: Limits): RoundReport["rounds"] {
  const round = foldRound(record);
  if (!round) return [];
  const { start, closed } = round;
  const from = Math.max(Date.parse(start.at), window.from);
  const to = Math.min(closed ? Date.parse(closed.at) : window.to, window.to);
  if (from > to || from === window.to) return [];
  return [
    {
      round: start.round,
      branch: start.branch,
      started_at: start.at,
      closed_at: closed?.at ?? null,
      abandoned: closed?.abandoned ?? null,
      pulls: pullsOf(round),
      unfinished:
        closed?.unfinished ??
        [...round.items.values()].flatMap(({ id, progress }) => (progress.state === "done" ? [] : id)),
      idle_ms: to - from - covered(workingSpans(round, limits), { from, to }),
    },
  ];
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
  const sentAt = new Map<string, number>();
  return events.flatMap((event): Timing[] => {
    const { at } = event;
    switch (event.type) {
      case "timed":
        return [{ at, name: event.name, subject: event.subject, ms: event.ms, budget_ms: event.budget_ms }];
      case "batch.ended":
        return [
          {
            at,
            name: "batch",
            subject: event.results.map(({ seat }) => seat).join(", "),
            ms: event.ms,
            budget_ms: null,
          },
        ];
      case "step.ended":
        return [{ at, name: "close", subject: event.step, ms: event.ms, budget_ms: null }];
      case "round.started":
        sentAt.clear();
        return [];
      case "item.dispatched":
        if (event.attempt === 1) sentAt.set(event.item, Date.parse(at));
        return [];
      case "item.released":
      case "item.missed":
      case "item.assigned": {
        const sent = sentAt.get(event.item);
        sentAt.delete(event.item);
        if (sent === undefined || event.type !== "item.assigned") return [];
        return [
          {
            at,
            name: "acknowledgement",
            subject: `${event.item} by ${event.seat}`,
            ms: Date.parse(at) - sent,
            budget_ms: ack,
          },
        ];
      }
      default:
        return [];
    }
  });
}
