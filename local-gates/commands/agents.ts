import type { CommandEntry } from "../cli/command.js";
import { REPO } from "./shared.js";

export const AGENT_COMMANDS: readonly CommandEntry[] = [
  {
    name: "todo",
    summary: "list what is left to do on this branch, here and on GitHub",
    isSilent: true,
    declare: (command) =>
      command
        .option("--as <seat>", "the seat that asks (default: TEAMGATE_SEAT, or else the author)")
        .option("--base <ref>", "what the branch will be merged into (default: the default branch)")
        .option("--offline", "do not ask GitHub")
        .option(...REPO),
    exits: {
      clear: [0, "this seat has nothing to do, as far as could be checked"],
      pending: [1, "this seat has something to do"],
      "not-a-repo": [2, "not inside a git repository"],
      "file-invalid": [2, "the team file or the settings are not valid"],
      seat: [2, "there is no such seat"],
    },
    run: async (command) => (await import("../run/todo.js")).todo(command.opts()),
  },
  {
    name: "hook stop",
    id: "hook",
    summary: "keep an agent from stopping while it has something to do",
    // A host takes the exit code of an argument error as a block.
    declare: (command) => command.allowUnknownOption().allowExcessArguments(),
    exits: { answered: [0, "always, even on an error; the output says whether to stop"] },
    run: async () => (await import("../run/hook-stop.js")).hookStop(),
  },
  {
    name: "mcp",
    summary: "serve todo, findings, review, decline and claim over MCP",
    // It prints a report only if it cannot start.
    report: "error",
    exits: { closed: [0, "the host closed standard input"] },
    run: async () => (await import("../run/mcp.js")).mcp(),
  },
];
