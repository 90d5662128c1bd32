import { deleteRepeats, ownComments } from "../../commands/answers.js";
import type { PullContext } from "../../context/pull-context.js";
import { findingsComment, isFindingsComment } from "../../gates/review/report/findings.js";
import { labelsFor, REVISION_LABELS } from "../../gates/review/rules/author-response.js";
import type { FindingsState } from "../../gates/review/rules/review-state.js";
import { isObserved } from "../../verdict/observed.js";

/**
 * Updates the findings comment and two labels. They are only for display, and no gate reads them. An observed gate adds
 * neither, but updates those left from when it was enforced.
 */
export async function showFindings(pr: PullContext, review: FindingsState): Promise<void> {
  const { context, pull } = pr;
  const { threads } = context.repo;
  if (review.findings.length === 0) return;

  const observed = isObserved(context.policy, "review");
  const body = findingsComment(review, context.policy);
  const shown = (await ownComments(context, await pr.comments())).find((comment) => isFindingsComment(comment.body));
  if (!shown && !observed) await threads.comment(pull.number, body);
  if (shown && shown.body !== body) await threads.editComment(shown.id, body);
  await deleteRepeats(
    context,
    (await pr.comments()).filter((comment) => isFindingsComment(comment.body)),
  );

  if (review.authors.labs.size === 0) return;
  const wanted = labelsFor(observed ? null : review.revision);
  const present = pull.labels.map((label) => label.toLowerCase());
  const missing = wanted.filter((label) => !present.includes(label));
  if (missing.length > 0) await threads.addLabels(pull.number, missing);
  for (const label of REVISION_LABELS)
    if (present.includes(label) && !wanted.includes(label)) await threads.removeLabel(pull.number, label);
}
