import { type Hit, scan } from "../../../policy/patterns.js";
import type { Policy } from "../../../policy/policy.js";
import type { Commit } from "../../../ports/commit.js";
import {
  afterSigning,
  signatureViolations,
  type TextKind,
  unknownModels,
  type Violation,
} from "./signature-violations.js";

export type Exemption = "merge" | "human";

export interface CheckedCommit<C extends Commit = Commit> {
  commit: C;
  exempt: Exemption | null;
  violations: Violation[];
}

/** `isExcused` says which commits need no signature, for reasons only GitHub knows. Forbidden patterns still apply. */
export function checkCommits<C extends Commit>(
  commits: readonly C[],
  policy: Policy,
  isExcused: (commit: C) => boolean = () => false,
): CheckedCommit<C>[] {
  const hits = scan(
    commits.map(({ message }) => message),
    policy.patterns,
  );
  return commits.map((commit, index) => {
    const exempt = exemptionOf(commit, policy);
    const mustSign = policy.requiresSignatures && exempt === null && !isExcused(commit);
    const unsigned = mustSign ? identityViolations(commit.message, "commit", policy) : [];
    const found = hits[index] ?? [];
    return { commit, exempt, violations: found.length > 0 ? found.map(violationOf).concat(unsigned) : unsigned };
  });
}

export function checkBody(body: string, policy: Policy): Violation[] {
  const unsigned = policy.requiresSignatures ? identityViolations(body, "body", policy) : [];
  return checkPatterns(body, policy).concat(unsigned);
}

export function checkPatterns(text: string, { patterns }: Policy): Violation[] {
  return scan([text], patterns).flat().map(violationOf);
}

export function exemptionOf(commit: Commit, { team }: Policy): Exemption | null {
  if (commit.parentCount > 1 && team.exemptMerges) return "merge";
  return team.humans.has(commit.authorEmail.toLowerCase()) ? "human" : null;
}

function identityViolations(text: string, kind: TextKind, policy: Policy): Violation[] {
  if (policy.settings.attribution === "any") return unknownModels(text, policy);
  return signatureViolations(text, kind, kind === "commit" ? policy.commits : policy.bodies);
}

function violationOf({ line, text, pattern }: Hit): Violation {
  return { kind: "forbidden", message: `matches the forbidden pattern /${pattern}/`, line, text };
}

export function asSigned<C extends Commit>(
  checked: readonly CheckedCommit<C>[],
  hashes: ReadonlySet<string>,
): CheckedCommit<C>[] {
  return checked.map((one) =>
    hashes.has(one.commit.hash) ? { ...one, violations: afterSigning(one.violations) } : one,
  );
}
