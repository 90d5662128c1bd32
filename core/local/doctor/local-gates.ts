import { join } from "node:path";
import { readText } from "../../adapters/read-text.js";
import { type Policy, SETTINGS_PATH } from "../../policy/policy.js";
import { trunkOf, type WorktreeContext } from "../checks/branches.js";
import { installAdvice, lacksDependencies } from "../checks/not-installed.js";
import { noRemoteTrunk } from "../checks/push-checks.js";
import { COMMAND_KEYS } from "../init/rules/gate-commands.js";
import type { HookName } from "../system/git/hook-scripts.js";
import { missingSetUp, placeOfHook } from "../system/git/hooks.js";
import { listsScript } from "../system/git/lefthook.js";
import { hasProgram } from "../system/has-program.js";
import { type Diagnosis, fine, orFine, problem, warning } from "./rules/diagnosis.js";

const CALLS_TEAMGATE = { "pre-push": /push-gate/, "commit-msg": /teamgate.* hook run/ };
const SHELL_WORDS = /^(?:cd|for|if|while|set|export|source|exec|exit|command|eval|trap|umask|ulimit|unset|case|time)$/;

/**
 * Checks that the local gates can run in this worktree. It runs none of their commands, and needs no network.
 * They and the hooks are optional, so `notSetUp` decides how to report one that nobody has set up.
 */
export async function diagnoseLocal(
  context: WorktreeContext,
  policy: Policy,
  notSetUp: typeof warning,
): Promise<Diagnosis[]> {
  const { root } = context.worktree;
  const mustSign = policy.requiresSignatures && policy.settings.attribution === "signature";
  return [
    ...(await diagnoseCommands(context, notSetUp)),
    await diagnoseBase(context),
    await diagnoseHook(root, "pre-push", notSetUp),
    ...(mustSign ? [await diagnoseHook(root, "commit-msg", notSetUp)] : []),
  ];
}

async function diagnoseCommands(context: WorktreeContext, notSetUp: typeof warning): Promise<Diagnosis[]> {
  const { gates } = context.settings;
  const found: Diagnosis[] = [];
  if (!gates.test && !gates.suite && !gates.packages) {
    const repair = `to use them, set gates.test and gates.suite in ${SETTINGS_PATH}`;
    return [notSetUp("local-commands", "the optional local gates have no test command", repair)];
  }
  if (!gates.test && !gates.packages && gates.unaccounted !== "suite") {
    const message = "gates.test is not set, so the push gate may pass without running a test";
    found.push(warning("local-commands", message, `set gates.unaccounted to suite in ${SETTINGS_PATH}`));
  }
  if (lacksDependencies(context)) {
    const message = "the optional local gates cannot run, as this worktree has no node_modules folder";
    found.push(problem("local-commands", message, installAdvice(context)));
  }
  for (const key of COMMAND_KEYS) {
    const program = await absentProgram(context.worktree.root, gates[key] ?? "");
    if (!program) continue;
    const repair = `install it, or correct the command in ${SETTINGS_PATH}`;
    found.push(problem("local-commands", `gates.${key} starts ${program}, which was not found`, repair));
  }
  return orFine(found, "local-commands", "the gates' commands are set, and the programs they start with exist");
}

/** The command's first word, if that is a plain program name and there is no such program. */
async function absentProgram(root: string, command: string): Promise<string | null> {
  const program = /^([\w./-]{2,})(?:\s|$)/.exec(command)?.[1];
  if (!program || SHELL_WORDS.test(program)) return null;
  return (await hasProgram(/^[^/].*\//.test(program) ? join(root, program) : program)) ? null : program;
}

async function diagnoseBase({ worktree }: WorktreeContext): Promise<Diagnosis> {
  const trunk = await trunkOf(worktree);
  if (trunk?.isRemote) return fine("local-base", `the push gate compares with ${trunk.ref}`);
  const { message, repair } = noRemoteTrunk(trunk);
  return problem("local-base", message, repair ?? "git fetch origin");
}

async function diagnoseHook(root: string, name: HookName, notSetUp: typeof warning): Promise<Diagnosis> {
  const place = await placeOfHook(root, name);
  const { entry, path, lefthook } = place;
  const install = `teamgate hook install${name === "pre-push" ? " --push" : ""}`;
  const calls = (text: string | null): boolean => CALLS_TEAMGATE[name].test(text ?? "");
  const isInScript = calls(await readText(path, "threw")) && (!lefthook || listsScript(lefthook, name));
  if (!isInScript && !calls(lefthook && JSON.stringify(lefthook.config.get(name))))
    return notSetUp("local-hooks", `the optional ${name} hook is not installed here`, `to use it, run ${install}`);
  const repair = (await missingSetUp(place)) ?? ((await hasProgram(entry)) ? null : `run ${install}`);
  return repair
    ? problem("local-hooks", `git skips the ${name} hook in this worktree`, repair)
    : fine("local-hooks", `the ${name} hook runs Teamgate`);
}
