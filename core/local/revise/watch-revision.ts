import type { ReviseReport } from "../../../schema/generated/reports/revise.js";
import { isTagged } from "../../base/comment-tag.js";
import { attempt, Failure } from "../../base/failure.js";
import { unique } from "../../base/lists.js";
import { applyCommands } from "../../commands/apply-commands.js";
import { type Host, readOnly } from "../../context/host.js";
import { PullContext } from "../../context/pull-context.js";
import { openRepoContext } from "../../context/repo-context.js";
import { requirePull } from "../../context/require-pull.js";
import { currentApprovals } from "../../gates/review/approvals.js";
import type { Pull } from "../../ports/pulls.js";
import type { Repository } from "../../ports/repository.js";
import { type Changes, type Expectation, HAND_BACK_LABELS, issuesClosedBy } from "./rules/outcome.js";

/** A pull request's state before an agent runs. */
export type Before = { tip: string; posts: string[]; reviews: string[] };

export async function readBefore(host: Host, pull: Pull, expected: Expectation): Promise<Before> {
  const [tip, posts] = [await tipOf(host.repo, pull), await postsOn(host.repo, pull.number, expected)];
  return { tip, posts, reviews: expected === "review" ? await reviewsOn(host, pull.number) : [] };
}

/** Reads everything again. `issues` may carry a hand-back label, as may those that the body closes. */
export async function changesSince(
  before: Before,
  host: Host,
  pull: Pull,
  expected: Expectation,
  issues: number[],
): Promise<Changes> {
  const { repo } = host;
  const faults: string[] = [];
  const read = async <T>(work: () => Promise<T>): Promise<T | null> => {
    const found = await attempt(work);
    if (!(found instanceof Failure)) return found;
    faults.push(found.message);
    return null;
  };
  const [tip, newComments, reviewed, handBacks] = await Promise.all([
    read(() => tipOf(repo, pull)),
    read(async () => countNew(await postsOn(repo, pull.number, expected), before.posts)),
    read(async () => expected === "review" && countNew(await reviewsOn(host, pull.number), before.reviews) > 0),
    read(() => handBacksOn(repo, [pull.number, ...issues, ...issuesClosedBy(pull.body)])),
  ]);
  const pushed = tip === null ? null : tip !== before.tip;
  return { tip, delivered: expected === "push" ? pushed : reviewed, handBacks, newComments, faults };
}

/** Compares ids and not totals, so that a deleted comment cannot hide a new one. */
function countNew(now: readonly string[], before: readonly string[]): number {
  const known = new Set(before);
  return now.filter((key) => !known.has(key)).length;
}

/** Reads the branch where possible, because GitHub updates a pull request's head a moment after a push. */
async function tipOf(repo: Repository, { number, head }: Pull): Promise<string> {
  return (!head.isFork && (await repo.history.tip(head.branch))) || (await requirePull(repo, number)).head.sha;
}

async function postsOn(repo: Repository, number: number, expected: Expectation): Promise<string[]> {
  const comments = (await repo.threads.comments(number)).filter(({ body }) => !isTagged(body));
  const reviews = expected === "review" ? await repo.pulls.reviews(number) : [];
  return [...comments.map(({ id }) => `comment ${id}`), ...reviews.map(({ id }) => `review ${id}`)];
}

/** The reviews that the review gate accepts. A review comment that it would refuse is left out. */
async function reviewsOn(host: Host, number: number): Promise<string[]> {
  const pull = await requirePull(host.repo, number);
  const context = await openRepoContext(readOnly(host), pull.repository);
  if (!context || context.policyError)
    throw context?.policyError ?? new Failure("file", "the default branch has no team file or settings");
  const pr = new PullContext(context, pull);
  const { ledger, failure } = await applyCommands(pr);
  if (failure) throw failure;
  const recorded = (await ledger.thread(number)).reviews.map(({ source }) => source);
  return [...recorded, ...(await currentApprovals(pr)).map(({ id }) => `approval ${id}`)];
}

async function handBacksOn(repo: Repository, threads: readonly number[]): Promise<ReviseReport["hand_backs"]> {
  const found = unique(threads).map(async (number) =>
    (await repo.threads.labels(number))
      .filter((label) => HAND_BACK_LABELS.includes(label.toLowerCase()))
      .map((label) => ({ number, label })),
  );
  return (await Promise.all(found)).flat();
}
