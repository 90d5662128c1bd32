import { oneLine } from "../../core/base/text.js";
import { tick } from "../../core/local/rounds/record.js";
import { dayReport } from "../../core/local/rounds/reports.js";
import type { RoundHost } from "../../core/local/rounds/round-host.js";
import { reportMarkdown } from "../../core/local/rounds/rules/report-text.js";
import { dayOf } from "../../core/local/rounds/rules/spans.js";
import { addItem, type StartOptions, startRound } from "../../core/local/rounds/start.js";
import { roundStatus } from "../../core/local/rounds/status.js";
import type { RoundStatus } from "../../schema/generated/reports/round.js";
import type { Outcome } from "../cli/command.js";
import { withRound } from "../round.js";

export const runStart = (options: StartOptions): Promise<Outcome> => statusAfter((host) => startRound(host, options));
export const runAdd = (id: string, details: { text?: string; role?: string }): Promise<Outcome> =>
  statusAfter((host) => addItem(host, id, details));

/** Does the work, if there is any, and then shows the round. */
export async function statusAfter(work?: (host: RoundHost) => Promise<void>): Promise<Outcome> {
  const json = await withRound(async (host) => {
    await work?.(host);
    return roundStatus(host);
  });
  return { exit: "ok", text: describeStatus(json), json };
}

export async function runReport({ day }: { day?: string }): Promise<Outcome> {
  const json = await withRound(async (host) => {
    const { now } = await tick(host);
    return dayReport(host, day?.trim() ?? dayOf(now));
  });
  return { exit: "ok", text: reportMarkdown(json), json };
}

function describeStatus(status: RoundStatus): string {
  const part = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`${title}:`, ...lines.map((line) => `  ${oneLine(line)}`)] : [];
  const seats = status.seats.flatMap(({ name, state, worktree, stopped }) => [
    `${name}: ${state}${worktree ? `, in ${worktree}` : ""}`,
    ...(stopped ? [`  not merged, ${stopped}`] : []),
  ]);
  return [
    `round ${status.round} on ${status.branch} is ${status.state} (${status.mode}, integrator ${status.integrator}, since ${status.started_at})`,
    ...part("seats", seats),
    ...part(
      "items",
      status.items.map(({ id, state, seat, role, text, returned }) =>
        [`${id}: ${state}${seat ? ` (${seat})` : ""}`, returned && "sent back", role && `role ${role}`, text]
          .filter(Boolean)
          .join("; "),
      ),
    ),
    ...part("red markers", status.markers),
    ...part(
      "findings",
      status.findings.map(({ id, severity, state, title }) => `${id} (${severity}, ${state}): ${title}`),
    ),
    ...part(
      "close",
      status.steps.map(({ step, ok, detail }) => `${step}${ok ? "" : " FAILED"}: ${detail}`),
    ),
  ].join("\n");
}
