import type { RoundReport } from "../../../schema/generated/reports/round-report.js";
import { Failure } from "../../base/failure.js";
import { readNumbered, recordNumbers, transact } from "./record.js";
import type { RoundHost } from "./round-host.js";
import type { RoundEvent } from "./rules/record.js";
import { reportOf } from "./rules/report.js";
import { reportMarkdown } from "./rules/report-text.js";
import { spanOfDay } from "./rules/spans.js";

export async function dayReport(host: RoundHost, day: string): Promise<RoundReport> {
  const span = spanOfDay(day);
  if (!span)
    throw new Failure("invocation", `"${day}" is not a valid date`, "give --day as year-month-day, such as 2026-03-31");
  const records: RoundEvent[][] = [];
  for (const number of await recordNumbers(host)) {
    const { events } = await readNumbered(host, number);
    records.unshift(events);
    if (Date.parse(events[0]?.at ?? "") < span.from) break;
  }
  return reportOf(records, { day, from: span.from, to: Math.min(span.to, Date.now() + 1) }, host.limits);
}

/** Saves a report in the notes folder, and notifies the owner once. */
export async function publishReport(host: RoundHost, name: string, report: RoundReport): Promise<string> {
  const path = `rounds/reports/${name}.md`;
  await host.notes.write(path, `${reportMarkdown(report)}\n`);
  const message = `the report of ${name} is at ${host.notes.dir}/${path}`;
  await transact(host, (journal) =>
    journal.tell({ key: `report ${name}`, kind: "report", to: "owner", seat: null, message }),
  );
  return message;
}
