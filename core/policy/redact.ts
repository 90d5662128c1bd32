import { type Pattern, RunawayPattern, scan } from "./patterns.js";

export const WITHHELD = "[withheld]";

/** Takes the forbidden lines out of a text before it is stored or shown. */
export type Redact = (text: string) => string;

export function redactor(patterns: readonly Pattern[]): Redact {
  let runaway = false;
  return (text) => {
    if (runaway) return WITHHELD;
    try {
      const forbidden = new Set(scan([text], patterns)[0]?.map(({ line }) => line));
      return text
        .split("\n")
        .map((line, index) => (forbidden.has(index + 1) ? WITHHELD : line))
        .join("\n");
    } catch (error) {
      if (!(error instanceof RunawayPattern)) throw error;
      runaway = true;
      return WITHHELD;
    }
  };
}
