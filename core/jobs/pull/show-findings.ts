import { attempt } from "../../base/failure.js";
import { deleteRepeats, ownComments } from "../../commands/answers.js";
import type { PullContext } from "../../context/pull-context.js";
import { findingsComment, isFindingsComment } from "../../gates/review/report/findings.js";
import { labelsFor, REVISION_LABELS } from "../../gates/review/rules/author-response.js";
import type { FindingsState } from "../../gates/review/rules/review-state.js";
import { isObserved } from "../../verdict/observed.js";
import type { Verdict } from "../../verdict/verdict.js";

/**
 * Updates the findings comment and two labels. They are only for display, and no gate reads them. An observed gate adds
 * neither, but updates those left from when it was enforced.
 */
export async function showFindings(pr: PullContext, review: FindingsState, verdicts: Verdict[] = []): Promise<void> {
  const { context, pull } = pr;
  const { threads } = context.repo;
  const postsStatuses = context.writes.results?.as === "statuses";
  // A marker changes without this job running, and its status links to its issue.
  const unpassed = verdicts.filter(({ gate, state }) => postsStatuses && gate !== "red-marker" && state !== "passed");
  const isRefused = unpassed.some(({ state }) => state === "refused");
  const body = (): string => findingsComment(review, context.policy, unpassed);
  if (review.findings.length === 0) {
    // A workflow that checks only signatures may have no right to comment. Its log has the repair.
    if (postsStatuses) await attempt(() => keepComment(pr, body(), isRefused));
    return;
  }

  const observed = isObserved(context.policy, "review");
  await keepComment(pr, body(), isRefused || !observed);
  if (review.authors.labs.size === 0) return;
  const wanted = labelsFor(observed ? null : review.revision);
  const present = pull.labels.map((label) => label.toLowerCase());
  const missing = wanted.filter((label) => !present.includes(label));
  if (missing.length > 0) await threads.addLabels(pull.number, missing);
  for (const label of REVISION_LABELS)
    if (present.includes(label) && !wanted.includes(label)) await threads.removeLabel(pull.number, label);
}

async function keepComment(pr: PullContext, body: string, mayCreate: boolean): Promise<void> {
  const { context, pull } = pr;
  const copies = (await pr.comments()).filter((comment) => isFindingsComment(comment.body));
  const [shown] = await ownComments(context, copies);
  if (!shown && mayCreate) await context.repo.threads.comment(pull.number, body);
  if (shown && shown.body !== body) await context.repo.threads.editComment(shown.id, body);
  await deleteRepeats(context, copies);
}
