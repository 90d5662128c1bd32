import type { PostedPull } from "../../core/queries/posted-verdict.js";

/** With more than this, reading them all costs no more. */
const MOST_TOUCHED = 50;

/** A repository's open pull requests. After the first read, it reads only those that a webhook has named. */
export class OpenPulls {
  private known: Promise<PostedPull[] | null> = Promise.resolve(null);
  /** Numbers and head commits. */
  private touched = new Set<unknown>();

  touch(...numbersAndCommits: unknown[]): void {
    for (const one of numbersAndCommits) this.touched.add(one);
  }

  read(ask: (only?: number[]) => Promise<PostedPull[]>): Promise<PostedPull[]> {
    const { touched } = this;
    this.touched = new Set();
    const current = this.known.then(async (known) => {
      const byCommit = (known ?? []).filter(({ head }) => touched.has(head)).map(({ number }) => number);
      const only = [...new Set([...byCommit, ...[...touched].filter((one) => typeof one === "number")])];
      if (!known || only.length > MOST_TOUCHED) return ask();
      return only.length === 0
        ? known
        : [...known.filter(({ number }) => !only.includes(number)), ...(await ask(only))];
    });
    this.known = current.catch(() => null);
    return current;
  }
}
