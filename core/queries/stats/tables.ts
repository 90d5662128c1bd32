import type { ObservedStats } from "../../../schema/generated/reports/stats.js";
import { counted } from "../../base/strings.js";
import type { Stats } from "../stats.js";

/** The first column names the rows, and holds users' text. */
export interface Table {
  columns: string[];
  rows: string[][];
}

const UNKNOWN = "-";

function timeText(seconds: number | null): string {
  if (seconds === null) return UNKNOWN;
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${seconds}s`;
  return minutes < 60 ? `${minutes}m` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

function tableOf<Row>(rows: readonly Row[], columns: Record<string, (row: Row) => string | number>): Table {
  return {
    columns: Object.keys(columns),
    rows: rows.map((row) => Object.values(columns).map((cell) => String(cell(row)))),
  };
}

/** The tables that have rows, for the terminal and the status page. */
export function statsTables({ reviewers, authors, branches }: Stats, observed: readonly ObservedStats[]): Table[] {
  return [
    tableOf(reviewers, {
      Reviewer: ({ name, kind }) => `${name} (${kind})`,
      Reviews: (row) => row.reviews,
      Blocking: (row) => row.blocking,
      Advisory: (row) => row.advisory,
      "Closed after a change": (row) => row.closed_after_change,
      Declined: (row) => row.declined,
      "Accepted while open": (row) => row.accepted,
      Deferred: (row) => row.deferred,
    }),
    tableOf(authors, {
      Author: ({ name, kind }) => (kind === "other" ? name : `${name} (${kind})`),
      "Pull requests": (row) => row.pulls,
      "Review rounds": (row) => row.rounds,
      Stalls: (row) => row.stalls ?? UNKNOWN,
      "Reverts admitted": (row) => row.reverts,
      Reverted: (row) => row.reverted,
    }),
    tableOf(branches, {
      Branch: (row) => row.name,
      "Time red": (row) => timeText(row.red_seconds),
      Recoveries: (row) => row.recoveries,
      "Median time to recover": (row) => timeText(row.median_recovery_seconds),
      Longest: (row) => timeText(row.longest_recovery_seconds),
      Flakes: (row) => row.flakes,
    }),
    tableOf(observed, {
      "Observed gate": (row) => row.gate,
      "Open pull requests": (row) => row.open,
      "Would stop": (row) => row.would_stop,
    }),
  ].filter(({ rows }) => rows.length > 0);
}

/** What the tables leave out, as sentences. */
export function statsLimits({ pulls: { read, more, unreadable }, authors }: Stats): string[] {
  const numbers = unreadable.map((number) => `#${number}`).join(", ");
  return [
    ...(more ? [`Reviewers and authors are counted on only the ${counted(read, "pull request")} updated last.`] : []),
    ...(numbers ? [`Not counted, because the ledger file or the commits cannot be read: ${numbers}.`] : []),
    ...(authors.some(({ stalls }) => stalls === null)
      ? ["Stalls are recorded only while the setting notify names someone."]
      : []),
  ];
}
