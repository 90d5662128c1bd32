import { Option } from "commander";
import type { CommandEntry } from "../cli/command.js";
import { HOSTED, pullNumber, REPO, wholeNumber } from "./shared.js";

const { token, ...POLICY } = HOSTED;
const { file, github } = HOSTED;
const NO_PULL = [2, "there is no such pull request"] as const;
const TOO_LARGE = [2, "the ledger has too many files to read at once"] as const;

const dayCount = wholeNumber(365, "1 to 365");
const count = wholeNumber(999_999_999, "a whole number above 0");

export const PULL_REQUEST_COMMANDS: readonly CommandEntry[] = [
  {
    name: "status",
    summary: "say what blocks a pull request, or all of them, and who can act",
    isSilent: true,
    declare: (command) => command.argument("[pr]", "one pull request, judged afresh", pullNumber).option(...REPO),
    exits: {
      passed: [0, "the pull request passes all three gates"],
      listed: [0, "the repository was listed, whatever is blocked in it"],
      blocked: [1, "a gate of the pull request is waiting, refused or undecided"],
      undecided: [1, "the repository was listed, but its policy or ledger cannot be read"],
      file,
      "no-pull": [2, "there is no such open pull request"],
      github,
    },
    run: async (command) => (await import("../run/status.js")).status(command.processedArgs[0], command.opts().repo),
  },
  {
    name: "log",
    summary: "print everything that Teamgate has recorded, oldest first",
    isSilent: true,
    declare: (command) =>
      command
        .argument("[number]", "only the events of this pull request or issue", pullNumber)
        .option("--markers", "only the events of red markers")
        .option(...REPO),
    exits: {
      printed: [0, "every line was printed"],
      unreadable: [1, "some lines are damaged, or from a newer release"],
      ledger: [2, "the ledger's branch was deleted"],
      "too-large": TOO_LARGE,
      github,
    },
    run: async (command) => (await import("../run/log.js")).log(command.processedArgs[0], command.opts()),
  },
  {
    name: "stats",
    summary: "count what each reviewer, author and branch did in a period",
    isSilent: true,
    declare: (command) => command.option("--days <n>", "how many days back to count", dayCount, 30).option(...REPO),
    exits: {
      counted: [0, "the counts were printed"],
      ...POLICY,
      ledger: [2, "the ledger's markers or flakes cannot be read"],
    },
    run: async (command) => (await import("../run/stats.js")).stats(command.opts()),
  },
  {
    name: "ledger repair",
    id: "ledger",
    summary: "set aside the ledger's damaged lines, or restore its deleted branch",
    isSilent: true,
    declare: (command) =>
      command
        .argument("[files...]", "only these files of the ledger, and the current markers")
        .option("--dry-run", "say what would be done, and write nothing")
        .option("--include-newer", "quarantine lines from a newer release too, after going back to an older one")
        .option(...REPO),
    exits: {
      whole: [0, "there was nothing to repair"],
      repaired: [0, "the ledger was repaired"],
      needed: [1, "with --dry-run, there is something to repair"],
      newer: [1, "lines from a newer release remain"],
      token,
      "too-large": TOO_LARGE,
      github: [2, "GitHub could not be reached, or this account may not write the ledger"],
    },
    run: async (command) =>
      (await import("../run/ledger-repair.js")).ledgerRepair(command.processedArgs[0], command.opts()),
  },
  {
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
      ...POLICY,
      "no-pull": NO_PULL,
      "no-round": [2, "there is no --pr, and no round is open"],
      token,
      seat: [2, "there is no such seat, or the token's account does not speak for it"],
      commit: [2, "it is not known which commit was reviewed"],
    },
    run: async (command) =>
      command.opts().pr === undefined
        ? (await import("../run/round-review.js")).reviewRound(command.opts())
        : (await import("../run/review.js")).review(command.opts()),
  },
  {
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
      ...POLICY,
      "no-pull": NO_PULL,
      ledger: [2, "the ledger cannot be read"],
      "no-round": [2, "with --round, there has been no round here"],
    },
    run: async (command) => (await import("../run/findings.js")).findings(command.processedArgs[0], command.opts()),
  },
  {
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
  },
];
