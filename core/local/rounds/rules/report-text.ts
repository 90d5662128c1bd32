import type { RoundReport } from "../../../../schema/generated/reports/round-report.js";
import { markdownOf } from "../../../base/markdown.js";
import { counted } from "../../../base/strings.js";
import { type Block, heading, joined, list, own, paragraph, type Text, t } from "../../../base/text.js";
import { describeDuration } from "./limits.js";

const lasting = (ms: number): Text => own(describeDuration(ms));
const timeOf = (at: string): Text => own(`${at.slice(0, 10)} ${at.slice(11, 19)}Z`);

export function reportMarkdown(report: RoundReport): string {
  const dated = <Row extends { at: string }>(rows: readonly Row[], says: (row: Row) => Text): Text[] =>
    rows.map((row) => t`${timeOf(row.at)}: ${says(row)}`);
  const sections: Record<string, Text[]> = {
    Shipped: report.shipped.flatMap(shippedTexts),
    Rounds: report.rounds.map(roundText),
    Batches: dated(report.batches, ({ ms, results }) => t`${joined(results.map(resultText), "; ")} (${lasting(ms)})`),
    "Missed acknowledgements": dated(report.missed, ({ item, seat }) => t`${seat} did not take item ${item} in time`),
    Liveness: dated(report.tellings, ({ to, message }) => t`the ${own(to)} was told: ${message}`),
    "Failed steps": dated(report.failed_steps, ({ step, reason }) => t`${own(step)}: ${reason}`),
    Rollbacks: dated(
      report.rollbacks,
      ({ from, to, reason, outcome }) => t`from ${from ?? "unknown"} to ${to}, ${own(outcome)}: ${reason}`,
    ),
    "Refused installs": dated(report.refused_installs, ({ why }) => t`${why}`),
    Timings: dated(report.timings, ({ name, subject, ms, budget_ms, over }) => {
      const against =
        budget_ms === null ? t`` : t`, ${own(over ? "**over**" : "within")} its budget of ${lasting(budget_ms)}`;
      return t`${name} ${subject} took ${lasting(ms)}${against}`;
    }),
    Checks: report.checks.map(
      ({ name, held_ms, refusals, findings }) =>
        t`${name} delayed work by ${lasting(held_ms)}: ${own(`${counted(refusals, "refusal")}, ${counted(findings, "finding")}`)}`,
    ),
  };
  const blocks = Object.entries(sections).flatMap(([title, items]): Block[] => [
    heading(own(title)),
    items.length > 0 ? list(items) : paragraph(t`None.`),
  ]);
  return `## Round report${report.day ? `, ${report.day}` : ""}\n\n${markdownOf(blocks, Number.POSITIVE_INFINITY)}`;
}

function shippedTexts({ round, pulls, items }: RoundReport["shipped"][number]): Text[] {
  return [
    joined([t`Round ${round}`, ...pulls.map((pull) => t`pull request ${pull}`)]),
    ...items.map(({ id, text, seat }) => t`Item ${id} by ${seat}${text === null ? t`` : t`: ${text}`}`),
  ];
}

function roundText(round: RoundReport["rounds"][number]): Text {
  const { branch, started_at, closed_at, abandoned, pulls, unfinished, idle_ms } = round;
  const closed = closed_at === null ? t`still open` : t`closed ${timeOf(closed_at)}`;
  const facts = [
    t`started ${timeOf(started_at)}`,
    abandoned === null ? closed : t`abandoned: ${abandoned}`,
    ...pulls.map((pull) => t`pull request ${pull}`),
    t`idle for ${lasting(idle_ms)}`,
    ...(unfinished.length > 0 ? [t`unfinished: ${joined(unfinished)}`] : []),
  ];
  return t`Round ${round.round} on ${branch}: ${joined(facts, "; ")}`;
}

function resultText({ seat, stopped_by }: RoundReport["batches"][number]["results"][number]): Text {
  return stopped_by ? t`${seat} stopped by ${own(stopped_by)}` : t`${seat} merged`;
}
