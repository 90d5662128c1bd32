import type { CommandEntry, CommandSpec } from "../cli/command.js";
import { ADOPTION_COMMANDS } from "./adoption.js";
import { AGENT_COMMANDS } from "./agents.js";
import { GUARD_COMMANDS } from "./guards.js";
import { LOCAL_GATES } from "./local-gates.js";
import { PULL_REQUEST_COMMANDS } from "./pull-requests.js";
import { ROUND_COMMANDS } from "./round.js";
import { SIGNATURE_COMMANDS } from "./signatures.js";

/** Every command, in the order of `--help`. The help, the reference and the exit-code contract are all made from this. */
export const COMMANDS: readonly CommandSpec[] = [
  ...inGroup("Set up", ADOPTION_COMMANDS),
  ...inGroup("Check signatures", SIGNATURE_COMMANDS),
  ...inGroup("Pull requests", PULL_REQUEST_COMMANDS),
  ...inGroup("Agents", AGENT_COMMANDS),
  ...inGroup("Local gates", LOCAL_GATES),
  ...inGroup("Suite guards", GUARD_COMMANDS),
  ...inGroup("Rounds", ROUND_COMMANDS),
];

function inGroup(group: string, entries: readonly CommandEntry[]): CommandSpec[] {
  return entries.map((entry) => {
    const id = entry.name.replace(" ", "-");
    return { id, report: id, group, ...entry };
  });
}
