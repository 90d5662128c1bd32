import type { Breach } from "../../../schema/generated/ledger-event.js";
import type { CheckRun, Status } from "../../ports/results.js";
import { checkName, type Gate } from "../../verdict/verdict.js";

export type { Breach };

/** A gate's state at the time of a merge. In a check run, undecided and refused look the same. */
export type StateAtMerge = "passed" | Extract<Breach, { kind: "gate" }>["state"];

export interface Reported {
  statuses: readonly Status[];
  checkRuns: readonly CheckRun[];
}

/** Who Teamgate posts as. The Action has no `appId`. */
export interface Poster {
  login: string;
  appId: number | null;
}

interface PostedResult {
  gateState: StateAtMerge;
  at: number;
  isOwn: boolean;
}

const OF_STATUS: Record<string, StateAtMerge> = { success: "passed", pending: "waiting", error: "undecided" };
const OF_CONCLUSION: Record<string, StateAtMerge> = { success: "passed", failure: "refused" };

/** A gate's state at `when`, or now if that is null. Later results are ignored: a branch may go red after a merge. */
export function stateAtMerge(gate: Gate, reported: Reported, poster: Poster, when: string | null): StateAtMerge {
  const merged = when === null ? Number.POSITIVE_INFINITY : Date.parse(when);
  const all = postedResults(gate, reported, poster).filter(({ at }) => at <= merged);
  // Results from another bot count only if this one posted none, as when a team moves from the Action to the App.
  const results = all.some(({ isOwn }) => isOwn) ? all.filter(({ isOwn }) => isOwn) : all;
  // GitHub's clock shows seconds, so a result from the second of the merge may have come before it or after.
  const possible = [
    ...results.filter(({ at }) => at === merged),
    ...results.filter(({ at }) => at < merged).slice(0, 1),
  ];
  return possible.some(({ gateState }) => gateState === "passed") ? "passed" : (possible[0]?.gateState ?? "missing");
}

/** Newest first. Statuses that a person posted are ignored. */
function postedResults(gate: Gate, { statuses, checkRuns }: Reported, { login, appId }: Poster): PostedResult[] {
  const isNamed = ({ name }: { name: string }): boolean => name.toLowerCase() === checkName(gate);
  const ofStatuses = statuses
    .filter((status) => isNamed(status) && (status.creator === login || status.creator.endsWith("[bot]")))
    .map(({ state, at, creator }) => ({
      gateState: OF_STATUS[state] ?? "refused",
      at: Date.parse(at),
      isOwn: creator === login,
    }));
  const ofRuns = checkRuns.filter(isNamed).map((run) => ({
    gateState: OF_CONCLUSION[run.conclusion ?? ""] ?? "waiting",
    at: Date.parse(run.at),
    isOwn: run.appId === appId,
  }));
  return [...ofRuns, ...ofStatuses].toSorted((a, b) => b.at - a.at);
}
