import { attempt, Failure, isRetryable } from "../base/failure.js";
import { onceEach } from "../base/once.js";
import type { Judgement } from "../context/host.js";
import type { JobOf } from "../context/job.js";
import type { RepoContext } from "../context/repo-context.js";
import type { Ledger } from "../ledger/ledger.js";
import { asPosted } from "../verdict/observed.js";
import { type Gate, undecided } from "../verdict/verdict.js";
import { publish } from "./publish.js";
import { inspectPull, type PullVerdicts, sharedVerdicts } from "./pull/inspect-pull.js";

export const QUEUE_PREFIX = "gh-readonly-queue/";
const QUEUE_AGAIN = "add the pull request to the merge queue again";

/** A group's payload names no pull request. Its branch does, in a form that GitHub uses but does not document. */
export function groupPull(branch: string): { base: string; number: number } | null {
  const [, base, number] = /^gh-readonly-queue\/(.+)\/pr-(\d+)-[0-9a-f]+$/.exec(branch) ?? [];
  return base && number ? { base, number: Number(number) } : null;
}

export async function queuedGroups(context: RepoContext, base?: string): Promise<JobOf<"group">[]> {
  const refs = await context.repo.history.branchesStartingWith(`${QUEUE_PREFIX}${base ? `${base}/` : ""}`);
  return refs.map((ref) => ({ kind: "group", ...ref }));
}

/** Judges the pull requests in a group, not its commits: a squashing queue rewrites those. */
export function groupJudge(context: RepoContext, gates: readonly Gate[]): (job: JobOf<"group">) => Promise<Judgement> {
  let oldest: Ledger | undefined;
  // The pull request at the front of a queue is in every group of it.
  const verdictsOf = onceEach(async (number: number): Promise<PullVerdicts> => {
    const pull = await context.repo.pulls.get(number);
    if (!pull) throw new Failure("group", `pull request #${number} of this merge group cannot be found`, QUEUE_AGAIN);
    const { verdicts, ledger, fault } = await inspectPull(context, pull, gates);
    if (fault) throw fault;
    oldest ??= ledger;
    return { number, verdicts };
  });

  return async (job) => {
    const members = await attempt(async () => {
      const judged: PullVerdicts[] = [];
      for (const number of await membersOf(context, job)) judged.push(await verdictsOf(number));
      return judged;
    });
    const verdicts =
      members instanceof Failure
        ? gates.map((gate) => asPosted(undecided(gate, members), context.policy))
        : sharedVerdicts(members, context.policy);
    const published = await publish(context, job.sha, verdicts, job.force);
    if (published.wrote && (await oldest?.hasMoved())) context.enqueue({ ...job, force: undefined });
    const fault = members instanceof Failure && isRetryable(members) ? members : published.fault;
    return { pull: null, commit: job.sha, verdicts, fault };
  };
}

/** Each merge group builds on those ahead of it in the queue, so it includes their pull requests too. */
async function membersOf(context: RepoContext, { branch, sha }: JobOf<"group">): Promise<Set<number>> {
  const own = groupPull(branch);
  const tip = own && (await context.tipOf(own.base));
  if (!own || !tip)
    throw new Failure("group", `Teamgate cannot tell which pull request the merge group ${branch} is for`, QUEUE_AGAIN);
  const { commits } = await context.repo.history.compare(tip, sha);
  const inside = new Set(commits.map(({ hash }) => hash));
  const beneath = (await queuedGroups(context, own.base)).filter((group) => inside.has(group.sha));
  return new Set([own.number, ...beneath.flatMap((group) => groupPull(group.branch)?.number ?? [])]);
}
