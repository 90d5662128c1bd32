import { type Pattern, RunawayPattern, scan } from "./patterns.js";

export const WITHHELD = "[withheld]";

/** Takes the forbidden lines out of a text before it is stored or shown. */
export type Redact = (text: string) => string;

/** Throws `RunawayPattern`. Use it where withholding everything would lose text for good, as for a new finding. */
export function strictRedactor(patterns: readonly Pattern[]): Redact {
  return (text) => {
    const forbidden = new Set(scan([text], patterns)[0]?.map(({ line }) => line));
    return text
      .split("\n")
      .map((line, index) => (forbidden.has(index + 1) ? WITHHELD : line))
      .join("\n");
  };
}

/** Once a pattern has run out of time, it withholds every text. */
export function redactor(patterns: readonly Pattern[]): Redact {
  const redact = strictRedactor(patterns);
  let runaway = false;
  return (text) => {
    if (runaway) return WITHHELD;
    try {
      return redact(text);
    } catch (error) {
      if (!(error instanceof RunawayPattern)) throw error;
      runaway = true;
      return WITHHELD;
    }
  };
}
