import { messageOf } from "../../core/base/failure.js";
import { hourlyPass } from "../../core/local/checks/hourly-suite.js";
import { commandFor, type LocalContext, stopIfAborted } from "../../core/local/checks/local-context.js";
import { pause } from "../../core/local/system/processes.js";
import type { Outcome } from "../cli/command.js";
import { localContextFor, withLocalContext } from "../local-context.js";
import { openProject } from "../project.js";
import { outcomeOf } from "./hub-sweep.js";

export function runHourlySuite({ loop = false, force = false }: { loop?: boolean; force?: boolean }): Promise<Outcome> {
  return withLocalContext(async (local) =>
    loop ? repeat(local, force) : outcomeOf(await hourlyPass(local, { force })),
  );
}

/** Loops until a signal arrives. Each pass reloads the settings, and an error does not end the loop. */
async function repeat(first: LocalContext, force: boolean): Promise<never> {
  const { envOptions, signal, say } = first;
  commandFor(first, "suite");
  for (let count = 0; ; count += 1) {
    const due = Date.now() + envOptions.hourlyIntervalMs;
    try {
      const local = localContextFor(await openProject(), signal);
      say(outcomeOf(await hourlyPass(local, { force: force && count === 0 })).text);
    } catch (error) {
      say(`hourly suite ERROR: ${messageOf(error)}`);
    }
    await pause(due - Date.now(), signal);
    stopIfAborted(signal);
  }
}
