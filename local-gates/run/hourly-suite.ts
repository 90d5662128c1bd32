import { hourlyPass } from "../../core/flows/local/hourly-suite.js";
import { commandFor, type Paces, stopIfAborted } from "../../core/flows/local/paces.js";
import { messageOf } from "../../core/report/failure.js";
import type { Outcome } from "../cli/command.js";
import { pacesFor, withPaces } from "../paces.js";
import { openProject } from "../project.js";
import { outcomeOf } from "./hub-sweep.js";

export function runHourlySuite({ loop = false, force = false }: { loop?: boolean; force?: boolean }): Promise<Outcome> {
  return withPaces(async (paces) =>
    loop ? repeat(paces, force) : outcomeOf(await hourlyPass(paces, { force }), paces.notes.dir),
  );
}

/** Ends only by a signal. The settings are read again for each pass, and a pass that cannot run is only reported. */
async function repeat(first: Paces, force: boolean): Promise<never> {
  const { machine, knobs, notes, signal, say } = first;
  commandFor(first, "suite");
  for (let count = 0; ; count += 1) {
    const due = machine.now().getTime() + knobs.hourlyIntervalMs;
    try {
      const paces = pacesFor(await openProject(), signal);
      say(outcomeOf(await hourlyPass(paces, { force: force && count === 0 }), notes.dir).text);
    } catch (error) {
      say(`hourly suite ERROR: ${messageOf(error)}`);
    }
    await machine.sleep(Math.max(due - machine.now().getTime(), 0), signal);
    stopIfAborted(signal);
  }
}
