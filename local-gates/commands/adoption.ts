import { type Command, InvalidArgumentError, Option } from "commander";
import { parseSource, type Source } from "../../core/local/init/rules/source.js";
import { checkName, GATES, type Gate } from "../../core/verdict/verdict.js";
import type { CommandEntry } from "../cli/command.js";
import { HOSTED, REPO, STOPPED, wholeNumber } from "./shared.js";

const DRY_RUN = ["--dry-run", "show the plan, and change nothing"] as const;
const DENIED = [2, "the token may not edit rulesets, or the repository's plan has none"] as const;

function withHost(command: Command): Command {
  const app = new Option(
    "--app <slug or id>",
    "the App that runs the gates (default: the one that protect was last given)",
  );
  return command
    .addOption(app.argParser(appName).conflicts("action"))
    .option("--action", "the Action runs the gates, with no App")
    .option(...REPO);
}

function appName(typed: string): string {
  const name = typed
    .trim()
    .toLowerCase()
    .replace(/\[bot\]$/, "");
  if (/^(?:[1-9]\d{0,14}|(?!\d+$)[\w-]+)$/.test(name)) return name;
  throw new InvalidArgumentError("Expected an App ID, or the name in the App's URL.");
}

function gateList(typed: string, earlier: Gate[] = []): Gate[] {
  const named = typed.split(",").map((name) => {
    const gate = GATES.find((known) => [known, checkName(known)].some((one) => one === name.trim().toLowerCase()));
    if (!gate) throw new InvalidArgumentError(`The gates are ${GATES.join(", ")}.`);
    return gate;
  });
  return [...earlier, ...named];
}

function addressList(typed: string, earlier: string[] = []): string[] {
  if (!/^[^\s@,<>]+@[^\s@,<>]+$/.test(typed.trim())) throw new InvalidArgumentError("Expected one email address.");
  return [...earlier, typed.trim()];
}

function source(typed: string): Source {
  const parsed = parseSource(typed);
  if (parsed) return parsed;
  throw new InvalidArgumentError(
    "Expected owner/name or owner/name@ref: the repository that you got Teamgate from. The GitHub account named teamgate belongs to an unrelated company.",
  );
}

const seconds = wholeNumber(9999, "a whole number from 1 to 9999");

export const ADOPTION_COMMANDS: readonly CommandEntry[] = [
  {
    name: "init",
    summary: "propose a team file and settings from the repository's history",
    declare: (command) =>
      command
        .option("--observe", "start with gates that say what they would decide, and block nobody")
        .option("--no-team", "write no team file, for red markers alone")
        .option("--workflow", "also write the workflows that run the Action")
        .option(
          "--from <owner/name[@ref]>",
          "the repository that the workflows take the Action from (default: where this copy came from)",
          source,
        )
        .option("--human <address>", "list this address as human without asking; may be repeated", addressList)
        .option("--dry-run", "write nothing"),
    exits: {
      done: [0, "every file was written, or was there already"],
      stopped: [130, "a question was interrupted, and nothing was written"],
      "not-a-repo": [2, "not inside a git repository"],
      range: [2, "a shallow clone hides part of the history"],
      file: [2, "a file cannot be read or written"],
      "file-invalid": [2, "the existing team file or settings are not valid"],
    },
    run: async (command) => (await import("../run/init.js")).init(command.opts()),
  },
  {
    name: "protect",
    summary: "make the gates required checks, and lock the ledger's branch",
    declare: (command) =>
      withHost(command)
        .option("--gates <list>", `the gates to add to those required (default: ${GATES.join(",")})`, gateList)
        .option(...DRY_RUN),
    exits: {
      protected: [0, "the rulesets are in place"],
      planned: [0, "a dry run found something to change"],
      ...HOSTED,
      app: [2, "there is no App of that name, the token cannot see it, or it is not installed"],
      denied: DENIED,
      workflow: [2, "the workflow that posts the gates does not name Teamgate's repository"],
      observed: [2, "a gate to be required is under policies.observe"],
      stale: [2, "an open pull request still shows an Observing: pass"],
      branches: [2, "a ruleset cannot express the integration branches"],
    },
    run: async (command) => (await import("../run/protect.js")).protect(command.opts()),
  },
  {
    name: "unprotect",
    summary: "remove the rulesets that protect made, and keep the ledger",
    declare: (command) =>
      command
        .option("--gates <list>", "stop requiring only these gates, and leave the ledger locked", gateList)
        .option(...REPO)
        .option(...DRY_RUN),
    exits: {
      unprotected: [0, "it was removed, or was not there"],
      planned: [0, "a dry run found something to remove"],
      token: HOSTED.token,
      github: HOSTED.github,
      denied: DENIED,
    },
    run: async (command) => (await import("../run/protect.js")).unprotect(command.opts()),
  },
  {
    name: "doctor",
    summary: "find what weakens the gates or keeps them from reporting",
    isSilent: true,
    declare: (command) =>
      withHost(command).option("--local", "check only this checkout's commands and hooks, which needs no token"),
    exits: {
      healthy: [0, "no problem was found; there may be warnings, and checks that could not be made"],
      problems: [1, "there is a problem"],
      "not-a-repo": [2, "--local was given outside a git repository"],
      ...HOSTED,
      app: [2, "there is no App of that name, or the token cannot see it"],
    },
    run: async (command) => (await import("../run/doctor.js")).doctor(command.opts()),
  },
  {
    name: "selftest",
    summary: "try every gate on a scratch repository, and report what worked",
    declare: (command) =>
      command
        .requiredOption("--repo <owner/name>", "a repository with only a README, and the App or the Action")
        .option("--step-seconds <n>", "how long a step waits before it fails", seconds, 180),
    exits: {
      held: [0, "every assumption that was tried held"],
      failed: [1, "an assumption failed, or the clean-up left something"],
      token: HOSTED.token,
      denied: [2, "the token does not have admin access"],
      "not-scratch": [2, "the repository is empty, holds other work, or is already protected; nothing was written"],
      github: HOSTED.github,
      ...STOPPED,
    },
    run: async (command) => (await import("../run/selftest.js")).selftest(command.opts()),
  },
  {
    name: "serve",
    summary: "run the GitHub App, or with no credentials the page that registers it",
    exits: {
      stopped: [0, "the App stopped when it was told to"],
      failed: [2, "the App could not start, or crashed; it says why above"],
    },
    run: async (command) => (await import("../run/serve.js")).serve(command.opts()),
  },
];
