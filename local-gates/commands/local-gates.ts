import type { CommandEntry, Exit } from "../cli/command.js";
import { STOPPED } from "./shared.js";

const PROJECT = {
  "not-a-repo": [2, "not inside a git repository"],
  "file-invalid": [2, "the team file or the settings are invalid"],
} as const satisfies Record<string, Exit>;

const BASE = { base: [2, "the base does not exist, or shares no commit with HEAD"] } as const;

const CHECKING = {
  ...PROJECT,
  ...BASE,
  "no-command": [2, "there are tests to run, and the settings give no usable command for them"],
  "not-installed": [2, "the type checker or the test runner is not installed in this worktree"],
  patterns: [2, "a private pattern is invalid or too slow, or the file named is missing"],
  ...STOPPED,
} as const;

export const LOCAL_GATES: readonly CommandEntry[] = [
  {
    name: "select",
    summary: "list the tests that this change needs, and why",
    declare: (command) => command.option("--base <ref>", "the branch or commit that this work started from"),
    exits: { selected: [0, "the tests were listed"], ...PROJECT, ...BASE },
    run: async (command) => (await import("../run/select.js")).runSelect(command.opts()),
  },
  {
    name: "light-check",
    summary: "type-check and run the selected tests, and queue the deferred ones",
    declare: (command) => command.option("--base <ref>", "the branch or commit that this work started from"),
    exits: {
      passed: [0, "the type check and the selected tests passed"],
      failed: [1, "the type check or a test failed"],
      ...CHECKING,
      "timed-out": [143, "stopped at its time limit"],
    },
    run: async (command) => (await import("../run/light-check.js")).runLightCheck(command.opts()),
  },
  {
    name: "push-gate",
    summary: "check the branch, then push exactly the commit that was checked",
    declare: (command) =>
      command
        .argument("[git-push-args...]", "a remote, refspecs and options, as for git push")
        .option("--hook", "act as a pre-push hook: read the refs from standard input, and leave the push to git")
        .allowUnknownOption(),
    exits: {
      passed: [0, "every step passed, and so did the push"],
      failed: [1, "a step failed, and nothing was pushed"],
      "push-failed": [1, "git push failed; the exit code is git's own"],
      dirty: [2, "there are uncommitted changes"],
      main: [2, "the push is from or to the default branch"],
      detached: [2, "HEAD is not on a branch"],
      "not-head": [2, "the push names a commit other than HEAD"],
      ...CHECKING,
    },
    run: async (command) => (await import("../run/push-gate.js")).runPushGate(command.args, command.opts()),
  },
  {
    name: "hourly-suite",
    summary: "run the whole suite on the newest commit of the integration branch",
    report: "suite-pass",
    declare: (command) =>
      command
        .option("--loop", "run every HOURLY_INTERVAL seconds (default: 3600), until stopped")
        .option("--force", "run even if this commit was already tested"),
    exits: {
      green: [0, "the suite passed"],
      skipped: [0, "the tip has not moved, or another pass or a heavy slot is busy"],
      red: [1, "the suite failed, and a marker was written"],
      "no-report": [1, "the suite was killed, and a marker was written"],
      error: [2, "the worktree or the install failed"],
      "no-ref": [2, "the ref to test does not exist"],
      "no-command": [2, "the settings give no suite command"],
      ...PROJECT,
      ...STOPPED,
    },
    run: async (command) => (await import("../run/hourly-suite.js")).runHourlySuite(command.opts()),
  },
  {
    name: "hub-sweep",
    summary: "run the tests that a light check deferred",
    report: "suite-pass",
    declare: (command) => command.argument("<queue-dir>", "a folder that the light check made in hub-sweep/queue"),
    exits: {
      green: [0, "the files passed"],
      skipped: [0, "another process is running this sweep"],
      red: [1, "a file failed, and a marker was written"],
      error: [2, "no heavy slot came free, or the worktree or the install failed"],
      "no-queue": [2, "the folder is not a queued sweep"],
      ...PROJECT,
      ...STOPPED,
    },
    run: async (command) => (await import("../run/hub-sweep.js")).runHubSweep(command.args[0] ?? ""),
  },
  {
    name: "red list",
    summary: "show the red markers on this machine",
    exits: { listed: [0, "the markers were listed, if there are any"], ...PROJECT },
    run: async () => (await import("../run/red.js")).runRedList(),
  },
  {
    name: "red clear",
    summary: "clear a red marker on this machine, and record who did it and why",
    declare: (command) =>
      command
        .argument("<marker>", "the name that teamgate red list shows, or its last part, such as RED")
        .requiredOption("--reason <text>", "what caused the failure, and why merges may go on")
        .option("--by <name>", "who is clearing it (default: TEAMGATE_SEAT, or your git identity)"),
    exits: {
      cleared: [0, "the marker was lifted"],
      refused: [1, "a round is open, and this seat is not its lead"],
      "no-marker": [2, "the name fits no marker, or several"],
      ...PROJECT,
    },
    run: async (command) => (await import("../run/red.js")).runRedClear(command.args[0] ?? "", command.opts()),
  },
];
