export const timestamp = (seconds: number) => new Date(seconds * 1000).toISOString().replace(".000", "");

/** Runs with real time, so that a client which waits out a limit is let back in, and can be moved ahead of it. */
export class Clock {
  #offset: number;

  constructor(start?: string | number | Date) {
    this.#offset = start === undefined ? 0 : new Date(start).getTime() - Date.now();
  }

  /** Milliseconds since the epoch, like Date.now(). */
  now = () => Date.now() + this.#offset;
  seconds = () => Math.floor(this.now() / 1000);
  iso = () => timestamp(this.seconds());

  /** A client learns the time only to the second, so go a little past a deadline, and not exactly to it. */
  advance(milliseconds: number) {
    this.#offset += milliseconds;
  }
}
