import { shellWord } from "../../base/strings.js";
import { applyCommands } from "../../commands/apply-commands.js";
import { PullContext } from "../../context/pull-context.js";
import type { RepoContext } from "../../context/repo-context.js";
import { requirePull } from "../../context/require-pull.js";
import { reviewStateOf } from "../../gates/review/gate.js";
import type { Seat } from "../../policy/team.js";
import type { PullSummary } from "../../ports/pulls.js";
import { readOverview } from "../../queries/overview.js";
import { pullStatus } from "../../queries/status.js";
import { isObserved } from "../../verdict/observed.js";
import type { Gate } from "../../verdict/verdict.js";
import { git } from "../system/git/git.js";
import type { CheckoutState } from "./checkout-state.js";
import { isAuthorSeat } from "./rules/finding-tasks.js";
import { markerTask, pullTasks } from "./rules/pull-tasks.js";
import type { Task } from "./rules/task.js";

export interface HostedTasks {
  pull: number | null;
  /** False if the seat only has someone else's pull request checked out. */
  isAuthor: boolean;
  tasks: Task[];
}

/** What GitHub holds against the checked-out branch. `context` must be read-only. */
export async function hostedTasks(
  context: RepoContext,
  root: string,
  checkout: CheckoutState,
  seat: Seat | null,
): Promise<HostedTasks> {
  const { policy } = context;
  const [open, { markers }] = await Promise.all([context.repo.pulls.open(), readOverview(context, 0)]);
  const markersOn = (branch: string): Task[] =>
    markers.filter((marker) => marker.branch === branch).map((marker) => markerTask(marker, seat));
  const found = pullOf(open, checkout);
  if (!found) {
    const tasks = isObserved(policy, "red-marker") ? [] : markersOn(context.about.defaultBranch);
    return { pull: null, isAuthor: true, tasks };
  }

  const { number, head, trunk } = found;
  const { verdicts } = (await pullStatus(context, number)).judged;
  const stops = (gate: Gate): boolean =>
    verdicts.some((verdict) => verdict.gate === gate && (verdict.state === "refused" || verdict.state === "waiting"));
  const pr = new PullContext(context, await requirePull(context.repo, number));
  const { ledger, failure } = await applyCommands(pr);
  if (failure) throw failure;
  const record = await ledger.thread(number);
  const review = stops("review") ? await reviewStateOf(pr, record, async () => null) : null;

  // The pull request's head may not have been fetched, so the remote branches stand in for it.
  const count = ["rev-list", "--count", "--ignore-missing", "HEAD", "--not", head.sha, "--remotes"];
  const commits = Number(await git(root, count));
  const command = policy.settings.gates.test
    ? "teamgate push-gate"
    : `git push origin ${shellWord(`HEAD:${head.branch}`)}`;
  // Takes no lock, which the agent's own git commands could meet.
  const changes = await git(root, ["--no-optional-locks", "status", "--porcelain", "--untracked-files=no"]);
  const unpushed = { commits, files: changes.split("\n").filter(Boolean).length, command };
  const isAuthor = isAuthorSeat(seat, await pr.authors(record));
  const tasks = [
    ...(stops("red-marker") ? markersOn(trunk) : []),
    ...pullTasks({ number, verdicts, review, unpushed }, seat, isAuthor, policy),
  ];
  return { pull: number, isAuthor: isAuthor || commits > 0, tasks };
}

/** A fork can have a branch of any name, so its pull request is matched by commit too. */
function pullOf(open: readonly PullSummary[], { branch, head, upstream }: CheckoutState): PullSummary | undefined {
  const isNamed = (pull: PullSummary): boolean => pull.head.branch === branch;
  const isTracked = (pull: PullSummary): boolean => pull.head.branch === upstream;
  return (
    open.find((pull) => isNamed(pull) && !pull.head.isFork) ??
    open.find((pull) => pull.head.sha === head && (branch === null || isNamed(pull) || isTracked(pull)))
  );
}
