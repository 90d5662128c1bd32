import type { Actor } from "../../ledger/events.js";
import { signersOf } from "../../review/authors.js";
import { standingApprovals } from "../../review/reviewers.js";
import { hasAccess, speakerOf } from "../../team/speaker.js";
import type { PullCase } from "./pull-case.js";

/** The people whose GitHub approval stands for the current change. */
export async function approversOf(subject: PullCase): Promise<Actor[]> {
  const { repo, policy } = subject.site;
  const approvers: Actor[] = [];
  for (const { account, commit, body } of standingApprovals(await repo.pulls.reviews(subject.pull.number))) {
    if (!commit || signersOf(body, policy).length > 0) continue;
    const role = await repo.roleOf(account.login);
    // A review's body can be edited without trace, so it proves nothing: a shared account's approval is no person's.
    const { actor } = speakerOf({ account, role, text: "", openedForSeat: false }, policy);
    if (actor.as !== "person" || !hasAccess(account.login, role, policy.settings)) continue;
    if (commit !== subject.pull.head.sha && !(await repo.history.resolve(commit))) continue;
    if (await subject.holdsReviewOf(commit)) approvers.push(actor);
  }
  return approvers;
}
