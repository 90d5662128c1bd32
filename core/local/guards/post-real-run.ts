import { messageOf } from "../../base/failure.js";
import { shortSha } from "../../base/strings.js";
import { REAL_RUN_STATUS } from "../../context/rules/check-reports.js";
import type { Results } from "../../ports/results.js";
import type { E2eResult } from "./run-e2e.js";

/** The commit to post an end-to-end run's status on, or the reason that there is none. */
export type RealRunTarget =
  | { kind: "none"; why: string }
  | { kind: "head"; commit: string; results: Pick<Results, "postStatus">; unchanged(): Promise<boolean> };

export interface PostResult {
  kind: "posted" | "skipped" | "failed";
  message: string;
}

export async function postRealRun(
  target: RealRunTarget,
  name: string,
  { outcome, code }: E2eResult,
): Promise<PostResult> {
  const skipped = (why: string): PostResult => ({ kind: "skipped", message: `${REAL_RUN_STATUS} not posted: ${why}` });
  if (code === null || outcome === "interrupted") return skipped("the run did not finish");
  if (target.kind === "none") return skipped(target.why);
  if (!(await target.unchanged())) return skipped("the checkout changed during the run");

  const state = outcome === "passed" ? "success" : "failure";
  const on = `on ${shortSha(target.commit)}`;
  try {
    // Leave the command line out of the status, because it may hold secrets or forbidden text.
    const description = `${name} ${outcome === "passed" ? "passed" : "failed"} in a local run`;
    await target.results.postStatus(target.commit, { name: REAL_RUN_STATUS, state, description, url: null });
    return { kind: "posted", message: `${REAL_RUN_STATUS} posted ${on}: ${state}` };
  } catch (error) {
    const repair = "push the commit, and use a token that can write statuses";
    return {
      kind: "failed",
      message: `${REAL_RUN_STATUS} could not be posted ${on}: ${messageOf(error)}\nrepair: ${repair}`,
    };
  }
}
