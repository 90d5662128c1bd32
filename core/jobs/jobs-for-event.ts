import { validate, type Webhook } from "../../schema/generated/webhook.js";
import { isTagged } from "../base/comment-tag.js";
import { Failure } from "../base/failure.js";
import type { Job } from "../context/job.js";
import { formatOf } from "../gates/review/rules/bots/index.js";
import { LEDGER_BRANCH } from "../ledger/paths.js";
import { KNOWN_BOTS } from "../policy/review-bots.js";
import { isAdmissionName, isGateName } from "../verdict/verdict.js";
import { QUEUE_PREFIX } from "./judge-group.js";
import { pushTimeOf } from "./lag/changes-in-event.js";

const PULL_ACTIONS = ["opened", "reopened", "synchronize", "edited", "closed", "ready_for_review", "stacked"];

export function readWebhook(payload: unknown): Webhook {
  if (validate(payload)) return payload;
  const [{ instancePath = "", message = "" } = {}] = validate.errors ?? [];
  throw new Failure("event", `the event's payload cannot be read: ${instancePath} ${message}`);
}

/** The jobs to run for an event. The App and the Action get the same payloads. */
export function jobsForEvent(name: string, event: Webhook): Job[] {
  return [...gateJobs(name, event), ...reviewBotJobs(name, event)];
}

function gateJobs(name: string, event: Webhook): Job[] {
  const { action = "", pull_request: pull, issue, check_run: check, workflow_run: run, merge_group: group } = event;
  switch (name) {
    case "pull_request":
    case "pull_request_target":
      return pull && PULL_ACTIONS.includes(action) ? [{ kind: "pull", number: pull.number, before: event.before }] : [];
    case "pull_request_review":
      return pull ? [{ kind: "pull", number: pull.number }] : [];
    case "pull_request_review_comment":
      // A new one comes with a review, which has its own event. But a reply or an edit can bring a command.
      return pull && action !== "deleted" && mayHoldCommand(event.comment?.body ?? "")
        ? [{ kind: "pull", number: pull.number }]
        : [];
    case "issue_comment": {
      if (!issue || action !== "created" || !mayHoldCommand(event.comment?.body ?? "")) return [];
      return [{ kind: issue.pull_request ? "pull" : "issue", number: issue.number }];
    }
    case "check_run":
      if (check && action === "rerequested") return [{ kind: "head", sha: check.head_sha, force: true }];
      return check && action === "completed" ? resultJobs(check.head_sha, check.name) : [];
    case "check_suite":
      return event.check_suite && action === "rerequested"
        ? [{ kind: "head", sha: event.check_suite.head_sha, force: true }]
        : [];
    case "workflow_run": {
      // The run's own name is its `run-name:`, where the workflow has one.
      const workflow = typeof event.workflow === "object" ? event.workflow?.name : undefined;
      return run && action === "completed" && run.head_branch !== LEDGER_BRANCH
        ? resultJobs(run.head_sha, workflow ?? "")
        : [];
    }
    case "status": {
      const branches = event.branches?.map((branch) => branch.name);
      return event.sha ? resultJobs(event.sha, event.context ?? "", branches) : [];
    }
    case "merge_group":
      return group && action === "checks_requested"
        ? [{ kind: "group", branch: branchOf(group.head_ref), sha: group.head_sha }]
        : [];
    case "push":
      return pushJobs(event);
    case "schedule":
    case "workflow_dispatch":
      return [{ kind: "resync" }];
    default:
      return [];
  }
}

/** Excludes our own replies, which quote commands in code blocks. */
export function mayHoldCommand(body: string): boolean {
  return /^[ \uFEFF]*\/teamgate/im.test(body) && !isTagged(body);
}

function resultJobs(sha: string, name: string, branches?: string[]): Job[] {
  return isGateName(name) || isAdmissionName(name) ? [] : [{ kind: "suites", sha, name, branches }];
}

function pushJobs(event: Webhook): Job[] {
  const { ref, before, after, deleted, forced, sender } = event;
  if (!ref?.startsWith("refs/heads/") || !before || !after || deleted) return [];
  const branch = branchOf(ref);
  if (branch === LEDGER_BRANCH || branch.startsWith(QUEUE_PREFIX)) return [];
  const push: Job = { kind: "push", branch, before, after };
  // Creating a branch bypasses no gate, so it needs no audit.
  if (/^0+$/.test(before)) return [push];
  const audit: Job = { kind: "audit", branch, before, after, pusher: sender?.login, at: pushTimeOf(event) };
  return forced ? [push, { kind: "base", branch }, audit] : [push, audit];
}

function branchOf(ref: string): string {
  return ref.replace(/^refs\/heads\//, "");
}

/** The job for an event that matters only to a repository with `reviewers`. */
function reviewBotJobs(name: string, { action, pull_request: pull, issue, check_run: check, sender }: Webhook): Job[] {
  const sentBy = KNOWN_BOTS.find(({ login }) => login === sender?.login?.toLowerCase());
  if (name === "pull_request_review_thread" && action === "resolved" && pull)
    return [{ kind: "review-bots", target: { number: pull.number } }];
  if (!sentBy) return [];
  // Several bots give their result by editing one comment.
  if (name === "issue_comment" && action !== "deleted" && issue?.pull_request)
    return [{ kind: "review-bots", target: { number: issue.number } }];
  if (name === "pull_request_review_comment" && action !== "deleted" && pull && formatOf(sentBy).closingMark)
    return [{ kind: "review-bots", target: { number: pull.number } }];
  if (name === "check_run" && action === "completed" && check && check.name === formatOf(sentBy).check?.name)
    return [{ kind: "review-bots", target: { sha: check.head_sha } }];
  return [];
}
