import { findingsComment, isFindingsComment } from "../../report/findings-display.js";
import type { FindingsState } from "../../review/review-state.js";
import { labelsFor, REVISION_LABELS } from "../../review/revision.js";
import { ownComments } from "../commands/answers.js";
import type { PullCase } from "./pull-case.js";

/** Keeps one comment and two labels true. They are only a display: nothing is ever read back from them. */
export async function showFindings(subject: PullCase, review: FindingsState): Promise<void> {
  const { site, pull } = subject;
  const { threads } = site.repo;
  if (review.findings.length === 0) return;

  const body = findingsComment(review, site.policy);
  const shown = (await ownComments(site, await subject.comments())).find((comment) => isFindingsComment(comment.body));
  if (!shown) await threads.comment(pull.number, body);
  else if (shown.body !== body) await threads.editComment(shown.id, body);

  if (review.authors.labs.size === 0) return;
  const wanted = labelsFor(review.revision);
  const present = pull.labels.map((label) => label.toLowerCase());
  const missing = wanted.filter((label) => !present.includes(label));
  if (missing.length > 0) await threads.addLabels(pull.number, missing);
  for (const label of REVISION_LABELS)
    if (present.includes(label) && !wanted.includes(label)) await threads.removeLabel(pull.number, label);
}
