import { InvalidArgumentError } from "commander";
import type { CommandSpec, Exit } from "../cli/command.js";

export const REPO = ["--repo <owner/name>", "the repository (default: origin's)"] as const;

export const HOSTED_EXITS = {
  file: [2, "the default branch has no team file and no settings"],
  "file-invalid": [2, "the team file or the settings on the default branch are not valid"],
  "no-pull": [2, "there is no such pull request"],
  github: [2, "GitHub could not be reached, or refused"],
} as const satisfies Record<string, Exit>;

export function pullNumber(typed: string): number {
  if (!/^#?[1-9]\d{0,8}$/.test(typed)) throw new InvalidArgumentError("Expected a pull request's number.");
  return Number(typed.replace("#", ""));
}

const review: CommandSpec = {
  name: "review",
  id: "review",
  group: "Pull requests",
  summary: "post a seat's review, with its findings",
  report: "review",
  declare: (command) =>
    command
      .requiredOption("--pr <n>", "the pull request", pullNumber)
      .requiredOption("--as <seat>", "the seat that reviewed")
      .option("--findings <file>", "a JSON, YAML or SARIF file (default: the review found nothing)")
      .option("--commit <sha>", "the commit that was reviewed (default: this checkout's HEAD)")
      .option(...REPO),
  exits: {
    posted: [0, "the review was posted, and counts"],
    refused: [1, "the findings cannot be read; the gate waits until the review is resent"],
    "not-counted": [1, "posted with its blocking findings, but the change has moved on or the seat is an author"],
    ...HOSTED_EXITS,
    token: [2, "there is no GitHub token"],
    seat: [2, "there is no such seat, or the token's account does not speak for it"],
    commit: [2, "it is not known which commit was reviewed"],
  },
  run: async (command) => (await import("../run/review.js")).review(command.opts()),
};

export const REVIEW_COMMANDS: readonly CommandSpec[] = [review];
