import { InvalidArgumentError } from "commander";
import type { CommandEntry, Exit } from "../cli/command.js";

const FILE_INVALID: Exit = [2, "the team file or the settings are not valid"];

const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];
const amount = (value: string): number => Number(like(/^\d+(\.\d+)?$/, "a number, such as 2 or 0.5")(value));
const duration = like(/^\d{1,6}(\.\d{1,3})? ?(ms|s|m|h)$/i, "a duration, such as 30s or 2m");
const runName = like(/^\w[\w.-]{0,63}$/, "up to 64 letters, digits, dots and dashes");

function like(form: RegExp, words: string): (value: string) => string {
  return (value) => {
    if (!form.test(value)) throw new InvalidArgumentError(`Give ${words}.`);
    return value;
  };
}

export const GUARD_COMMANDS: readonly CommandEntry[] = [
  {
    name: "guard provenance",
    id: "provenance",
    summary: "check that every fixture says where it came from",
    declare: (command) =>
      command
        .option("--write", "write the coverage matrix instead of verifying it")
        .option("--fixtures <folder>", "the fixtures (default: test/fixtures)")
        .option("--matrix <file>", "the coverage matrix (default: contract/capture-coverage.json)"),
    exits: {
      passed: [0, "every fixture is documented and the matrix is current"],
      refused: [1, "a fixture is undocumented, a README is wrong or the matrix is stale"],
      "no-fixtures": [2, "the folder is missing or holds no fixture"],
      unreadable: [2, "the folder, a README or the matrix cannot be read"],
      "file-invalid": FILE_INVALID,
    },
    run: async (command) => (await import("../run/guard-provenance.js")).guardProvenance(command.opts()),
  },
  {
    name: "guard docs",
    id: "docs",
    summary: "run the console examples of Markdown files and compare their output",
    isSilent: true,
    declare: (command) =>
      command
        .argument("<files...>", "Markdown files")
        .option("--write", "update the examples with what they print")
        .option("--fixtures <folder>", "the folder of fixtures (default: test/fixtures/docs)")
        .option("--timeout <duration>", "how long one example may run (default: 60s)", duration),
    exits: {
      passed: [0, "every example matches, or was updated"],
      refused: [1, "an example differs or cannot be run, or a file has none"],
      unreadable: [2, "a file cannot be read"],
      "file-invalid": FILE_INVALID,
    },
    run: async (command) => (await import("../run/guard-docs.js")).guardDocs(command.args, command.opts()),
  },
  {
    name: "guard tarball",
    id: "tarball",
    summary: "scan a packed tarball for forbidden text",
    isSilent: true,
    declare: (command) =>
      command
        .argument("<file>", "a tar archive, gzipped or not")
        .option(
          "--pattern <regex>",
          "what to look for; repeatable (default: the team file's forbidden_public)",
          repeated,
        )
        .option("--max-size <MiB>", "the most that the archive may unpack to (default: 256)", amount),
    exits: {
      passed: [0, "nothing in the archive matches"],
      refused: [1, "a file's name or content matches"],
      "no-pattern": [2, "there is no pattern to look for"],
      pattern: [2, "a pattern is empty, is not a regular expression or ran too long"],
      unreadable: [2, "the archive cannot be read to its end"],
      "too-large": [2, "the archive unpacks to more than the limit"],
      "file-invalid": FILE_INVALID,
    },
    run: async (command) =>
      (await import("../run/guard-tarball.js")).guardTarball(command.args[0] ?? "", command.opts()),
  },
  {
    name: "guard e2e",
    id: "e2e",
    summary: "run an end-to-end command on a quiet machine, and clean up after it",
    declare: (command) =>
      command
        .argument("<command...>", "the program and its arguments, after --")
        .option("--name <name>", "the run's name (default: teamgate-e2e)", runName)
        .option("--require <program>", "a program that must be installed; repeatable", repeated)
        .option("--exists <command>", "a shell command that exits 0 when the run already exists")
        .option("--teardown <command>", "a shell command to run afterwards, whatever happened")
        .option("--wait <duration>", "how long to wait for a quiet machine (default: 60s)", duration)
        .option("--max-load <number>", "the highest load average for each core (default: 2)", amount)
        .option("--min-free-memory <percent>", "the least available memory (default: 10)", amount)
        .option("--max-swap <percent>", "the most swap in use (default: 90)", amount)
        .option("--repo <owner/name>", "where to post the status (default: origin's repository)"),
    exits: {
      passed: [0, "the command and the teardown passed"],
      failed: [1, "the command failed"],
      "teardown-failed": [1, "the command passed and the teardown failed"],
      "in-ci": [1, "not started: this is a CI service"],
      "missing-program": [1, "not started: a required program is absent"],
      "already-running": [1, "not started: a run of this name exists"],
      "machine-busy": [1, "not started: load, memory or swap stayed past its limit"],
      interrupted: [2, "a signal stopped the run"],
      "not-posted": [2, "the run passed, and GitHub did not take its status"],
      "file-invalid": FILE_INVALID,
    },
    run: async (command) => (await import("../run/guard-e2e.js")).guardE2e(command.args, command.opts()),
  },
];
