import { dig } from "../../base/documents/conform.js";

export interface Clock {
  onAnswer(headers: unknown): void;
  now(): Date;
}

/** Comments are dated by GitHub, so how long ago one was written is measured on GitHub's clock too. */
export function githubClock(): Clock {
  let offset = 0;
  return {
    onAnswer: (headers) => {
      const theirs = Date.parse(String(dig(headers, "date")));
      if (theirs) offset = theirs - Date.now();
    },
    now: () => new Date(Date.now() + offset),
  };
}
