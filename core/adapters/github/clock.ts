import { dig } from "../../base/documents/conform.js";

export interface Clock {
  onAnswer(headers: unknown): void;
  now(): Date;
}

/** GitHub's time, from its `date` header. GitHub dates comments, so their age must be measured on its clock. */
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
