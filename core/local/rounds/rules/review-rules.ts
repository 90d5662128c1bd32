import { Failure } from "../../../base/failure.js";
import type { Authors } from "../../../context/rules/authors.js";
import type { ReviewContext } from "../../../gates/review/rules/command-events.js";
import type { Finding } from "../../../gates/review/rules/findings.js";
import type { FindingsState } from "../../../gates/review/rules/review-state.js";
import type { Actor } from "../../../ledger/events.js";
import { personActor } from "../../../policy/actor.js";
import { commenterOf, isOwner } from "../../../policy/commenter.js";
import type { Policy } from "../../../policy/policy.js";
import { loginOf, type Policies, withOneReview } from "../../../policy/settings.js";
import { requireSeat, type Seat } from "../../../policy/team.js";
import { renderSignature } from "../../../policy/template.js";
import type { Round } from "./round.js";

/** The round's whole change as the review gate's rules see it, with its findings. */
export type RoundReview = ReviewContext & FindingsState;

const AFTER = ["docs/**", "CHANGELOG*"];

/** The review policies as a close applies them. */
export function closePolicies(policies: Policies): Policies {
  const after = policies["review-line"].after ?? AFTER;
  return { ...withOneReview(policies), "review-line": { after } };
}

export function isDefaultLine(policies: Policies): boolean {
  return (policies["review-line"].after ?? AFTER).every((glob) => AFTER.includes(glob));
}

/** The commit that needs a review and a suite run. Skips a docs commit that changed only `review-line.after` paths. */
export function commitToReview({ docs }: Round, commit: string): string {
  return docs?.to === commit && docs.outside.length === 0 ? docs.from : commit;
}

/** The actor for a seat's name, or for `@login`. Neither can be verified locally. */
export function localActor(name: string, policy: Policy): Actor {
  const { settings } = policy;
  if (name.startsWith("@")) {
    const login = loginOf(name);
    const repair = "give --as a seat's name, or @ and a person's login";
    if (!/^[\w-]+$/.test(login)) throw new Failure("seat", `"${name}" is not a valid GitHub login`, repair);
    return personActor({ login }, isOwner(login, "maintain", settings), "declared");
  }
  const seat = requireSeat(policy.team, name);
  const account = { login: settings.logins.get(seat.name.toLowerCase()) ?? "", isBot: false };
  const text = renderSignature(policy.bodies.template, seat);
  return { ...commenterOf({ account, role: "write", text, openedByAgent: false }, policy).actor, trust: "declared" };
}

/**
 * The seat that signs the docs commit and the pull request's body. It prefers an existing author,
 * because signing makes a seat an author, which could void a review by that seat or its lab.
 */
export function signerFor({ start }: Round, { seats }: Authors, { team }: Policy): Seat {
  const [first = start.integrator] = seats.has(start.integrator.toLowerCase()) ? [] : seats;
  return requireSeat(team, first);
}

export function findingState(finding: Finding): "closed" | "accepted" | "deferred" | "declined" | "open" {
  if (finding.closure) return "closed";
  if (finding.acceptance) return "accepted";
  if (finding.deferred) return "deferred";
  return finding.decline ? "declined" : "open";
}
