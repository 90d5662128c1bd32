import { attempt, attemptOrRetry, Failure } from "../../base/failure.js";
import type { PullContext } from "../../context/pull-context.js";
import { policyAt } from "../../context/repo-context.js";
import { isPolicyPath } from "../../context/rules/review-line.js";
import { loadPolicy } from "../../policy/load-policy.js";
import type { Policy } from "../../policy/policy.js";
import { isGateName } from "../../verdict/verdict.js";
import type { ReviewState } from "./rules/review-state.js";

type Proposed = Pick<ReviewState, "policyProblems" | "impact">;

/** Finds the open pull requests that a proposed policy would fail. Passed in, because it runs the signature gate. */
export type ImpactReader = (pr: PullContext, proposed: Policy) => Promise<ReviewState["impact"]>;

/** Validates the policy as it would be after the merge. The pull request itself is still judged by the current one. */
export async function checkProposedPolicy(
  pr: PullContext,
  paths: readonly string[],
  readImpact: ImpactReader,
): Promise<Proposed> {
  const { context, pull } = pr;
  const touched = paths.filter(isPolicyPath);
  if (touched.length === 0) return withProblems([]);
  const base = await pr.base();
  const commitOf = (path: string): string =>
    touched.some((changed) => `${path}/`.startsWith(`${changed}/`)) ? pull.head.sha : base;
  const proposed = await attemptOrRetry(() => loadPolicy(policyAt(context, commitOf)));
  if (proposed instanceof Failure) return withProblems([proposed.message]);
  if (proposed.kind === "invalid") return withProblems(proposed.problems.map(context.redact));
  if (proposed.kind === "valid") {
    // This is only a warning, so failing to list the pull requests must not leave the gate undecided.
    const impact = pull.state === "open" ? await attempt(() => readImpact(pr, proposed.policy)) : null;
    return { policyProblems: proposed.loosened.map(context.redact), impact: impact instanceof Failure ? null : impact };
  }

  const required = (await context.repo.requiredChecks(pull.trunk)).filter(isGateName);
  if (required.length === 0) return withProblems([]);
  return withProblems([
    `this removes the last policy file, so Teamgate would stop posting and no later pull request could merge; first stop requiring ${required.join(", ")}`,
  ]);
}

function withProblems(policyProblems: string[]): Proposed {
  return { policyProblems, impact: null };
}
