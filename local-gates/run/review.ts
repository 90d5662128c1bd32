import { tryGit } from "../../core/adapters/git/git.js";
import { attempt } from "../../core/flows/attempt.js";
import { Ledger } from "../../core/flows/ledger/ledger.js";
import { PullCase } from "../../core/flows/pull/pull-case.js";
import { requirePull } from "../../core/flows/pull/require-pull.js";
import { submitReview } from "../../core/flows/submit-review.js";
import { ONLY_COMMENTS } from "../../core/flows/writes.js";
import { foldThread } from "../../core/ledger/thread-record.js";
import { Failure } from "../../core/report/failure.js";
import { counted, shortSha } from "../../core/report/words.js";
import { isAuthor } from "../../core/review/authors.js";
import type { ReviewReport } from "../../schema/generated/reports/review.js";
import type { Outcome } from "../cli/command.js";
import { findingsIn } from "../findings-file.js";
import { connect, requireToken } from "../github.js";
import { hostedSite } from "../hosted-site.js";

interface Flags {
  pr: number;
  as: string;
  findings?: string;
  commit?: string;
  repo?: string;
}

export async function review(flags: Flags): Promise<Outcome> {
  requireToken();
  const site = await hostedSite(await connect(flags.repo), ONLY_COMMENTS);
  const subject = new PullCase(site, await requirePull(site.repo, flags.pr));
  const sha = await (flags.commit === undefined ? checkedOutCommit(subject) : namedCommit(subject, flags.commit));
  // A review can be posted while the ledger is damaged. It runs after the repair.
  const record = await attempt(() => new Ledger(site.repo.ledger).thread(flags.pr));
  const authors = await subject.authors(record instanceof Failure ? foldThread([]) : record);
  const isCurrent = await subject.holdsReviewOf(sha);
  const findings = await findingsIn(flags.findings, site.redact);
  const submission = { pull: flags.pr, sha, seat: flags.as, findings, vouched: false };
  const { comment, problems, actor } = await submitReview(site, submission);

  const uncounted = !isCurrent
    ? `the head is now ${subject.pull.head.sha}, so only its blocking findings are recorded`
    : isAuthor(actor, authors)
      ? `${flags.as} is an author`
      : null;
  const outcome = problems.length > 0 ? "refused" : uncounted ? "not-counted" : "posted";
  const blocking = findings.claims.filter(({ severity }) => severity === "blocking").length;
  const json: ReviewReport = {
    schema: { name: "teamgate.review", version: 1 },
    outcome,
    pull: flags.pr,
    commit: sha,
    seat: flags.as,
    url: `${site.about.url}/pull/${flags.pr}#issuecomment-${comment}`,
    blocking,
    advisory: findings.claims.length - blocking,
    problems: problems.length > 0 ? [...problems] : uncounted ? [uncounted] : [],
  };
  return { exit: outcome, text: textOf(json), json };
}

function textOf({ outcome, pull, commit, blocking, advisory, problems, url }: ReviewReport): string {
  const which = `review of ${shortSha(commit)} on #${pull}`;
  if (outcome === "refused")
    return [`The ${which} is refused, and the gate waits until it is resent:`, ...problems].join("\n");
  const posted = `Posted a ${which}, with ${counted(blocking + advisory, "finding")}, ${blocking} blocking: ${url}`;
  return [posted, ...problems.map((why) => `It does not count as a review: ${why}.`)].join("\n");
}

/** Never the pull request's head: the author may have pushed since the reviewer looked. */
async function checkedOutCommit(subject: PullCase): Promise<string> {
  const { pull } = subject;
  const sha = (await tryGit(process.cwd(), ["rev-parse", "-q", "--verify", "HEAD"])).stdout.trim();
  const repair = "pass --commit with the hash that you read, or check it out";
  if (!sha) throw new Failure("commit", "no commit is checked out here", repair);
  const belongs =
    (await subject.comparison()).commits.some(({ hash }) => hash === sha) || (await subject.holdsReviewOf(sha));
  if (!belongs)
    throw new Failure("commit", `this checkout is at ${sha}, which is no commit of #${pull.number}`, repair);
  return sha;
}

/** A branch's name would stand for whatever was pushed last. */
async function namedCommit({ site }: PullCase, typed: string): Promise<string> {
  if (!/^[0-9a-f]{7,40}$/i.test(typed)) throw new Failure("commit", `--commit takes a hash, and "${typed}" is none`);
  const sha = await site.repo.history.resolve(typed.toLowerCase());
  if (!sha?.startsWith(typed.toLowerCase())) throw new Failure("commit", `${site.repo.name} has no commit ${typed}`);
  return sha;
}
