import type { RoundReport } from "../../../schema/generated/reports/round-report.js";
import { Failure } from "../../base/failure.js";
import { readRecordFile, recordNumbers, transact } from "./record.js";
import type { RoundHost } from "./round-host.js";
import { type RoundEvent, withHeader } from "./rules/record.js";
import { reportOf } from "./rules/report.js";
import { reportMarkdown } from "./rules/report-text.js";
import { spanOfDay } from "./rules/spans.js";

export async function dayReport(host: RoundHost, day: string): Promise<RoundReport> {
  const span = spanOfDay(day);
  if (!span) throw new Failure("invocation", `"${day}" is not a valid date`, "give --day a date such as 2026-03-31");
  const records: RoundEvent[][] = [];
  for (const number of await recordNumbers(host)) {
    const { events } = await readRecordFile(host, number);
    records.unshift(events);
    if (Date.parse(events[0]?.at ?? "") < span.from) break;
  }
  return reportOf(records, { day, from: span.from, to: Math.min(span.to, Date.now() + 1) }, host.limits);
}

/** The last step of the close, so it describes the round as closed before the record does. */
export async function publishRoundReport(host: RoundHost, number: number, unfinished: string[]): Promise<string> {
  const [{ events }, now] = [await readRecordFile(host, number), Date.now()];
  events.push(withHeader({ type: "round.closed", unfinished, abandoned: null }, now));
  return publishReport(host, `round-${number}`, reportOf([events], { day: null, from: 0, to: now + 1 }, host.limits));
}

/** Saves a report in the notes folder, and notifies the owner once. */
export async function publishReport(host: RoundHost, name: string, report: RoundReport): Promise<string> {
  const path = `rounds/reports/${name}.md`;
  await host.notes.write(path, `${reportMarkdown(report)}\n`);
  const message = `the report of ${name} is at ${host.notes.dir}/${path}`;
  await transact(host, (journal) => journal.tell("owner", "report", `report ${name}`, message));
  return message;
}
