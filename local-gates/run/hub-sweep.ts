import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { Failure } from "../../core/base/failure.js";
import { hubSweep } from "../../core/local/checks/hub-sweep.js";
import type { PassResult } from "../../core/local/checks/pass.js";
import { howToClear } from "../../core/local/checks/rules/marker.js";
import { QUEUE, readQueued } from "../../core/local/checks/sweep-queue.js";
import { Notes } from "../../core/local/system/notes.js";
import type { SuitePassReport } from "../../schema/generated/reports/suite-pass.js";
import type { Outcome } from "../cli/command.js";
import { withLocalContext } from "../local-context.js";

const EXITS = { GREEN: "green", SKIPPED: "skipped", RED: "red", "NO REPORT": "no-report", ERROR: "error" } as const;

export async function runHubSweep(queueDir: string): Promise<Outcome> {
  const [, dir, key] = new RegExp(`^(.+)/${QUEUE}/([^/]+)$`, "s").exec(resolve(queueDir)) ?? [];
  if (!dir || !key)
    throw new Failure(
      "no-queue",
      `${queueDir} is not a folder in ${QUEUE}`,
      "run teamgate light-check, which queues and starts a sweep by itself",
    );
  // Use the settings of the worktree that queued the sweep, if it still exists.
  const { top } = await readQueued(new Notes(dir), key);
  if (top && existsSync(top)) process.chdir(top);
  return withLocalContext(async (local) => {
    process.chdir(local.home);
    return outcomeOf(await hubSweep(local, key));
  }, dir);
}

export function outcomeOf(pass: PassResult): Outcome {
  const { verdict, message, failures, marker, report } = pass;
  const json: SuitePassReport = { schema: { name: "teamgate.suite-pass", version: 1 }, ...pass };
  const lines = [message, ...failures.map((file) => `  ${file}`)];
  if (report) lines.push(`report: ${report}`);
  if (marker) lines.push(`marker: ${marker}`, howToClear(marker));
  return { exit: EXITS[verdict], text: lines.join("\n"), json };
}
