import { uniqueBy } from "../../base/lists.js";
import { isAfter } from "../../base/times.js";
import type { PullContext } from "../../context/pull-context.js";
import { commenterOf, hasAccess } from "../../policy/commenter.js";
import { signatureLines } from "../../policy/identity.js";
import type { Approval } from "../../ports/pulls.js";
import type { CurrentReview } from "./rules/reviewers.js";

type CurrentApproval = CurrentReview & Pick<Approval, "id" | "at">;

/** The GitHub approvals by people that are still valid for the current change. */
export async function currentApprovals(pr: PullContext): Promise<CurrentApproval[]> {
  const { repo, policy } = pr.context;
  const approvals: CurrentApproval[] = [];
  for (const { id, account, commit, body, at } of latestApprovals(await pr.reviews())) {
    if (!commit || signatureLines(body, policy).length > 0) continue;
    const change = await pr.changeIfAny(commit);
    if (!change) continue;
    const isCurrent = await pr.changeMatcher([change]);
    if (!isCurrent(change, "reviewed")) continue;

    const role = await repo.roleOf(account.login);
    // A review's body can be edited without trace, so it is ignored. An approval from a shared account does not count.
    const { actor } = commenterOf({ account, role, text: "", openedByAgent: false }, policy);
    if (actor.as !== "person" || !hasAccess(account.login, role, policy.settings)) continue;
    // Changing the base branch changes the diff, so only approvals given after that count.
    const retargeted = (await pr.events()).retargetedAt;
    if (!retargeted || isAfter(at, retargeted)) approvals.push({ id, at, actor, isWhole: isCurrent(change, "whole") });
  }
  return approvals;
}

/** The approvals that the same account has not since replaced or had dismissed. Comment-only reviews are ignored. */
function latestApprovals(reviews: readonly Approval[]): Approval[] {
  const decisive = reviews.filter(({ state }) => ["APPROVED", "CHANGES_REQUESTED", "DISMISSED"].includes(state));
  return uniqueBy(decisive, ({ account }) => account.id ?? account.login).filter(({ state }) => state === "APPROVED");
}
