import type { SuiteFlaked, Suspect } from "../../../schema/generated/ledger-event.js";
import { markdownOf } from "../../base/markdown.js";
import { counted, minuteOf } from "../../base/strings.js";
import { type Block, code, joined, list, own, paragraph, t } from "../../base/text.js";
import type { RepoContext } from "../../context/repo-context.js";
import type { CommitEvidence } from "../../gates/red-marker/read-evidence.js";
import { allowedLink } from "../../gates/red-marker/report.js";
import { failureFacts, type IssueText, issueTitle, runLink } from "../../gates/red-marker/tracking-issue.js";
import type { Marker } from "../../ledger/events.js";
import type { Policy } from "../../policy/policy.js";
import { anOwner, mentions } from "../../verdict/ways-out.js";

export function flakyJobIssue(
  job: string,
  flakes: readonly SuiteFlaked[],
  days: number,
  repository: string,
): IssueText {
  const often = own(`${counted(flakes.length, "time")} in ${days} days`);
  const blocks = [
    paragraph(
      t`${job} is flaky: ${often}, it failed and then passed on the same commit. Each failure stops merges until a re-run passes.`,
    ),
    paragraph(t`Fix the job, then close this issue. Teamgate reopens it if this keeps happening. These runs failed:`),
    list(
      flakes.toReversed().map(({ at, commit, url }) => {
        const run = runLink(url, repository);
        return t`${own(`${minuteOf(at)}, commit ${commit}`)}${run ? t`, ${run}` : t``}`;
      }),
    ),
  ];
  return { title: issueTitle(`Flaky job: ${job}`), body: markdownOf(blocks) };
}

export function watchedSuiteIssue(result: CommitEvidence, { policy, about, redact }: RepoContext): IssueText {
  const [suite, branch, commit] = [redact(result.suite), redact(result.branch), own(result.sha)];
  const title = issueTitle(`${suite} fails on ${branch}`);
  if (result.passed) {
    const mended = t`${suite} failed on ${branch}, and has since passed on commit ${commit}. Nothing is left to do.`;
    return { title, body: markdownOf([paragraph(mended)]) };
  }
  const advice = t`Fix the cause, and Teamgate closes this issue when it next passes. No merge is stopped.`;
  const facts = failureFacts({ jobs: result.jobs.map(redact), url: allowedLink(result.url, redact) }, about.url);
  const blocks = [
    paragraph(t`${mentions(policy)}${suite} failed on ${branch}. ${advice}`),
    list([t`Commit: ${commit}`, ...facts]),
  ];
  return { title, body: markdownOf(blocks) };
}

export function soleSuspectNotice({ id, branch, reason, issue }: Marker, suspect: Suspect, policy: Policy): Block[] {
  const { base, commit, steps } = suspect;
  const admission =
    policy.settings.policies["red-admits"] === "reverts"
      ? t`Change nothing else in it: an exact revert can merge while ${branch} is red.`
      : t`Then ask an owner or the lead to comment ${`/teamgate fix ${id}`} on it, so that it can merge.`;
  return [
    paragraph(
      t`This pull request may have broken ${branch}: ${reason}${issue ? t` (#${issue})` : t``}, and no other was merged since the last known pass.`,
    ),
    paragraph(t`To undo it, run this on a new branch from ${branch}, and open a pull request. ${admission}`),
    // `-m 1` is needed for a merge commit, and does no harm for a squash.
    code("sh", [steps > 1 ? `git revert ${base}..${commit}` : `git revert -m 1 ${commit}`]),
  ];
}

export function reminderNotice({ id, branch, since }: Marker, policy: Policy): Block[] {
  return [
    paragraph(
      t`${mentions(policy)}${branch} has been red since ${own(minuteOf(since))}, and nobody has claimed the repair. If you will repair it, comment:`,
    ),
    code("text", [`/teamgate claim ${id}`]),
  ];
}

export function findingsNotice(how: "declined" | "stalled", ids: readonly string[], policy: Policy): Block[] {
  const findings = joined(ids.map(own));
  const problem = how === "declined" ? t`declined to fix ${findings}` : t`has not fixed ${findings} in time`;
  return [
    paragraph(
      t`${mentions(policy)}The author ${problem}, so a person has to decide whether this can merge. The check ${"teamgate/review"} shows what was found.`,
    ),
    paragraph(
      t`If it cannot, ask the author for the fix or close the pull request. If it can, ${anOwner(policy)} comments:`,
    ),
    code("text", [`/teamgate accept ${ids.join(" ")} <reason>`]),
    paragraph(t`If a finding was a mistake, its finder or an owner uses ${"/teamgate close"} in the same way instead.`),
  ];
}

export function awaitedReviewNotice(policy: Policy): Block[] {
  return [
    paragraph(
      t`${mentions(policy)}This pull request has waited a day for a review. Review it, or ask one of the reviewers that the check ${"teamgate/review"} names.`,
    ),
  ];
}
