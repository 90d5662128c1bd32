import { InvalidArgumentError } from "commander";
import type { Exit } from "../cli/command.js";

// The options and exits that commands of several groups have.

export const REPO = ["--repo <owner/name>", "the repository (default: origin's)"] as const;

export const HOSTED = {
  token: [2, "there is no GitHub token"],
  file: [2, "the default branch has no team file and no settings"],
  "file-invalid": [2, "the team file or the settings on the default branch are not valid"],
  github: [2, "GitHub could not be reached, or refused"],
} as const satisfies Record<string, Exit>;

export const STOPPED = { interrupted: [130, "stopped by INT"], terminated: [143, "stopped by TERM or HUP"] } as const;

/** Parses an option that takes a whole number from 1 to `most`. */
export function wholeNumber(most: number, expected: string): (typed: string) => number {
  return (typed) => {
    if (!/^[1-9]\d*$/.test(typed) || Number(typed) > most) throw new InvalidArgumentError(`Expected ${expected}.`);
    return Number(typed);
  };
}

export function pullNumber(typed: string): number {
  return wholeNumber(999_999_999, "a pull request's number")(typed.replace(/^#/, ""));
}
