import { nearest } from "../base/documents/explain.js";
import { Failure } from "../base/failure.js";
import { reviewComment } from "../commands/review-comment.js";
import type { RepoContext } from "../context/repo-context.js";
import type { Actor, FindingInput } from "../ledger/events.js";
import { commenterOf, hasAccess } from "../policy/commenter.js";
import { SETTINGS_PATH } from "../policy/policy.js";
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
  const { pull: thread, sha, seat, findings, vouched, note } = submission;
  const write = (signature: string): ReturnType<typeof reviewComment> => reviewComment(sha, findings, signature, note);
  const posted = await commentAsSeat(context, { thread, seat, vouched }, (signature) => write(signature).body);
  return { ...posted, problems: write("").problems };
}

/** Posts the comment that `write` makes from a seat's signature, if the token's account speaks for that seat. */
export async function commentAsSeat(
  context: RepoContext,
  request: Pick<Submission, "seat" | "vouched"> & { thread: number },
  write: (signature: string) => string,
): Promise<{ comment: number; actor: Actor }> {
  if (context.policyError) throw context.policyError;
  const { policy, repo } = context;
  const seat = seatNamed(policy.team, request.seat);
  if (!seat) {
    const names = policy.team.seats.map(({ name }) => name);
    const hint = nearest(request.seat, names);
    const message = `the team file on ${context.about.defaultBranch} has no seat "${request.seat}"${hint}`;
    throw new Failure("seat", message, names.length > 0 ? `use one of these seats: ${names.join(", ")}` : null);
  }
  const body = write(renderSignature(policy.bodies.template, seat));

  // A comment from an account without access is ignored in silence, which would lose what it says.
  const login = await repo.self();
  const role = request.vouched ? "write" : await repo.roleOf(login);
  const { actor, whyUnidentified } = commenterOf(
    { account: { login, isBot: false }, role, text: body, openedByAgent: false },
    policy,
  );
  if (whyUnidentified || !hasAccess(login, role, policy.settings)) {
    throw new Failure(
      "seat",
      `the token belongs to ${login}, which may not comment as the seat ${seat.name}`,
      `use that seat's token, or ask an owner to add this to ${SETTINGS_PATH}: logins: { ${seat.name}: "${login}" }`,
    );
  }
  return { comment: await repo.threads.comment(request.thread, body), actor };
}
