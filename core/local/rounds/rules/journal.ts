import { applyEvent } from "./fold.js";
import type { Limits } from "./limits.js";
import { type NewEvent, type RoundEvent, type Told, withHeader } from "./record.js";
import { type Round, requireRound } from "./round.js";

/** What the settings and the team file say about a round. */
export interface JournalSettings {
  limits: Limits;
  /** Whether `gates.notify` is set. */
  notifies: boolean;
  /** Each seat's role. */
  roles: ReadonlyMap<string, string>;
}

/** The round's record, plus the events that this command adds. The round reflects each addition at once. */
export class Journal {
  /** Null before the first round. */
  latest: Round | null = null;
  readonly added: RoundEvent[] = [];
  /** Notices not yet passed to the `gates.notify` command. */
  readonly unsent = new Map<string, Told>();
  readonly noticeKeys = new Set<string>();

  constructor(
    events: readonly RoundEvent[],
    readonly now: number,
    readonly settings: JournalSettings,
  ) {
    for (const event of events) this.apply(event);
  }

  /** The latest round. Throws a `Failure` if there is none. */
  get round(): Round {
    return requireRound(this.latest);
  }

  add(...facts: readonly NewEvent[]): void {
    for (const fact of facts) {
      const event = withHeader(fact, this.now);
      this.added.push(event);
      this.apply(event);
    }
  }

  /** Adds a notice, unless one with the same key exists. */
  tell(recipient: "lead" | "owner" | { seat: string }, kind: Told["kind"], key: string, message: string): void {
    if (this.noticeKeys.has(key)) return;
    const notice = { type: "told", key, kind, message, notify: this.settings.notifies } as const;
    if (recipient === "owner") this.add({ ...notice, to: "owner", seat: null });
    else if (recipient === "lead") this.add({ ...notice, to: "lead", seat: this.round.start.lead });
    else this.add({ ...notice, to: "seat", seat: recipient.seat });
  }

  private apply(event: RoundEvent): void {
    this.latest = applyEvent(this.latest, event);
    if (event.type === "notified") this.unsent.delete(event.key);
    if (event.type !== "told") return;
    this.noticeKeys.add(event.key);
    if (event.notify) this.unsent.set(event.key, event);
  }
}

export function noticeText({ to, seat, message }: Told): string {
  if (to === "seat") return `to ${seat}: ${message}`;
  return `to the ${to}${seat ? ` (${seat})` : ""}: ${message}`;
}
