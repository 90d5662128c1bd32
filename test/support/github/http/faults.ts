import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Call, type Match, matches } from "./calls.js";

export type Fault = {
  status?: number;
  message?: string;
  headers?: Record<string, string>;
  /** Drop the connection instead of answering. */
  reset?: boolean;
  /** Let the call take effect first. */
  after?: boolean;
  /** For GraphQL: answer 200, with no data and an error of this type. */
  type?: string;
  /** Is given the call's effect, to carry out later. */
  postpone?(effect: () => void): void;
};
type Hold = { match: Match; after: boolean; arrive(call: Call): void; released: Promise<void>; release(): void };
type Chance = { rate: number; seed?: number; match?: Match };

/** Gives seeded random bytes for this share of the matching calls. */
function dice({ rate, seed = 1, match = "" }: Chance, salt = "") {
  let draws = 0;
  return (call: Call) => {
    if (!matches(match, call)) return undefined;
    const bytes = createHash("sha1").update(`${salt}${seed} ${draws++}`).digest();
    return bytes.readUInt32BE(0) / 2 ** 32 < rate ? bytes : undefined;
  };
}

export class Faults {
  #planned: { match: Match; left: number; fault: Fault }[] = [];
  #holds: Hold[] = [];
  #held = new Set<Hold>();
  #random?: (call: Call) => Fault | undefined;
  #stray?: (call: Call) => Fault | undefined;
  #delay?: { ms: number; match: Match };

  /** Fails the next matching calls, by default one, with a 500. */
  fail(match: Match, { times = 1, ...fault }: Fault & { times?: number } = {}) {
    this.#planned.push({ match, left: times, fault });
  }

  /** Fails this share of calls: 500, 502, 503 or a reset, half of them after the call took effect. */
  random(chance: Chance) {
    const roll = dice(chance);
    this.#random = (call) => {
      const bytes = roll(call);
      if (!bytes) return undefined;
      const status = [500, 502, 503][bytes.readUInt8(4) % 4];
      return { status, reset: !status, after: bytes.readUInt8(5) % 2 === 0 };
    };
  }

  /** Answers 404 to this share of the reads of a file's contents, whether or not the file exists. */
  stray404s(chance: Chance) {
    const roll = dice({ match: /^GET .*\/contents\//, ...chance }, "stray ");
    this.#stray = (call) => roll(call) && { status: 404 };
  }

  /** Refuses check runs that come with annotations. */
  refuseAnnotations(times = Number.POSITIVE_INFINITY) {
    const fault = { status: 422, message: "Validation Failed: annotations are invalid", times };
    this.fail((call) => call.body?.output?.annotations?.length > 0, fault);
  }

  /** Every matching call waits this long, in real time, before it is carried out. */
  delay(ms: number, match: Match = "") {
    this.#delay = { ms, match };
  }

  /** The next matching write is answered with a 504 at once, and takes effect only at `land`. */
  late(match: Match, fault: Fault = { status: 504 }) {
    let effect: (() => void) | undefined;
    const reached = new Promise<void>((resolve) => {
      const postpone = (given: () => void) => {
        effect = given;
        resolve();
      };
      this.fail(match, { ...fault, postpone });
    });
    const land = () => {
      if (!effect) throw new Error("No write is waiting to land");
      effect();
      effect = undefined;
    };
    return { reached, land };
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
    [this.#planned, this.#holds] = [[], []];
    [this.#random, this.#stray, this.#delay] = [undefined, undefined, undefined];
  }

  next(call: Call) {
    const plan = this.#planned.find(({ left, match }) => left > 0 && matches(match, call));
    if (plan) plan.left--;
    return plan?.fault ?? this.#random?.(call) ?? this.#stray?.(call);
  }

  async wait(call: Call, after: boolean) {
    if (!after && this.#delay?.ms && matches(this.#delay.match, call)) await sleep(this.#delay.ms);
    const hold = this.#holds.find((each) => each.after === after && matches(each.match, call));
    if (!hold) return;
    this.#holds = this.#holds.filter((each) => each !== hold);
    this.#held.add(hold);
    hold.arrive(call);
    await hold.released;
    this.#held.delete(hold);
  }
}
