import { readText } from "../core/adapters/read-text.js";
import { dig } from "../core/base/documents/conform.js";
import { Failure } from "../core/base/failure.js";
import type { KnownChange } from "../core/context/host.js";
import type { Job } from "../core/context/job.js";
import { jobsForEvent, readWebhook } from "../core/jobs/jobs-for-event.js";
import { changesInEvent } from "../core/jobs/lag/changes-in-event.js";

export interface Trigger {
  jobs: Job[];
  knownChanges: KnownChange[];
  /** The pull request that the event names, and the head it had then. */
  pull: number | null;
  commit: string | null;
  /** True for pull requests from forks and Dependabot, whose runs get a read-only token by default. */
  mayBeReadOnly: boolean;
}

export async function readTrigger(): Promise<Trigger> {
  const { GITHUB_EVENT_NAME: name, GITHUB_EVENT_PATH: path, GITHUB_ACTOR: actor } = process.env;
  const text = path && (await readText(path));
  if (!name || !text)
    throw new Failure(
      "invocation",
      "GITHUB_EVENT_NAME and GITHUB_EVENT_PATH give no event",
      "run this as a step of a workflow",
    );
  const payload: unknown = JSON.parse(text);
  const event = readWebhook(payload);
  const head = dig(payload, "pull_request", "head", "sha") ?? event.workflow_run?.head_sha;
  const repositoryOf = (side: string): unknown => dig(payload, "pull_request", side, "repo", "id");
  const pull = event.pull_request?.number ?? (event.issue?.pull_request ? event.issue.number : null);
  const thread: Job[] = pull
    ? [{ kind: "pull", number: pull, before: event.before }]
    : event.issue
      ? [{ kind: "issue", number: event.issue.number }]
      : [];
  const sha = event.workflow_run?.head_sha ?? event.check_run?.head_sha ?? event.sha;
  const commit: Job[] = sha
    ? [
        { kind: "suites", sha, branches: event.branches?.map((branch) => branch.name) },
        mayStandForRelay(name, payload) ? { kind: "head", sha } : { kind: "review-bots", target: { sha } },
      ]
    : [];
  // This run may have cancelled another in its concurrency group, so it does the work for every event in the group.
  const jobsOfGroup = [...thread, ...commit];
  const jobs = jobsOfGroup.length > 0 ? jobsOfGroup : jobsForEvent(name, event);
  // The Action has no timer to end a freeze. Judging a pull request or a group does it, and so does a resync.
  const mayMissFreeze = jobs.length > 0 && !jobs.some(({ kind }) => ["pull", "group", "resync"].includes(kind));
  return {
    jobs: mayMissFreeze ? [...jobs, { kind: "end-freezes" }] : jobs,
    knownChanges: changesInEvent(name, payload),
    pull,
    commit: typeof head === "string" ? head : null,
    mayBeReadOnly:
      /^pull_request(_review.*)?$/.test(name) &&
      (repositoryOf("head") !== repositoryOf("base") || actor === "dependabot[bot]"),
  };
}

/** Whether this is the end of the relay, or may have cancelled it: a commit's checks and workflows share a group. */
function mayStandForRelay(name: string, payload: unknown): boolean {
  const run = (...keys: string[]): unknown => dig(payload, "workflow_run", ...keys);
  if (name !== "workflow_run") return name !== "status";
  const isRelay = dig(payload, "workflow", "name") === "Teamgate relay" && run("conclusion") !== "skipped";
  const isFork = run("head_repository", "id") !== run("repository", "id");
  return isRelay || isFork || /^dependabot/.test(String(run("head_branch")));
}
