import { digestOf } from "../../base/digest.js";

/** How each thing looked at the last resync, and how it looks now. */
export class Fingerprints {
  readonly now: Record<string, string> = {};

  constructor(readonly before: Readonly<Record<string, string>>) {}

  /** Records a value and returns the one from the last resync. */
  swap(key: string, value: string): string | undefined {
    this.now[key] = value;
    return this.before[key];
  }

  /** Records a state and returns whether it changed. A new key counts as changed. */
  changed(key: string, state: unknown): boolean {
    const fingerprint = digestOf(state).slice(0, 16);
    return this.swap(key, fingerprint) !== fingerprint;
  }
}
