import { type Command, Option } from "commander";
import type { CommandEntry, Exit } from "../cli/command.js";

const POLICY_EXITS = {
  file: [2, "the team file or the settings cannot be read, or there is neither"],
  "file-invalid": [2, "the team file or the settings are not valid"],
  ledger: [2, "TeamCLI's seat ledger cannot be read"],
  "not-a-repo": [2, "not inside a git repository, and no --file was given"],
} as const satisfies Record<string, Exit>;

const COMMITS_EXITS = {
  passed: [0, "every commit passed"],
  refused: [1, "a commit was refused"],
  ...POLICY_EXITS,
  threw: [2, "a forbidden pattern is not valid or ran out of time, or git failed"],
  outside: [2, "--file was given, but this is not a git repository"],
  "not-a-ref": [2, "the ref or since starts with a dash"],
  "no-commit": [2, "the ref names no commit"],
  range: [2, "an end of the range names no commit, or a shallow clone hides part of it"],
  "empty-range": [2, "the range holds no commit"],
  "since-missing": [2, "since names no commit"],
  "since-unreachable": [2, "since is not in the history of the ref"],
} as const satisfies Record<string, Exit>;

const REF = "one commit, or a range such as origin/main..HEAD";
const SINCE = ["--since <ref>", "skip this commit and its ancestors, in place of the team file's since"] as const;

function withCommonOptions(command: Command): void {
  // TeamCLI's push gate skips the check unless it finds --point in the help.
  const point = new Option("--point <point>", "where the check runs; the verdict is the same at each");
  command
    .option("--file <path>", "the team file, in place of the repository's own")
    .addOption(point.choices(["commit_msg", "push_gate", "ci"]));
}

export const SIGNATURE_COMMANDS: readonly CommandEntry[] = [
  {
    name: "commits check",
    id: "commits",
    summary: "check commits for signatures and forbidden lines",
    report: "commits",
    isSilent: true,
    declare: (command) => withCommonOptions(command.argument("<ref>", REF).option(...SINCE)),
    exits: COMMITS_EXITS,
    run: async (command) => (await import("../run/check.js")).commitsCheck(command.processedArgs[0], command.opts()),
  },
  {
    name: "pr check",
    id: "pr",
    summary: "check a pull request's body for its signature and forbidden lines",
    report: "pr",
    declare: (command) => withCommonOptions(command.argument("<file>", "the body, or - for standard input")),
    exits: {
      passed: [0, "the body passed"],
      refused: [1, "the body was refused"],
      ...POLICY_EXITS,
      body: [2, "the body cannot be read"],
    },
    run: async (command) => (await import("../run/check.js")).prCheck(command.processedArgs[0], command.opts().file),
  },
  {
    name: "check",
    id: "commits",
    summary: "the older name of commits check and pr check",
    report: "commits",
    declare: (command) =>
      withCommonOptions(
        command
          .argument("[ref]", REF)
          .option("--pr <file>", "check this pull request body too; - is standard input")
          .option(...SINCE),
      ),
    exits: COMMITS_EXITS,
    run: async (command) => (await import("../run/check.js")).check(command.processedArgs[0], command.opts()),
  },
  {
    name: "sign",
    summary: "sign every unsigned commit of this branch",
    declare: (command) =>
      command
        .option("--as <seat>", "the seat that wrote them (default: TEAMGATE_SEAT)")
        .option("--base <ref>", "what the branch will be merged into (default: the default branch)"),
    exits: {
      signed: [0, "the commits were signed, or none needed it"],
      refused: [1, "a commit has a fault that signing cannot repair, so nothing was signed"],
      ...POLICY_EXITS,
      "not-a-repo": [2, "not inside a git repository"],
      "no-branch": [2, "no branch is checked out"],
      base: [2, "the base names no commit, or must be given"],
      range: [2, "a shallow clone hides part of the branch"],
      "since-missing": [2, "since names no commit"],
      seat: [2, "no seat of the team was named, or it is not the model in TEAMGATE_MODEL"],
      message: [2, "a message that must be signed is not UTF-8"],
    },
    run: async (command) => (await import("../run/sign.js")).sign(command.opts()),
  },
  {
    name: "hook install",
    id: "hook",
    summary: "add the commit-msg hook that signs and checks each message",
    declare: (command) =>
      command
        .option("--push", "add the pre-push hook instead, which runs the push gate")
        .addOption(
          new Option("--agent <host>", "add an agent host's stop hook and MCP entry instead")
            .choices(["claude", "codex", "cursor", "gemini", "copilot"])
            .conflicts("push"),
        ),
    exits: {
      installed: [0, "the hook is in place"],
      "not-a-repo": [2, "not inside a git repository"],
      occupied: [2, "two different hooks of other tools are in the way"],
      unreadable: [2, "a file of the agent host cannot be edited, so none was changed"],
    },
    run: async (command) =>
      command.opts().agent
        ? (await import("../run/agent-install.js")).agentInstall(command.opts().agent)
        : (await import("../run/hook-install.js")).hookInstall(command.opts()),
  },
  {
    name: "hook run",
    id: "hook",
    summary: "sign a message file as TEAMGATE_SEAT and check it, as the hook does",
    declare: (command) => command.argument("<file>", "the file that git gives a commit-msg hook"),
    exits: {
      passed: [0, "the message passed, or the repository has no rules"],
      refused: [1, "the message was refused"],
      ...POLICY_EXITS,
      file: [2, "the team file or the settings cannot be read"],
      "not-a-repo": [2, "not inside a git repository"],
      message: [2, "the message file cannot be read, or must be signed and is not UTF-8"],
      seat: [2, "TEAMGATE_SEAT names no seat"],
    },
    run: async (command) => (await import("../run/hook-run.js")).hookRun(command.processedArgs[0]),
  },
];
