import type { Breach } from "../../../schema/generated/ledger-event.js";
import type { CheckRun, Result, Status } from "../../ports/results.js";
import { wouldBeIn } from "../../verdict/observed.js";
import { checkName, type Gate } from "../../verdict/verdict.js";

/** A gate's state at the time of a merge. In a check run, undecided and refused look the same. */
type StateAtMerge = "passed" | Extract<Breach, { kind: "gate" }>["state"];

/** The results on a commit, and who Teamgate posts as. The Action has no `appId`. */
export interface Posted {
  statuses: readonly Status[];
  checkRuns: readonly CheckRun[];
  login: string;
  appId: number | null;
}

interface GateResult {
  state: StateAtMerge;
  title: string;
  at: number;
  isOwn: boolean;
}

const OF_STATUS: Record<string, StateAtMerge> = { success: "passed", pending: "waiting", error: "undecided" };
const OF_CONCLUSION: Record<string, StateAtMerge> = { success: "passed", failure: "refused" };

/** A gate's state at `when`, or now if that is null. */
export function stateAtMerge(gate: Gate, posted: Posted, when: string | null): StateAtMerge {
  const states = resultsAtMerge(gate, posted, when).map(({ state }) => state);
  return states.includes("passed") ? "passed" : (states[0] ?? "missing");
}

/** Stricter than `stateAtMerge`, as an observed gate posts a success whatever it decided. */
export function hadDecidedToPass(gate: Gate, posted: Posted, when: string): boolean {
  return resultsAtMerge(gate, posted, when).some(
    ({ state, title }) => state === "passed" && (wouldBeIn(title) ?? "passed") === "passed",
  );
}

/** The results that may have been the gate's latest at `when`. Later ones are ignored: a branch may go red after a merge. */
function resultsAtMerge(gate: Gate, posted: Posted, when: string | null): GateResult[] {
  const merged = when === null ? Number.POSITIVE_INFINITY : Date.parse(when);
  const all = resultsOf(gate, posted).filter(({ at }) => at <= merged);
  // Results from another bot count only if this one posted none, as when a team moves from the Action to the App.
  const results = all.some(({ isOwn }) => isOwn) ? all.filter(({ isOwn }) => isOwn) : all;
  // GitHub's clock shows seconds, so a result from the second of the merge may have come before it or after.
  return [...results.filter(({ at }) => at === merged), ...results.filter(({ at }) => at < merged).slice(0, 1)];
}

/** Newest first. Statuses that a person posted are ignored. */
function resultsOf(gate: Gate, { statuses, checkRuns, login, appId }: Posted): GateResult[] {
  const isNamed = ({ name }: Result): boolean => name.toLowerCase() === checkName(gate);
  const resultOf = ({ at, description }: Status | CheckRun, state: StateAtMerge, isOwn: boolean): GateResult => {
    return { state, title: description, at: Date.parse(at), isOwn };
  };
  const ofStatuses = statuses
    .filter((status) => isNamed(status) && (status.creator === login || status.creator.endsWith("[bot]")))
    .map((status) => resultOf(status, OF_STATUS[status.state] ?? "refused", status.creator === login));
  const ofRuns = checkRuns
    .filter(isNamed)
    .map((run) => resultOf(run, OF_CONCLUSION[run.conclusion ?? ""] ?? "waiting", run.appId === appId));
  return [...ofRuns, ...ofStatuses].toSorted((a, b) => b.at - a.at);
}
