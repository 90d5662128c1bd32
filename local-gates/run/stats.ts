import { minuteOf } from "../../core/base/strings.js";
import { oneLine } from "../../core/base/text.js";
import { statsLimits, statsTables, type Table } from "../../core/queries/stats/tables.js";
import { statsReport } from "../../core/queries/stats.js";
import type { Outcome } from "../cli/command.js";
import { connect } from "../github.js";
import { hostedContext } from "../hosted-context.js";

export async function stats(flags: { days: number; repo?: string }): Promise<Outcome> {
  const json = await statsReport(await hostedContext(await connect(flags.repo)), flags.days);
  const heading = `${json.repository} since ${minuteOf(json.from)}`;
  const parts = [heading, ...statsTables(json, json.observed).map(tableText), ...statsLimits(json)];
  return { exit: "counted", text: parts.join("\n\n"), json };
}

function tableText({ columns, rows }: Table): string {
  const lines = [columns, ...rows].map((cells) => cells.map(oneLine));
  const widths = columns.map((_, index) => Math.max(...lines.map((cells) => cells[index]?.length ?? 0)));
  const padded = (cell: string, index: number): string => cell[index > 0 ? "padStart" : "padEnd"](widths[index] ?? 0);
  return lines.map((cells) => cells.map(padded).join("  ")).join("\n");
}
