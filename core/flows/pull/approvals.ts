import type { HeldReview } from "../../review/coverage.js";
import { type Approval, standingApprovals } from "../../review/reviewers.js";
import { signatureLines } from "../../team/identity.js";
import { hasAccess, speakerOf } from "../../team/speaker.js";
import { once } from "../once.js";
import type { PullCase } from "./pull-case.js";

/** People's GitHub approvals that stand for the current change. */
export async function heldApprovals(subject: PullCase): Promise<(HeldReview & Pick<Approval, "id">)[]> {
  const { site, pull } = subject;
  const { repo, policy } = site;
  const retargetedAt = once(() => repo.pulls.retargetedAt(pull.number));
  const held: (HeldReview & Pick<Approval, "id">)[] = [];
  for (const { id, account, commit, body, at } of standingApprovals(await repo.pulls.reviews(pull.number))) {
    if (!commit || signatureLines(body, policy).length > 0) continue;
    const change = await subject.changeIfAny(commit);
    if (!change) continue;
    const isCurrent = await subject.currency([change]);
    if (!isCurrent(change, "reviewed")) continue;

    const role = await repo.roleOf(account.login);
    // A review's body can be edited without trace, so it proves nothing: a shared account's approval is no person's.
    const { actor } = speakerOf({ account, role, text: "", openedForSeat: false }, policy);
    if (actor.as !== "person" || !hasAccess(account.login, role, policy.settings)) continue;
    // An approval names its commit but not its base, and on another base the same commit is another change.
    const moved = await retargetedAt();
    if (!moved || Date.parse(at) > Date.parse(moved)) held.push({ id, actor, isWhole: isCurrent(change, "whole") });
  }
  return held;
}
