import { Failure } from "../../core/base/failure.js";
import { counted, shortSha } from "../../core/base/strings.js";
import { isAuthor } from "../../core/context/rules/authors.js";
import type { ReviewCommand } from "../../core/gates/review/rules/command-events.js";
import { blocks } from "../../core/gates/review/rules/findings.js";
import { roundIfOpen } from "../../core/local/rounds/record.js";
import { type RoundReviewCommand, recordReview, reviewedCommit } from "../../core/local/rounds/review.js";
import { localActor } from "../../core/local/rounds/rules/review-rules.js";
import { reviewStop } from "../../core/local/rounds/rules/review-stop.js";
import { redactor } from "../../core/policy/redact.js";
import type { RoundFinding } from "../../schema/generated/reports/round-finding.js";
import type { Outcome } from "../cli/command.js";
import { type FindingsSource, findingsIn, reviewReport } from "../findings-file.js";
import { withRound } from "../round.js";

export function reviewRound(flags: { as: string; findings?: FindingsSource; commit?: string }): Promise<Outcome> {
  return withRound(async (host) => {
    const round = await roundIfOpen(host);
    if (!round) throw new Failure("no-round", "no round is open, and no pull request was named", "pass --pr <number>");
    const actor = localActor(flags.as, host.rules);
    const sha = await reviewedCommit(host, round, flags.commit);
    const { inputs, problems } = await findingsIn(flags.findings, host.rules.patterns);
    const isRead = problems.length === 0;
    const command: RoundReviewCommand = isRead
      ? { name: "review", sha, inputs }
      : { name: "unreadable", sha, why: problems.join("\n") };
    const review = await recordReview(host, actor, command);

    const uncounted: string[] = [];
    if (!review.isCurrent(review.named, "reviewed"))
      uncounted.push(`${round.start.branch} has changed since that commit; review ${review.change.head} instead`);
    if (isAuthor(actor, review.authors)) uncounted.push(`${flags.as} wrote some of this work`);
    const json = reviewReport({ pull: null, commit: sha, seat: flags.as, url: null }, { inputs, problems }, uncounted);
    const which = `review of ${shortSha(sha)} in round ${round.start.round}`;
    const stop = reviewStop(review, host.rules);
    const lines = isRead
      ? [
          `Recorded a ${which}, with ${counted(inputs.length, "finding")}, ${json.blocking} blocking.`,
          ...uncounted.map((why) => `It does not count as a review: ${why}.`),
        ]
      : [`The findings for the ${which} cannot be read. Correct them, and run this command again:`, ...problems];
    if (stop) lines.push(`The round cannot close yet: ${stop.message}`);
    return { exit: json.outcome, text: lines.join("\n"), json };
  });
}

export function runFinding(
  action: RoundFinding["action"],
  typed: readonly string[],
  flags: { as: string; reason: string },
): Promise<Outcome> {
  const ids = [...new Set(typed.flatMap((word) => word.toUpperCase().split(",")).filter(Boolean))];
  return withRound(async (host) => {
    const reason = redactor(host.rules.patterns)(flags.reason);
    const command: ReviewCommand =
      action === "close"
        ? { name: action, findings: ids.join() === "ALL" ? "all" : ids, sha: null, reason }
        : { name: action, findings: ids, reason };
    const review = await recordReview(host, localActor(flags.as, host.rules), command);
    const last = review.acted.at(-1);
    const findings = last && "findings" in last ? last.findings : [];
    const blocking = review.findings.filter(blocks).map(({ id }) => id);
    const json: RoundFinding = { schema: { name: "teamgate.round-finding", version: 1 }, action, findings, blocking };
    const left = blocking.length > 0 ? `still blocking: ${blocking.join(" ")}` : "no blocking finding is left";
    return { exit: "ok", text: `recorded: ${action} ${findings.join(" ")}; ${left}`, json };
  });
}
