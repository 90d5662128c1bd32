import type { CommandEntry } from "../cli/command.js";
import { HOSTED, pullNumber, REPO, wholeNumber } from "./shared.js";

const { file, github, token } = HOSTED;
const dayCount = wholeNumber(365, "1 to 365");
const TOO_LARGE = [2, "the ledger has too many files to read at once"] as const;

const status: CommandEntry = {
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
};

const log: CommandEntry = {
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
};

const stats: CommandEntry = {
  name: "stats",
  summary: "count what each reviewer, author and branch did in a period",
  isSilent: true,
  declare: (command) => command.option("--days <n>", "how many days back to count", dayCount, 30).option(...REPO),
  exits: {
    counted: [0, "the counts were printed"],
    file,
    "file-invalid": HOSTED.invalid,
    ledger: [2, "the ledger's markers or flakes cannot be read"],
    github,
  },
  run: async (command) => (await import("../run/stats.js")).stats(command.opts()),
};

const repair: CommandEntry = {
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
};

export const MARKER_COMMANDS: readonly CommandEntry[] = [status, log, stats, repair];
