import type { Api } from "../core/adapters/github/api.js";
import { type PullPreview, previewOf } from "../core/adapters/github/pull-preview.js";
import { inBackground } from "../core/base/once.js";
import type { Job } from "../core/context/job.js";
import { QUEUE_PREFIX } from "../core/jobs/judge-group.js";
import type { Policy } from "../core/policy/policy.js";
import type { Pull } from "../core/ports/pulls.js";
import type { RepoInfo, Repository } from "../core/ports/repository.js";

/** Set once a job has read a policy there, so that a repository without one costs no extra calls. */
const LAST_POLICY = "last policy found";

/** Unless the policy `listsSuites`, the suites are the required checks. */
type PolicyFound = { defaultBranch: string; listsSuites: boolean };

export function notePolicy(api: Api, policy: Policy | null, { defaultBranch }: RepoInfo): void {
  api.remember(LAST_POLICY, policy && { defaultBranch, listsSuites: Boolean(policy.settings.suites) });
}

/** Starts together the reads that a job would begin with one after another. Each answer is used at most once. */
export function readAhead(repo: Repository, api: Api, job: Job, appId: number, isBusy: boolean): Repository {
  const policy = api.recall<PolicyFound | null>(LAST_POLICY);
  if (!policy || job.background) return repo;
  const { history, ledger, pulls, results, threads } = repo;
  const [tip, ledgerTip, open] = [early(history.tip), early(ledger.tip), early(pulls.open)];
  const [comments, reviews, closedFrom] = [early(threads.comments), early(pulls.reviews), early(pulls.closedFrom)];
  const [statuses, checkRuns] = [early(results.statuses), early(results.checkRuns)];
  const [required, branches] = [early(repo.requiredChecks), early(history.branchesStartingWith)];

  // These follow the read of the pull request, so that none is older than the head that is judged.
  const startFor = (pull: Pull, previews: boolean): void => {
    const { number, head, repository } = pull;
    // If the query fails, each list is read as usual.
    const preview = previews ? previewOf(api, pull, appId).catch(() => null) : Promise.resolve(null);
    const none = (list: keyof PullPreview["isEmpty"]): Promise<[] | null> =>
      preview.then((found) => (found?.isEmpty[list] ? [] : null));
    ledgerTip.start([]);
    comments.start([number], none("comments"));
    reviews.start([number], none("reviews"));
    closedFrom.start([head.label], none("closed"));
    statuses.offer([head.sha], none("statuses"));
    checkRuns.offer([head.sha, appId], none("checkRuns"));
    tip.offer(
      [repository.defaultBranch],
      preview.then((found) => found?.defaultTip ?? null),
    );
  };

  if (job.kind === "suites" || job.kind === "branch") tip.start([policy.defaultBranch]);
  if (job.kind === "suites" && !policy.listsSuites) required.start([policy.defaultBranch, undefined]);
  if (job.kind === "branch") {
    for (const read of [ledgerTip, open]) read.start([]);
    branches.start([QUEUE_PREFIX]);
  }
  let isFirst = true;
  const get = async (number: number): Promise<Pull | null> => {
    const pull = await pulls.get(number);
    // The query is charged, while an unchanged list is not. It pays for a new head, and when REST calls are scarce.
    if (isFirst && job.kind === "pull" && pull?.state === "open") startFor(pull, isBusy || job.before !== undefined);
    isFirst = false;
    return pull;
  };
  return {
    ...repo,
    requiredChecks: required.read,
    history: { ...history, tip: tip.read, branchesStartingWith: branches.read },
    ledger: { ...ledger, tip: ledgerTip.read },
    pulls: { ...pulls, get, open: open.read, reviews: reviews.read, closedFrom: closedFrom.read },
    results: { ...results, statuses: statuses.read, checkRuns: checkRuns.read },
    threads: { ...threads, comments: comments.read },
  };
}

interface EarlyRead<A, T> {
  /** Gives the next read with these arguments an answer. Null means that it must ask GitHub. */
  offer(args: A, answer: Promise<T | null>): void;
  /** Makes that read now, unless `known` answers it. */
  start(args: A, known?: Promise<T | null>): void;
}

function early<A extends unknown[], T>(ask: (...args: A) => Promise<T>): EarlyRead<A, T> & { read: typeof ask } {
  const answers = new Map<string, Promise<T | null>>();
  const offer = (args: A, answer: Promise<T | null>): void => void answers.set(args.join(), inBackground(answer));
  const start = async (args: A, known?: Promise<T | null>): Promise<T> => (await known) ?? ask(...args);
  return {
    offer,
    start: (args, known) => offer(args, start(args, known)),
    read: (...args) => {
      const answer = answers.get(args.join());
      answers.delete(args.join());
      return start(args, answer);
    },
  };
}
