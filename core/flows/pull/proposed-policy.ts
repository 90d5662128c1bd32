import { Failure } from "../../report/failure.js";
import { isGateName } from "../../report/verdict.js";
import { isPolicyPath } from "../../review/review-line.js";
import { attempt, isPassing } from "../attempt.js";
import { loadPolicy } from "../load-policy.js";
import { policyAt } from "../site.js";
import type { PullCase } from "./pull-case.js";

/** Reads the policy as it would stand after the merge. It is only checked: a pull request cannot change its own rules. */
export async function proposedPolicyProblems(subject: PullCase, paths: readonly string[]): Promise<string[]> {
  const { site, pull } = subject;
  const touched = paths.filter(isPolicyPath);
  if (touched.length === 0) return [];
  const base = await subject.base();
  const commitOf = (path: string): string =>
    touched.some((changed) => `${path}/`.startsWith(`${changed}/`)) ? pull.head.sha : base;
  const proposed = await attempt(() => loadPolicy(policyAt(site, commitOf)));
  if (proposed instanceof Failure) {
    if (isPassing(proposed)) throw proposed;
    return [proposed.message];
  }
  if (proposed.kind !== "absent")
    return (proposed.kind === "invalid" ? proposed.problems : proposed.loosened).map(site.redact);

  const required = (await site.repo.requiredChecks(pull.trunk)).filter(isGateName);
  if (required.length === 0) return [];
  return [
    `with no team file and no settings nothing is posted, and every later merge would wait; first stop requiring ${required.join(", ")}`,
  ];
}
