import { createHash } from "node:crypto";
import { type Call, type Match, matches } from "./calls.js";

export type Fault = {
  status?: number;
  message?: string;
  headers?: Record<string, string>;
  /** Drop the connection instead of answering. */
  reset?: boolean;
  /** Let the call take effect first. */
  after?: boolean;
};
type Hold = { match: Match; after: boolean; arrive(call: Call): void; released: Promise<void>; release(): void };

export class Faults {
  #planned: { match: Match; left: number; fault: Fault }[] = [];
  #holds: Hold[] = [];
  #held = new Set<Hold>();
  #random?: (call: Call) => Fault | undefined;

  /** Fails the next matching calls, by default one, with a 500. */
  fail(match: Match, { times = 1, ...fault }: Fault & { times?: number } = {}) {
    this.#planned.push({ match, left: times, fault });
  }

  /** Fails this share of calls: 500, 502, 503 or a reset, half of them after the call took effect. */
  random({ rate, seed = 1, match = "" }: { rate: number; seed?: number; match?: Match }) {
    let draws = 0;
    this.#random = (call) => {
      if (!matches(match, call)) return undefined;
      const dice = createHash("sha1").update(`${seed} ${draws++}`).digest();
      if (dice.readUInt32BE(0) / 2 ** 32 >= rate) return undefined;
      const status = [500, 502, 503][dice.readUInt8(4) % 4];
      return { status, reset: !status, after: dice.readUInt8(5) % 2 === 0 };
    };
  }

  /** Keeps the next matching call waiting. With `after`, it is carried out and only its answer waits. */
  hold(match: Match, { after = false } = {}) {
    const hold: Hold = { match, after, arrive() {}, release() {}, released: Promise.resolve() };
    const reached = new Promise<Call>((resolve) => Object.assign(hold, { arrive: resolve }));
    hold.released = new Promise((resolve) => Object.assign(hold, { release: resolve }));
    this.#holds.push(hold);
    return { reached, release: hold.release };
  }

  clear() {
    for (const hold of this.#held) hold.release();
    [this.#planned, this.#holds, this.#random] = [[], [], undefined];
  }

  next(call: Call) {
    const plan = this.#planned.find(({ left, match }) => left > 0 && matches(match, call));
    if (plan) plan.left--;
    return plan?.fault ?? this.#random?.(call);
  }

  async wait(call: Call, after: boolean) {
    const hold = this.#holds.find((each) => each.after === after && matches(each.match, call));
    if (!hold) return;
    this.#holds = this.#holds.filter((each) => each !== hold);
    this.#held.add(hold);
    hold.arrive(call);
    await hold.released;
    this.#held.delete(hold);
  }
}
