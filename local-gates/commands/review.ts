import { Option } from "commander";
import type { CommandEntry, Exit } from "../cli/command.js";
import { HOSTED, pullNumber, REPO, wholeNumber } from "./shared.js";

const HOSTED_EXITS = {
  file: HOSTED.file,
  "file-invalid": HOSTED.invalid,
  "no-pull": [2, "there is no such pull request"],
  github: HOSTED.github,
} as const satisfies Record<string, Exit>;

const review: CommandEntry = {
  name: "review",
  summary: "post a seat's review, with its findings",
  declare: (command) =>
    command
      .option("--pr <n>", "the pull request (default: the open round, on this machine)", pullNumber)
      .requiredOption("--as <seat>", "the seat that reviewed; in a round, also @login for a person")
      .option("--findings <file>", "a JSON, YAML or SARIF file (default: the review found nothing)")
      .option("--commit <sha>", "the commit that was reviewed (default: this checkout's HEAD)")
      .option(...REPO),
  exits: {
    posted: [0, "the review was posted, and counts"],
    refused: [1, "the findings cannot be read; the gate waits until the review is resent"],
    "not-counted": [1, "posted with its blocking findings, but the change has moved on or the seat is an author"],
    ...HOSTED_EXITS,
    "no-round": [2, "there is no --pr, and no round is open"],
    token: HOSTED.token,
    seat: [2, "there is no such seat, or the token's account does not speak for it"],
    commit: [2, "it is not known which commit was reviewed"],
  },
  run: async (command) =>
    command.opts().pr === undefined
      ? (await import("../run/round-review.js")).reviewRound(command.opts())
      : (await import("../run/review.js")).review(command.opts()),
};

const count = wholeNumber(999_999_999, "a whole number above 0");

const findings: CommandEntry = {
  name: "findings",
  summary: "list findings, and merged files that still need a review",
  isSilent: true,
  declare: (command) =>
    command
      .argument("[pr]", "one pull request (default: the open and merged ones)", pullNumber)
      .option("--limit <n>", "how many pull requests to read, newest first", count, 100)
      .option("--round", "only those of the latest round on this machine, without asking GitHub")
      .option(...REPO),
  exits: {
    listed: [0, "they were listed, whether or not any blocks"],
    ...HOSTED_EXITS,
    ledger: [2, "the ledger cannot be read"],
    "no-round": [2, "with --round, there has been no round here"],
  },
  run: async (command) => (await import("../run/findings.js")).findings(command.processedArgs[0], command.opts()),
};

const revise: CommandEntry = {
  name: "revise",
  summary: "run an agent on a pull request, and report whether it delivered, declined or stalled",
  declare: (command) =>
    command
      .argument("<command...>", "the agent and its arguments, after --")
      .requiredOption("--pr <n>", "the pull request", pullNumber)
      .addOption(
        new Option("--expect <what>", "what the agent is to deliver").choices(["push", "review"]).default("push"),
      )
      .option("--issue <n>", "an issue to look for hand-back labels on, besides those that the body closes", count)
      .option(...REPO),
  exits: {
    revised: [0, "the branch moved"],
    reviewed: [0, "with --expect review: a review was posted"],
    failed: [1, "nothing was delivered, and the agent exited with an error"],
    declined: [3, "nothing was delivered, and there is a new comment"],
    stalled: [4, "the agent exited 0 with nothing delivered or posted; this is not a decline"],
    unknown: [5, "GitHub could not be read after the agent ran"],
    "handed-back": [6, "nothing was delivered, and needs-design or needs-ux is set"],
    interrupted: [130, "a signal stopped the agent"],
    "no-pull": [2, "not started: there is no such open pull request"],
    github: [2, "not started: the tip or the comments cannot be read"],
  },
  run: async (command) => (await import("../run/revise.js")).revise(command.args, command.opts()),
};

export const REVIEW_COMMANDS: readonly CommandEntry[] = [review, findings, revise];
