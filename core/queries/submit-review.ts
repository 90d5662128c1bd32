import { nearest } from "../base/documents/explain.js";
import { Failure } from "../base/failure.js";
import { reviewComment } from "../commands/review-comment.js";
import type { RepoContext } from "../context/repo-context.js";
import type { Actor, FindingInput } from "../ledger/events.js";
import { commenterOf, hasAccess } from "../policy/commenter.js";
import { seatNamed } from "../policy/team.js";
import { renderSignature } from "../policy/template.js";

export interface Submission {
  pull: number;
  /** The commit that was reviewed, which need not be the head any more. */
  sha: string;
  seat: string;
  /** Already redacted. */
  findings: { inputs: readonly FindingInput[]; problems: readonly string[] };
  /** True if this process will run the comment itself, so its account needs no access of its own. */
  vouched: boolean;
  /** Markdown to go above the signature. */
  note?: string;
}

/**
 * Posts a review as the comment a seat would type, so that every review reaches the ledger the same way. If the
 * findings cannot be read, the comment says so, and the gate waits for readable ones.
 */
export async function submitReview(
  context: RepoContext,
  submission: Submission,
): Promise<{ comment: number; problems: readonly string[]; actor: Actor }> {
  if (context.policyError) throw context.policyError;
  const { policy, repo } = context;
  const seat = seatNamed(policy.team, submission.seat);
  if (!seat) {
    const names = policy.team.seats.map(({ name }) => name);
    const hint = nearest(submission.seat, names);
    throw new Failure(
      "seat",
      `the team file on ${context.about.defaultBranch} has no seat "${submission.seat}"${hint}`,
    );
  }
  const { body, problems } = reviewComment(
    submission.sha,
    submission.findings,
    renderSignature(policy.bodies.template, seat),
    submission.note,
  );

  // A comment from an account without access is ignored in silence, which would lose the findings.
  const login = await repo.self();
  const role = submission.vouched ? "write" : await repo.roleOf(login);
  const { actor, whyUnidentified } = commenterOf(
    { account: { login, isBot: false }, role, text: body, openedByAgent: false },
    policy,
  );
  if (whyUnidentified || !hasAccess(login, role, policy.settings)) {
    throw new Failure(
      "seat",
      `${login} does not speak for the seat ${seat.name}`,
      `in the settings, add logins: { ${seat.name}: "${login}" }`,
    );
  }
  return { comment: await repo.threads.comment(submission.pull, body), problems, actor };
}
