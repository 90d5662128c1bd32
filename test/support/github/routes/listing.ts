import type { Issue, Json, Stamped } from "../model/state.js";

/** Applies `since`, `sort` and `direction`. */
export function sorted<T extends Stamped & { id: number }>(
  items: T[],
  { since, sort, direction }: Json,
  usual: "asc" | "desc",
) {
  const key = sort === "updated" ? "order" : "id";
  const sign = (direction ?? usual) === "asc" ? 1 : -1;
  return items
    .filter((item) => !since || Date.parse(item.updated) >= Date.parse(since))
    .sort((a, b) => sign * (a[key] - b[key]));
}

export const inState = (issue: Issue, { state = "open" }: Json) => state === "all" || issue.state === state;
