import { Failure, Refusal } from "../../base/failure.js";
import { type Authors, authorsOf } from "../../context/rules/authors.js";
import { type FileVersions, fileHistoryOf, fileVersionsOf } from "../../context/rules/file-versions.js";
import { changeOf, matching } from "../../context/rules/recorded-change.js";
import { type ReviewCommand, type ReviewContext, reviewEvents } from "../../gates/review/rules/command-events.js";
import { findingsOf } from "../../gates/review/rules/findings.js";
import type { Actor, Change, EventHeader, LedgerEvent } from "../../ledger/events.js";
import { foldThread } from "../../ledger/thread-record.js";
import type { Seat } from "../../policy/team.js";
import { renderSignature } from "../../policy/template.js";
import type { HostedCommit } from "../../ports/commit.js";
import type { ChangedFile } from "../../ports/history.js";
import { trunkOf } from "../checks/branches.js";
import { Worktree } from "../system/git/worktree.js";
import { readRound, transact } from "./record.js";
import { integrationTipOf, type RoundHost } from "./round-host.js";
import { closePolicies, commitToReview, type RoundReview, signerFor } from "./rules/review-rules.js";
import { type Round, requireOpen } from "./rules/round.js";

/** The merge base with the default branch. A frozen round uses its saved base, as the close moves that branch. */
export async function baseOf(host: RoundHost, round: Round, commit: string): Promise<string> {
  const trunk = round.frozen?.base ?? (await trunkOf(host.worktree))?.commit;
  const base = trunk && (await host.worktree.mergeBase(trunk, commit));
  if (base) return base;
  throw new Failure("branch", `${commit} shares no history with the default branch`, "run git fetch origin");
}

/** The authors of `base..head`, and the seat that signs the pull request's body, which is also an author. */
export async function authorsIn(
  host: RoundHost,
  round: Round,
  base: string,
  head: string,
): Promise<{ authors: Authors; signer: Seat }> {
  const commits: HostedCommit[] = [];
  for await (const batch of host.history.commits([`${base}..${head}`])) {
    for (const commit of batch) commits.push({ ...commit, authorLogin: null, verifiedBy: null });
  }
  const withBody = (body: string): Authors => authorsOf({ body, opener: "?" }, commits, host.rules);
  const signer = signerFor(round, withBody(""), host.rules);
  return { authors: withBody(renderSignature(host.rules.bodies.template, signer)), signer };
}

/** The state of the review at `tip`. `named` is the commit that a new review names. */
export async function readReview(
  host: RoundHost,
  round: Round,
  tip: string,
  named: string = tip,
): Promise<RoundReview> {
  const policies = closePolicies(host.settings.policies);
  const filesAt = async (head: string): Promise<ChangedFile[]> => host.git.files(await baseOf(host, round, head), head);
  const changeAt = async (commit: string): Promise<Change> => {
    const head = commitToReview(round, commit);
    return changeOf(head, "", await filesAt(head), policies);
  };
  const change = await changeAt(tip);
  const record = foldThread(round.reviews);
  const current = { head: change.head, isCurrent: (other: Change) => matching(change)(other, "whole") };
  // Git may have pruned a head that the round has left behind.
  const versionsAt = async (head: string): Promise<FileVersions | null> =>
    (await host.worktree.resolve(head)) ? fileVersionsOf(await filesAt(head)) : null;
  return withFindings({
    record,
    fileHistory:
      policies.closures === "lasting" ? await fileHistoryOf(record.findings, current, versionsAt) : undefined,
    authors: (await authorsIn(host, round, await baseOf(host, round, tip), tip)).authors,
    policies,
    isCurrent: matching(change),
    change,
    named: named === tip ? change : await changeAt(named),
    place: "in this round",
  });
}

function withFindings(context: ReviewContext): RoundReview {
  return { ...context, ...findingsOf(context.record, context), revision: null };
}

/** `unreadable` is a review whose findings could not be read. The close waits until it is resent. */
export type RoundReviewCommand = ReviewCommand | { name: "unreadable"; sha: string; why: string };

/** Records a review or a decision on findings, and returns the review's new state. */
export async function recordReview(
  host: RoundHost,
  actor: Actor,
  command: RoundReviewCommand,
): Promise<RoundReview & { acted: LedgerEvent[] }> {
  const seen = requireOpen(await readRound(host));
  const tip = await integrationTipOf(host, seen);
  const before = await readReview(host, seen, tip, ("sha" in command && command.sha) || tip);
  return transact(host, (journal) => {
    const round = requireOpen(journal.round);
    const source = `round:${round.start.round}:${round.reviews.length}:${journal.now}`;
    const at = new Date(journal.now).toISOString();
    // A round record is in format 1, and so are the ledger events inside it.
    const header: EventHeader = { v: 1, at, actor, commit: before.change.head, source };
    const acted = eventsOf(command, header, { ...before, record: foldThread(round.reviews) });
    journal.add({ type: "review.acted", events: acted });
    if (command.name === "decline") {
      const ids = command.findings.join(" ");
      const disagrees = `an author disagrees with ${ids} in round ${round.start.round}: ${command.reason}`;
      const accept = `teamgate round finding accept ${ids} --as @<your login> --reason <why>`;
      journal.tell("owner", "finding", source, `${disagrees}. To let the round close anyway, run ${accept}`);
    }
    return { ...withFindings({ ...before, record: foldThread(round.reviews) }), acted };
  });
}

function eventsOf(command: RoundReviewCommand, header: EventHeader, reviewContext: ReviewContext): LedgerEvent[] {
  if (command.name === "unreadable")
    return [{ ...header, type: "command.refused", command: "review", why: command.why, holds_review: true }];
  try {
    return reviewEvents(command, header, reviewContext);
  } catch (error) {
    throw error instanceof Refusal ? new Failure("refused", error.message) : error;
  }
}

/** The findings of a round, as of its latest commit. */
export async function roundFindings(host: RoundHost, round: Round): Promise<RoundReview> {
  // After the close, the branch may have been deleted or used again.
  const tip = (round.closed && round.frozen?.commit) || (await integrationTipOf(host, round));
  return readReview(host, round, tip);
}

/** The --commit option, else the checked-out commit if it belongs to the round, else the round's head. */
export async function reviewedCommit(host: RoundHost, round: Round, typed: string | undefined): Promise<string> {
  const here = new Worktree(process.cwd());
  if (typed !== undefined) {
    const named = /^[0-9a-f]{7,40}$/i.test(typed) && (await here.resolve(typed));
    if (named) return named;
    const repair = "give --commit the hash that was reviewed, as git rev-parse HEAD prints it";
    throw new Failure("commit", `"${typed}" is not the hash of a commit in this repository`, repair);
  }
  const [head, tip] = await Promise.all([here.resolve("HEAD"), integrationTipOf(host, round)]);
  if (!head || head === tip || !(await here.isAncestor(head, tip))) return tip;
  const isBeforeRound = await here.isAncestor(head, round.start.commit);
  return isBeforeRound || (await here.isAncestor(head, await baseOf(host, round, tip))) ? tip : head;
}
