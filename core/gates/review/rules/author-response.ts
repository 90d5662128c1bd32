import { blocks, type Finding } from "./findings.js";

/** How the author has responded to the blocking findings. */
export type Revision =
  | { kind: "awaited"; until: string | null }
  | { kind: "revised" }
  | { kind: "declined"; findings: string[] }
  | { kind: "stalled" }
  /** The author wrote something, but neither pushed nor declined. */
  | { kind: "unknown" };

export interface Timing {
  now: Date;
  /** Null if the author has no deadline. */
  stallAfterMs: number | null;
  /** When an author last commented. */
  authorCommentedAt: string | null;
}

export function revisionOf(
  findings: readonly Finding[],
  { now, stallAfterMs, authorCommentedAt }: Timing,
): Revision | null {
  const blocking = findings.filter(blocks);
  if (blocking.length === 0) return null;
  const declined = blocking.filter(({ decline }) => decline).map(({ id }) => id);
  if (declined.length > 0) return { kind: "declined", findings: declined };

  const asked = blocking.flatMap(({ askedAt }) => (askedAt ? [Date.parse(askedAt)] : []));
  if (asked.length === 0) return { kind: "revised" };
  if (stallAfterMs === null) return { kind: "awaited", until: null };
  const since = Math.max(...asked);
  if (now.getTime() < since + stallAfterMs)
    return { kind: "awaited", until: new Date(since + stallAfterMs).toISOString() };
  return { kind: authorCommentedAt && Date.parse(authorCommentedAt) > since ? "unknown" : "stalled" };
}

/** Whether the author has declined, or has let the deadline pass without a fix. */
export function waitsForPerson({ kind }: Revision): boolean {
  return kind !== "awaited" && kind !== "revised";
}

export const REVISION_LABELS = ["needs-work", "needs-human"] as const;

export function labelsFor(revision: Revision | null): string[] {
  if (!revision || revision.kind === "revised") return [];
  return waitsForPerson(revision) ? [...REVISION_LABELS] : ["needs-work"];
}
