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
