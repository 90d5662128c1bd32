import { type NewEvent, type RoundEvent, type Told, withHeader } from "./record.js";
import { applyEvent, type Round } from "./round.js";

export type Notice = Pick<Told, "key" | "kind" | "to" | "seat" | "message">;

/** The round's record, plus the events that this command adds. `round` reflects each addition at once. */
export class Journal {
  round: Round | null = null;
  readonly added: RoundEvent[] = [];
  /** Notices not yet passed to the `gates.notify` command. */
  readonly unsent = new Map<string, Told>();
  private readonly noticeKeys = new Set<string>();

  constructor(
    events: readonly RoundEvent[],
    readonly now: number,
    private readonly notifies: boolean,
    /** Each seat's role, from the team file. */
    readonly roles: ReadonlyMap<string, string> = new Map(),
  ) {
    for (const event of events) this.apply(event);
  }

  add(...facts: readonly NewEvent[]): void {
    for (const fact of facts) {
      const event = withHeader(fact, this.now);
      this.added.push(event);
      this.apply(event);
    }
  }

  hasNotice(key: string): boolean {
    return this.noticeKeys.has(key);
  }

  /** Adds a notice, unless one with the same key exists. */
  tell(notice: Notice): void {
    if (!this.hasNotice(notice.key)) this.add({ type: "told", ...notice, notify: this.notifies });
  }

  private apply(event: RoundEvent): void {
    this.round = applyEvent(this.round, event);
    if (event.type === "notified") this.unsent.delete(event.key);
    if (event.type !== "told") return;
    this.noticeKeys.add(event.key);
    if (event.notify) this.unsent.set(event.key, event);
  }
}

export function noticeText({ to, seat, message }: Pick<Told, "to" | "seat" | "message">): string {
  return `to ${to === "seat" ? seat : `the ${to}${seat ? ` (${seat})` : ""}`}: ${message}`;
}
