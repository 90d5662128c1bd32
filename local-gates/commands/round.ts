import { Argument, InvalidArgumentError, Option } from "commander";
import { LONGEST_REASON } from "../../core/commands/parsing/words.js";
import { STATES } from "../../core/local/rounds/rules/states.js";
import type { CommandEntry } from "../cli/command.js";
import { REPO, STOPPED } from "./shared.js";

const MAX_LISTED = 1000;

const NO_ROUND = { "no-round": [2, "no round is open"] } as const;
const NO_SEAT = { seat: [2, "there is no such seat, or it is not in the round"] } as const;
const RECORD = { ...NO_ROUND, record: [2, "the record is damaged, or from a newer release"] } as const;

/** Parses a comma-separated option, which may be repeated. */
function listed(typed: string, earlier: string[] = []): string[] {
  const entries = [...earlier, ...typed.split(/[,\r\n]/).flatMap((entry) => entry.trim() || [])];
  if (entries.length === 0 || entries.length > MAX_LISTED || entries.some((entry) => entry.length > 200)) {
    throw new InvalidArgumentError(`Expected 1 to ${MAX_LISTED} entries, each of at most 200 characters.`);
  }
  return entries;
}

function reason(typed: string): string {
  if (typed.trim() && typed.length <= LONGEST_REASON - 2) return typed.trim();
  throw new InvalidArgumentError(`Expected a reason, of at most ${LONGEST_REASON - 2} characters.`);
}

function upTo(length: number): (typed: string) => string {
  return (typed) => {
    if (typed.trim() && typed.length <= length) return typed.trim().replace(/\s+/g, " ");
    throw new InvalidArgumentError(`Expected 1 to ${length} characters.`);
  };
}

const run = (): Promise<typeof import("../run/round.js")> => import("../run/round.js");
const seats = (): Promise<typeof import("../run/round-seats.js")> => import("../run/round-seats.js");

