import { createHash } from "node:crypto";
import type { Clock } from "./clock.js";
import type { Json } from "./state.js";

export const LAG_KINDS = [
  "ref",
  "comments",
  "reviews",
  "body",
  "head",
  "new-pull",
  "open-list",
  "commit-pulls",
] as const;
export type LagKind = (typeof LAG_KINDS)[number];

/** Puts an earlier state in place, and gives the function that brings back the true one. */
type Rewind = () => () => void;
type Rule = { kind: LagKind; only?: string | number; ms: number; until?: number };

/** A list of pull requests is read from elsewhere than one pull request, so the two can disagree. */
const ONE_PULL: LagKind[] = ["body", "head", "new-pull"];

/** Sets fields, and gives the function that sets them back. */
export function replace(item: Json, values: Json) {
  const truth = Object.fromEntries(Object.keys(values).map((field) => [field, item[field]]));
  Object.assign(item, values);
  return () => void Object.assign(item, truth);
}

/** Remembers these fields as they are now. */
export function was(item: Json, ...fields: string[]): Rewind {
  const values = Object.fromEntries(fields.map((field) => [field, item[field]]));
  return () => replace(item, values);
}

/** Remembers one entry of the map in this field, or that it has none. */
export function wasIn(item: Json, field: string, key: unknown): Rewind {
  const value = item[field].get(key);
  return () => {
    const shown = new Map(item[field]);
    if (value === undefined) shown.delete(key);
    else shown.set(key, value);
    return replace(item, { [field]: shown });
  };
}

export const both =
  (first: Rewind, second: Rewind): Rewind =>
  () => {
    const restores = [first(), second()];
    return () => {
      for (const restore of restores) restore();
    };
  };

/** Hides changes from reads through the API for a while. Writes, events and the test itself see the truth. */
export class Lags {
  #clock: Clock;
  #rules: Rule[] = [];
  #hidden: { rule: Rule; rewind: Rewind }[] = [];
  #random?: (kind: LagKind) => Rule | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /**
   * Hides the changes of this kind that are made from now on: until `release`, or for `ms` after the first of them.
   * `only` is a branch, a full ref, or the number of an issue or pull request.
   */
  start(kind: LagKind, { only, ms = Number.POSITIVE_INFINITY }: { only?: string | number; ms?: number } = {}) {
    const rule: Rule = { kind, only, ms };
    this.#rules.push(rule);
    return { release: () => void Object.assign(rule, { until: 0 }) };
  }

  /** Hides this share of changes, each for `ms`. */
  random({
    rate,
    seed = 1,
    ms = 3000,
    kinds = LAG_KINDS,
  }: {
    rate: number;
    seed?: number;
    ms?: number;
    kinds?: readonly LagKind[];
  }) {
    let draws = 0;
    const draw = () => createHash("sha1").update(`lag ${seed} ${draws++}`).digest().readUInt32BE(0) / 2 ** 32;
    this.#random = (kind) => (kinds.includes(kind) && draw() < rate ? { kind, ms } : undefined);
  }

  clear() {
    [this.#rules, this.#hidden, this.#random] = [[], [], undefined];
  }

  /** Whether any change is still hidden. */
  get active() {
    this.#hidden = this.#hidden.filter(({ rule }) => this.#lasts(rule));
    return this.#hidden.length > 0;
  }

  #lasts = ({ until }: Rule) => until === undefined || until > this.#clock.now();

  /** The model calls this just before it changes something. */
  note(kind: LagKind, subject: string | number, remember: () => Rewind) {
    const covers = ({ only = subject }: Rule) => only === subject || `refs/heads/${only}` === subject;
    const rule =
      this.#rules.find((each) => each.kind === kind && covers(each) && this.#lasts(each)) ?? this.#random?.(kind);
    if (!rule) return;
    rule.until ??= this.#clock.now() + rule.ms;
    this.#hidden.push({ rule, rewind: remember() });
  }

  /** Answers a read with the hidden changes undone. */
  behind<T>(listsPulls: boolean, read: () => T) {
    if (!this.active) return read();
    const applies = (kind: LagKind) => (listsPulls ? !ONE_PULL.includes(kind) : kind !== "open-list");
    const hidden = this.#hidden.filter(({ rule }) => applies(rule.kind));
    const restores = hidden.reverse().map(({ rewind }) => rewind());
    try {
      return read();
    } finally {
      for (const restore of restores.reverse()) restore();
    }
  }
}
