import type { SuiteFlaked, Suspect } from "../../../schema/generated/ledger-event.js";
import { markdownOf } from "../../base/markdown.js";
import { clipped, counted, minuteOf } from "../../base/strings.js";
import { type Block, code, joined, list, oneLine, own, paragraph, t } from "../../base/text.js";
import { failureFacts, runLink } from "../../gates/red-marker/report/tracking-issue.js";
import type { Evidence } from "../../gates/red-marker/rules/suite-evidence.js";
import type { Marker } from "../../ledger/events.js";
import type { Policy } from "../../policy/policy.js";
import type { Redact } from "../../policy/redact.js";
import { mentions } from "../../verdict/ways-out.js";

interface IssueText {
  title: string;
  body: string;
}

const titleOf = (text: string): string => clipped(oneLine(text), 200);

export function flakyJobIssue(
  job: string,
  flakes: readonly SuiteFlaked[],
  days: number,
  repository: string,
): IssueText {
  const often = own(`${counted(flakes.length, "time")} in ${days} days`);
  const blocks = [
    paragraph(
      t`${job} failed and then passed on the same commit ${often}. Each failure stops merges until it is re-run.`,
    ),
    paragraph(t`Fix the job, then close this issue. It is reopened if the job goes on flaking.`),
    list(
      flakes.toReversed().map(({ at, commit, url }) => {
        const run = runLink(url, repository);
        return t`${own(`${minuteOf(at)} at ${commit}`)}${run ? t`, ${run}` : t``}`;
      }),
    ),
  ];
  return { title: titleOf(`Flaky job: ${job}`), body: markdownOf(blocks) };
}

export function watchedSuiteIssue(
  result: Evidence & { branch: string; commit: string },
  policy: Policy,
  repository: string,
  redact: Redact,
): IssueText {
  const [suite, branch] = [redact(result.suite), redact(result.branch)];
  const url = result.url && redact(result.url) === result.url ? result.url : null;
  const blocks = result.passed
    ? [paragraph(t`${suite} failed on ${branch}, and passes again at ${own(result.commit)}.`)]
    : [
        paragraph(
          t`${mentions(policy)}${suite} failed on ${branch}. No merge is stopped. Its next pass closes this issue.`,
        ),
        list([t`Commit: ${own(result.commit)}`, ...failureFacts({ jobs: result.jobs.map(redact), url }, repository)]),
      ];
  return { title: titleOf(`${suite} fails on ${branch}`), body: markdownOf(blocks) };
}

export function soleSuspectNotice({ id, branch, reason, issue }: Marker, suspect: Suspect, policy: Policy): Block[] {
  const { base, commit, steps } = suspect;
  const admission =
    policy.settings.policies["red-admits"] === "reverts"
      ? `An exact revert passes ${id} by itself. Add nothing to it.`
      : `An owner or the lead then admits it with /teamgate fix ${id}.`;
  return [
    paragraph(
      t`${branch} is red: ${reason}${issue ? t` (#${issue})` : t``}. This is the only pull request merged since the last known pass.`,
    ),
    paragraph(t`To undo it, run this on a new branch from ${branch}, and open a pull request. ${own(admission)}`),
    // `-m 1` is needed for a merge commit, and does no harm for a squash.
    code("sh", [steps > 1 ? `git revert ${base}..${commit}` : `git revert -m 1 ${commit}`]),
  ];
}

export function reminderNotice({ id, branch, since }: Marker, policy: Policy): Block[] {
  return [
    paragraph(
      t`${mentions(policy)}${branch} has been red since ${own(minuteOf(since))}, and nobody has claimed the repair. To take it on, comment:`,
    ),
    code("text", [`/teamgate claim ${id}`]),
  ];
}

export function findingsNotice(how: "declined" | "stalled", ids: readonly string[], policy: Policy): Block[] {
  const what = own(how === "declined" ? "declined to fix" : "has not fixed");
  const findings = joined(ids.map(own));
  return [
    paragraph(
      t`${mentions(policy)}The author ${what} ${findings}, so a person has to decide. The check ${"teamgate/review"} gives the commands.`,
    ),
  ];
}

export function awaitedReviewNotice(policy: Policy): Block[] {
  return [
    paragraph(
      t`${mentions(policy)}This pull request has waited a day for a review. The check ${"teamgate/review"} says who can give it.`,
    ),
  ];
}
