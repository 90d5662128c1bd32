import { Failure } from "../../base/failure.js";
import { redactor } from "../../policy/redact.js";
import { lastRound, openRound, transact } from "./record.js";
import type { RoundHost } from "./round-host.js";
import type { Journal } from "./rules/journal.js";
import type { BatchResult } from "./rules/record.js";
import { type Item, itemsOf } from "./rules/round.js";

export interface NewItem {
  id: string;
  text?: string;
  role?: string;
}

export function addItem(host: RoundHost, { id, text, role }: NewItem): Promise<void> {
  return transact(host, (journal) => {
    const { start, items, seats, frozen } = openRound(journal);
    if (frozen)
      throw new Failure(
        "frozen",
        `round ${start.round} is being closed, so it takes no new items`,
        "run teamgate round reopen first",
      );
    if (items.has(id)) throw new Failure("item", `round ${start.round} already has item ${id}`, "give it another id");
    const mayJoin = host.settings.policies["borrow-seat"];
    const roles = new Set([...journal.roles].flatMap(([name, its]) => (mayJoin || seats.has(name) ? its : [])));
    const known = role === undefined ? null : [...roles].find((its) => its.toLowerCase() === role.toLowerCase());
    if (known === undefined) {
      const repair = `give --role one of: ${[...roles].join(", ")}`;
      throw new Failure("item", `no seat of round ${start.round} has the role "${role}"`, repair);
    }
    journal.add({ type: "item.added", id, text: text ? redactor(host.rules.patterns)(text) : null, role: known });
  });
}

/** Reassigns to a builder the items in its rejected commit. `tip` is the integration branch's head. */
export async function returnItems(
  host: RoundHost,
  journal: Journal,
  rejected: BatchResult,
  tip: string,
): Promise<void> {
  const { seat, commit, stopped_by, detail } = rejected;
  const isRejected = async ({ progress }: Item): Promise<boolean> => {
    if (!("commit" in progress) || progress.commit === null) return false;
    if (progress.commit === commit) return progress.state === "done";
    // The builder has committed again since, so the next batch decides on this item.
    if (await host.worktree.isAncestor(commit, progress.commit)) return false;
    return progress.state === "assigned" || !(await host.worktree.isAncestor(progress.commit, tip));
  };
  const round = lastRound(journal);
  for (const item of [...itemsOf(round, seat, "done"), ...itemsOf(round, seat, "assigned")]) {
    if (await isRejected(item))
      journal.add({ type: "item.returned", item: item.id, seat, commit, why: `${stopped_by}: ${detail}` });
  }
}

/** An item's optional report fields. */
export function detailsOf({ text, returned }: Item): { text?: string; returned?: string } {
  return { ...(text !== null && { text }), ...(returned && { returned: returned.why }) };
}
