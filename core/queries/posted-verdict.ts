import { t } from "../base/text.js";
import type { CheckRun, Status } from "../ports/results.js";
import { wouldBeIn } from "../verdict/observed.js";
import type { Gate, State, Verdict } from "../verdict/verdict.js";
import { RECHECK } from "../verdict/ways-out.js";

/** A posted result, for display only. No gate relies on it, as anyone with write access can post a status. */
export function postedVerdict(gate: Gate, result: Status | CheckRun): Verdict {
  const { description, url } = result;
  const state = stateOf("state" in result ? result.state : (result.conclusion ?? "pending"), description);
  const wouldBe = state === "passed" ? wouldBeIn(description) : undefined;
  return { gate, state, wouldBe, headline: t`${description}`, waysOut: [], details: [], url: url ?? undefined };
}

export function unposted(gate: Gate): Verdict {
  return { gate, state: "waiting", headline: t`No result was posted yet`, waysOut: [RECHECK], details: [] };
}

function stateOf(posted: string, description: string): State {
  if (posted === "success") return "passed";
  if (posted === "pending") return "waiting";
  // A check run has one conclusion for both.
  return posted === "failure" && !/^(#\d+: )?Undecided:/.test(description) ? "refused" : "undecided";
}
