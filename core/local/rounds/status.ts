import type { RoundStatus } from "../../../schema/generated/reports/round.js";
import { attempt, Failure } from "../../base/failure.js";
import { uniqueBy } from "../../base/lists.js";
import { openMarkers } from "../checks/hourly-record.js";
import { recordPath, tick } from "./record.js";
import { roundFindings } from "./review.js";
import type { RoundHost } from "./round-host.js";
import { shownState } from "./rules/liveness.js";
import { findingState } from "./rules/review-rules.js";
import { detailsOf, type Round } from "./rules/round.js";

export async function roundStatus(host: RoundHost): Promise<RoundStatus> {
  const { round, now } = await tick(host);
  const { start, closed } = round;
  return {
    schema: { name: "teamgate.round", version: 1 },
    round: start.round,
    state: stateOfRound(round),
    mode: start.mode,
    branch: start.branch,
    integrator: start.integrator,
    started_at: start.at,
    record: `${host.notes.dir}/${recordPath(start.round)}`,
    seats: [...round.seats.values()].map((seat) => ({
      name: seat.name,
      state: shownState(round, seat, closed ? Date.parse(closed.at) : now, host.limits),
      branch: seat.branch,
      worktree: seat.worktree,
      stopped: seat.lastBatch?.stopped_by ? `${seat.lastBatch.stopped_by}: ${seat.lastBatch.detail}` : null,
    })),
    items: [...round.items.values()].map((item) => ({
      id: item.id,
      state: item.progress.state,
      seat: item.progress.seat,
      ...(item.role !== null && { role: item.role }),
      ...detailsOf(item),
    })),
    markers: (await openMarkers(host)).map(({ name }) => name),
    findings: await findingsIn(host, round),
    steps: latestSteps(round),
  };
}

function stateOfRound({ closed, frozen }: Round): RoundStatus["state"] {
  if (closed) return closed.abandoned === null ? "closed" : "abandoned";
  return frozen ? "frozen" : "open";
}

/** Only steps since the latest freeze, because earlier ones ran on another commit. */
export function latestSteps({ steps }: Round): RoundStatus["steps"] {
  const frozenAt = steps.findLastIndex(({ step }) => step === "freeze");
  const current = uniqueBy(steps.slice(Math.max(frozenAt, 0)), ({ step }) => step);
  return current.map(({ step, ok, detail, pull }) => ({ step, ok, detail, pull }));
}

/** Only warns on failure, so that the status can be shown even if the branch was deleted. */
async function findingsIn(host: RoundHost, round: Round): Promise<RoundStatus["findings"]> {
  if (!round.reviews.some(({ type }) => type === "finding.raised")) return [];
  const found = await attempt(() => roundFindings(host, round));
  if (found instanceof Failure) {
    host.say(`warning: the round's findings cannot be shown: ${found.message}`);
    return [];
  }
  return found.findings.map((finding) => ({
    id: finding.id,
    title: finding.title,
    severity: finding.severity,
    state: findingState(finding),
  }));
}
