import { attempt, Failure } from "../../core/base/failure.js";
import { counted, shortSha } from "../../core/base/strings.js";
import { PullContext } from "../../core/context/pull-context.js";
import { requirePull } from "../../core/context/require-pull.js";
import { isAuthor } from "../../core/context/rules/authors.js";
import { Ledger } from "../../core/ledger/ledger.js";
import { foldThread } from "../../core/ledger/thread-record.js";
import { Worktree } from "../../core/local/system/git/worktree.js";
import { submitReview } from "../../core/queries/submit-review.js";
import type { ReviewReport } from "../../schema/generated/reports/review.js";
import type { Outcome } from "../cli/command.js";
import { type FindingsSource, findingsIn, reviewReport } from "../findings-file.js";
import { commentingContext } from "../hosted-context.js";

interface Flags {
  pr: number;
  as: string;
  findings?: FindingsSource;
  commit?: string;
  repo?: string;
}

const NAME_THE_COMMIT = "give --commit the hash of the pushed commit that you reviewed";

export async function review(flags: Flags): Promise<Outcome> {
  const context = await commentingContext(flags.repo);
  const pr = new PullContext(context, await requirePull(context.repo, flags.pr));
  const sha = await (flags.commit === undefined ? checkedOutCommit(pr) : namedCommit(pr, flags.commit));
  // A review can be posted while the ledger is damaged. It is processed after the repair.
  const record = await attempt(() => new Ledger(context.repo.ledger).thread(flags.pr));
  const authors = await pr.authors(record instanceof Failure ? foldThread([]) : record);
  const isCurrent = await pr.hasSameChangeAs(sha);
  const findings = await findingsIn(flags.findings, context.policy.patterns);
  const submission = { pull: flags.pr, sha, seat: flags.as, findings, vouched: false };
  const { comment, problems, actor } = await submitReview(context, submission);

  const uncounted: string[] = [];
  if (!isCurrent) uncounted.push(`the head is now ${pr.pull.head.sha}, so only blocking findings count. Review that`);
  else if (isAuthor(actor, authors)) uncounted.push(`${flags.as} is an author. Ask another seat to review it`);
  const url = `${context.about.url}/pull/${flags.pr}#issuecomment-${comment}`;
  const where = { pull: flags.pr, commit: sha, seat: flags.as, url };
  const json = reviewReport(where, { ...findings, problems }, uncounted);
  return { exit: json.outcome, text: textOf(json), json };
}

function textOf({ outcome, pull, commit, blocking, advisory, problems, url }: ReviewReport): string {
  const which = `review of ${shortSha(commit)} on #${pull}`;
  const refused = `The findings in the ${which} cannot be read, so the gate waits. Correct them, and run this again:`;
  if (outcome === "refused") return [refused, ...problems].join("\n");
  const posted = `Posted a ${which}, with ${counted(blocking + advisory, "finding")}, ${blocking} blocking: ${url}`;
  return [posted, ...problems.map((why) => `It does not count as a review: ${why}.`)].join("\n");
}

/** Never the pull request's head: the author may have pushed since the reviewer looked. */
async function checkedOutCommit(pr: PullContext): Promise<string> {
  const { pull } = pr;
  const sha = await new Worktree(process.cwd()).resolve("HEAD");
  const repair = "check out the commit that you reviewed, or pass its hash with --commit";
  if (!sha) throw new Failure("commit", "no commit is checked out here", repair);
  const belongs = (await pr.comparison()).commits.some(({ hash }) => hash === sha) || (await pr.hasSameChangeAs(sha));
  if (!belongs)
    throw new Failure("commit", `this checkout is at ${sha}, which is not a commit of #${pull.number}`, repair);
  return sha;
}

/** Accepts only a hash, because a branch may have moved since the review. */
async function namedCommit({ context }: PullContext, typed: string): Promise<string> {
  if (!/^[0-9a-f]{7,40}$/i.test(typed))
    throw new Failure("commit", `"${typed}" is not a commit's hash`, NAME_THE_COMMIT);
  const sha = await context.repo.history.resolve(typed.toLowerCase());
  if (!sha?.startsWith(typed.toLowerCase()))
    throw new Failure("commit", `${context.repo.name} has no commit ${typed}`, NAME_THE_COMMIT);
  return sha;
}
