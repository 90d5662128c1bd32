import type { Webhook } from "../../schema/generated/webhook.js";
import type { Job } from "../context/job.js";
import type { RepoContext } from "../context/repo-context.js";
import { formatOf } from "../gates/review/rules/bots/index.js";
import { KNOWN_BOTS } from "../policy/review-bots.js";

type ReviewBotJob = Extract<Job, { kind: "review-bots" }>;

/** The job for an event that matters only to a repository with `reviewers`. */
export function reviewBotJobs(
  name: string,
  { action, pull_request: pull, issue, check_run: check, sender }: Webhook,
): Job[] {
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

export async function enqueueIfReviewBots(context: RepoContext, { target }: ReviewBotJob): Promise<void> {
  if (context.policy.settings.reviewers.length === 0 && !context.policyError) return;
  context.enqueue("sha" in target ? { kind: "head", ...target } : { kind: "pull", ...target });
}
