import { t } from "../base/text.js";
import type { CheckRun, Results, Status } from "../ports/results.js";
import { wouldBeIn } from "../verdict/observed.js";
import { checkName, type Gate, type State, type Verdict } from "../verdict/verdict.js";
import { RECHECK } from "../verdict/ways-out.js";

/**
 * Reads the gates' last posted results on a commit. The App posts mostly check runs, and the Action statuses.
 * To save calls, the kind that completed the previous commit's results is read first.
 */
export function postedReader(results: Results, gates: readonly Gate[]): (head: string) => Promise<Verdict[]> {
  let sources = [results.checkRuns, results.statuses];
  return async (head) => {
    const posted: (Status | CheckRun)[] = [];
    const lastOf = (gate: Gate): Status | CheckRun | undefined => posted.find(({ name }) => name === checkName(gate));
    for (const source of sources) {
      posted.push(...(await source(head)));
      if (!gates.every(lastOf)) continue;
      sources = [source, ...sources.filter((other) => other !== source)];
      break;
    }
    return gates.map((gate) => {
      const last = lastOf(gate);
      return last ? postedVerdict(gate, last) : unposted(gate);
    });
  };
}

/** A posted result, for display only. No gate relies on it, as anyone with write access can post a status. */
function postedVerdict(gate: Gate, result: Status | CheckRun): Verdict {
  const { description, url } = result;
  const state = stateOf("state" in result ? result.state : (result.conclusion ?? "pending"), description);
  const wouldBe = state === "passed" ? wouldBeIn(description) : undefined;
  return { gate, state, wouldBe, headline: t`${description}`, waysOut: [], details: [], url: url ?? undefined };
}

function unposted(gate: Gate): Verdict {
  return { gate, state: "waiting", headline: t`No result was posted yet`, waysOut: [RECHECK], details: [] };
}

function stateOf(posted: string, description: string): State {
  if (posted === "success") return "passed";
  if (posted === "pending") return "waiting";
  // A check run has one conclusion for both.
  return posted === "failure" && !/^(#\d+: )?Undecided:/.test(description) ? "refused" : "undecided";
}
