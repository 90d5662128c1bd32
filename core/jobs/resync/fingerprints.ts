import { digestOf } from "../../base/digest.js";

/** How each thing looked at the last resync, and how it looks now. */
export class Fingerprints {
  readonly now: Record<string, string> = {};

  constructor(readonly before: Readonly<Record<string, string>>) {}

  /** Notes a value, and gives the one noted last time. */
  swap(key: string, value: string): string | undefined {
    this.now[key] = value;
    return this.before[key];
  }

  /** Notes a state. One never seen before has changed. */
  changed(key: string, state: unknown): boolean {
    const fingerprint = digestOf(state).slice(0, 16);
    return this.swap(key, fingerprint) !== fingerprint;
  }
}
