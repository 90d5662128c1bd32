// Times are ISO 8601 strings. GitHub's have no milliseconds and Teamgate's do, so they cannot be compared as text.

/** For sorting, oldest first. */
export function compareTimes(a: string, b: string): number {
  return Date.parse(a) - Date.parse(b);
}

export function isAfter(time: string, other: string): boolean {
  return compareTimes(time, other) > 0;
}

/** Null if there is none. */
export function latestOf(times: readonly string[]): string | null {
  return times.toSorted(compareTimes).at(-1) ?? null;
}