export const ROUND_COMMANDS: readonly CommandEntry[] = [
  {
    name: "round start",
    id: "round",
    summary: "open a round, with a worktree for each builder",
    report: "round",
    declare: (command) =>
      command
        .requiredOption("--branch <ref>", "the integration branch, which is created if it does not exist")
        .requiredOption("--seats <a,b>", "the seats in the round", listed)
        .option("--items <1,2>", "the ids of the work items; for one with a text or a role, use round add", listed)
        .option("--builders <a,b>", "the seats that build (default: all but reviewers and the lead)", listed)
        .option("--integrator <seat>", "the seat that signs the merges (default: the lead)"),
    exits: {
      ok: [0, "it was done"],
      "already-open": [1, "a round is open"],
      ...NO_SEAT,
      branch: [2, "the branch cannot be used"],
      record: RECORD.record,
    },
    run: async (command) => (await run()).runStart(command.opts()),
  },
  {
    name: "round add",
    id: "round",
    summary: "add an item to the open round",
    report: "round",
    declare: (command) =>
      command
        .argument("<item>", "its id", upTo(200))
        .option("--text <text>", "what is to be done", upTo(4000))
        .option("--role <role>", "only a seat with this role takes it (default: any builder)", upTo(200)),
    exits: {
      ok: [0, "it was added"],
      frozen: [1, "the round is frozen for the close"],
      item: [2, "the id is taken, or no seat has that role"],
      ...RECORD,
    },
    run: async (command) => (await run()).runAdd(command.processedArgs[0], command.opts()),
  },
  {
    name: "round status",
    id: "round",
    summary: "show the latest round",
    report: "round",
    exits: { ok: [0, "it was shown"], ...RECORD },
    run: async () => (await run()).statusAfter(),
  },
  {
    name: "round integrate",
    id: "round",
    summary: "merge each builder's branch that passes the light check",
    report: "round-batch",
    exits: {
      ok: [0, "all that was new is merged"],
      stopped: [1, "a branch went back to its builder, or a red marker stops it"],
      frozen: [1, "the branch is frozen for the close"],
      ...RECORD,
      ...STOPPED,
    },
    run: async () => (await import("../run/round-work.js")).runIntegrate(),
  },
  {
    name: "round run",
    id: "round",
    summary: "merge work, send reminders and run the hourly suite until the round closes",
    report: "round",
    exits: { ok: [0, "the round closed, or a signal ended the run"], running: [1, "it is already running"], ...RECORD },
    run: async () => (await import("../run/round-work.js")).runRun(),
  },
  {
    name: "round finding",
    id: "round",
    summary: "close, reopen, accept or decline the round's findings",
    declare: (command) =>
      command
        .addArgument(new Argument("<action>").choices(["close", "reopen", "accept", "decline"]))
        .argument("<findings...>", "such as F1 F2; close also takes all")
        .requiredOption("--as <seat>", "the seat, or @login for a person")
        .requiredOption("--reason <text>", "why", reason),
    exits: { ok: [0, "it was recorded"], refused: [1, "the review gate's rules refuse it"], ...NO_SEAT, ...RECORD },
    run: async (command) =>
      (await import("../run/round-review.js")).runFinding(
        command.processedArgs[0],
        command.processedArgs[1],
        command.opts(),
      ),
  },
  {
    name: "round close",
    id: "round",
    summary: "check the round, push it and merge its pull request; run it again to resume",
    declare: (command) =>
      command
        .option("--install <version>", "the version for the install step (default: package.json's)")
        .option("--abandon <reason>", "end the round without shipping it", reason)
        .option(...REPO),
    exits: {
      ok: [0, "the round is closed"],
      failed: [1, "a step failed, and the round stays open"],
      ...RECORD,
      ...STOPPED,
    },
    run: async (command) => (await import("../run/round-work.js")).runClose(command.opts()),
  },
  {
    name: "round reopen",
    id: "round",
    summary: "let a round that is being closed take more work",
    report: "round",
    exits: {
      ok: [0, "the round takes merges again"],
      frozen: [1, "its pull request is already merged"],
      ...RECORD,
      ...STOPPED,
    },
    run: async () => (await import("../run/round-work.js")).runReopen(),
  },
  {
    name: "round report",
    id: "round",
    summary: "print a day's report",
    declare: (command) => command.option("--day <date>", "such as 2026-03-31, in local time (default: today)"),
    exits: { ok: [0, "it was printed"], record: RECORD.record },
    run: async (command) => (await run()).runReport(command.opts()),
  },
  {
    name: "red admit",
    summary: "let one builder's branch merge as the fix, while the red marker stays open",
    declare: (command) =>
      command
        .argument("<builder>", "its seat, or its branch")
        .requiredOption("--reason <text>", "why this is the fix", reason)
        .option("--by <name>", "who admits it (default: TEAMGATE_SEAT, or your git identity)"),
    exits: {
      admitted: [0, "the next batch may merge that branch"],
      refused: [1, "this seat is not the lead"],
      "no-marker": [2, "no marker stops that branch"],
      ...NO_SEAT,
      ...NO_ROUND,
    },
    run: async (command) => (await import("../run/red.js")).runRedAdmit(command.processedArgs[0], command.opts()),
  },
  {
    name: "next",
    summary: "take a seat's next item in the round",
    declare: (command) =>
      command
        .option("--seat <name>", "the seat (default: TEAMGATE_SEAT)")
        .addOption(new Option("--mine", "print the item it holds, and take none").conflicts(["release", "wait"]))
        .addOption(new Option("--release", "give back the item it holds").conflicts("wait"))
        .option("--wait", "wait until there is an item, or the round closes"),
    exits: { ok: [0, "the item was printed, or there is none"], ...NO_ROUND, ...NO_SEAT, ...STOPPED },
    run: async (command) => (await seats()).runNext(command.opts()),
  },
  {
    name: "seat",
    summary: "report a seat's state",
    declare: (command) =>
      command
        .argument("[name]", "the seat (default: TEAMGATE_SEAT)")
        .addArgument(new Argument("[state]", "required; done also finishes its item").choices(STATES)),
    exits: { ok: [0, "it was recorded"], ...NO_ROUND, ...NO_SEAT },
    run: async (command) => (await seats()).runSeat(command.processedArgs[0], command.processedArgs[1]),
  },
  {
    name: "install",
    summary: "install a version of your project; an older one needs --rollback",
    declare: (command) =>
      command.argument("<version>", "such as 1.2.3").option("--rollback <reason>", "allow an older version", reason),
    exits: {
      ok: [0, "that version was installed, or was already running"],
      refused: [1, "it is older and no rollback, or done.release is not met"],
      failed: [1, "round.install failed"],
      "no-command": [2, "round.install or round.version is not set"],
      version: [2, "round.version does not say what is running"],
      ...STOPPED,
    },
    run: async (command) => (await seats()).runInstall(command.processedArgs[0], command.opts()),
  },
];
