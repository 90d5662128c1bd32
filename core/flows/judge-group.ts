import { Failure } from "../report/failure.js";
import { asPosted } from "../report/observed.js";
import { GATES, type Gate, undecided } from "../report/verdict.js";
import { attempt, isPassing } from "./attempt.js";
import type { Judgement } from "./host.js";
import type { Job } from "./job.js";
import type { Ledger } from "./ledger/ledger.js";
import { onceEach } from "./once.js";
import { publish } from "./publish.js";
import { inspectPull, type PullVerdicts, sharedVerdicts } from "./pull/inspect-pull.js";
import type { Site } from "./site.js";

type GroupJob = Extract<Job, { kind: "group" }>;

export const QUEUE_PREFIX = "gh-readonly-queue/";

/** A group's payload names no pull request. Its branch does, in a form that GitHub uses but does not document. */
export function groupPull(branch: string): { base: string; number: number } | null {
  const [, base, number] = /^gh-readonly-queue\/(.+)\/pr-(\d+)-[0-9a-f]+$/.exec(branch) ?? [];
  return base && number ? { base, number: Number(number) } : null;
}

export async function queuedGroups(site: Site, base?: string): Promise<GroupJob[]> {
  const refs = await site.repo.history.branchesStartingWith(`${QUEUE_PREFIX}${base ? `${base}/` : ""}`);
  return refs.map((ref) => ({ kind: "group", ...ref }));
}

export function judgeGroup(site: Site, job: GroupJob, gates: readonly Gate[] = GATES): Promise<Judgement> {
  return groupJudge(site, gates)(job);
}

export async function judgeGroups(site: Site, jobs: readonly GroupJob[], gates: readonly Gate[]): Promise<Judgement[]> {
  const judge = groupJudge(site, gates);
  const judged: Judgement[] = [];
  for (const job of jobs) judged.push(await judge(job));
  return judged;
}

/** Judges the pull requests in a group, not its commits: a squashing queue rewrites those. */
function groupJudge(site: Site, gates: readonly Gate[]): (job: GroupJob) => Promise<Judgement> {
  let oldest: Ledger | undefined;
  // The pull request at the front of a queue is in every group of it.
  const verdictsOf = onceEach(async (number: number): Promise<PullVerdicts> => {
    const pull = await site.repo.pulls.get(number);
    if (!pull) throw new Failure("group", `pull request ${number} of this group cannot be found`);
    const { verdicts, ledger, fault } = await inspectPull(site, pull, gates);
    if (fault) throw fault;
    oldest ??= ledger;
    return { number, verdicts };
  });

  return async (job) => {
    const members = await attempt(async () => {
      const judged: PullVerdicts[] = [];
      for (const number of await membersOf(site, job)) judged.push(await verdictsOf(number));
      return judged;
    });
    const verdicts =
      members instanceof Failure
        ? gates.map((gate) => asPosted(undecided(gate, members), site.policy))
        : sharedVerdicts(members, site.policy);
    const published = await publish(site, job.sha, verdicts, job.force);
    if (published.wrote && (await oldest?.hasMoved())) site.enqueue({ ...job, force: undefined });
    const fault = members instanceof Failure && isPassing(members) ? members : published.fault;
    return { pull: null, commit: job.sha, verdicts, fault };
  };
}

/** Groups chain, so this one holds its own pull request and those of every group beneath it. */
async function membersOf(site: Site, { branch, sha }: GroupJob): Promise<Set<number>> {
  const own = groupPull(branch);
  const tip = own && (await site.tipOf(own.base));
  if (!own || !tip)
    throw new Failure(
      "group",
      `no pull request is known for the merge group ${branch}`,
      "queue the pull request again",
    );
  const { commits } = await site.repo.history.compare(tip, sha);
  const inside = new Set(commits.map(({ hash }) => hash));
  const beneath = (await queuedGroups(site, own.base)).filter((group) => inside.has(group.sha));
  return new Set([own.number, ...beneath.flatMap((group) => groupPull(group.branch)?.number ?? [])]);
}
