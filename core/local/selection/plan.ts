import type { ImportGraph } from "./import-graph.js";
import type { RunnerFiles } from "./runner-files.js";

export interface Change {
  /** Deleted files too. */
  changed: readonly string[];
  /** Every test file that exists. */
  tests: ReadonlySet<string>;
  graph: ImportGraph;
  runnerFiles: RunnerFiles;
  /** The exit ids that the change touches. */
  exitIds: readonly string[] | "all";
}

export interface Choice {
  file: string;
  reason: string;
}

/** Files with the first reason given for each. */
export class Reasons extends Map<string, string> {
  add(files: readonly string[], reason: string): void {
    for (const file of files) if (!this.has(file)) this.set(file, reason);
  }

  without(...others: Reasons[]): Choice[] {
    return [...this].flatMap(([file, reason]) => (others.some((other) => other.has(file)) ? [] : [{ file, reason }]));
  }
}

/** A selection while the rules are adding to it. */
export interface Plan {
  selected: Reasons;
  deferred: Reasons;
  hourly: Reasons;
  hubs: { module: string; importers: number }[];
}
