/** In epoch milliseconds. Includes `from` and excludes `to`. */
export interface Span {
  from: number;
  to: number;
}

/** How many milliseconds of the window the spans cover. Overlaps count once. */
export function covered(spans: readonly Span[], window: Span): number {
  let [total, reached] = [0, window.from];
  for (const { from, to } of spans.toSorted((a, b) => a.from - b.from)) {
    const end = Math.min(to, window.to);
    total += Math.max(0, end - Math.max(from, reached));
    reached = Math.max(reached, end);
  }
  return total;
}

/** A timestamp's date in the local time zone. */
export function dayOf(moment: number): string {
  const date = new Date(moment);
  return new Date(moment - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** Null unless it is a real day, written as 2026-03-31. */
export function spanOfDay(day: string): Span | null {
  const start = new Date(`${day}T00:00`);
  if (Number.isNaN(start.getTime()) || dayOf(start.getTime()) !== day) return null;
  return { from: start.getTime(), to: new Date(start.getFullYear(), start.getMonth(), start.getDate() + 1).getTime() };
}
