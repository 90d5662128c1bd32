import { fork } from "node:child_process";
import { once } from "node:events";
import { Failure } from "../../core/base/failure.js";
import type { ServeReport } from "../../schema/generated/reports/serve.js";
import type { Outcome } from "../cli/command.js";

const STOPS = ["SIGTERM", "SIGINT"] as const;

export async function serve({ json }: { json?: boolean }): Promise<Outcome> {
  // This code runs from dist/cli. With --json, the standard output is kept for the report.
  const app = fork(`${import.meta.dirname}/../app/main.js`, { stdio: ["ignore", json ? 2 : 1, 2, "ipc"] });
  for (const signal of STOPS) process.on(signal, () => app.kill(signal));
  const [code, signal] = await once(app, "exit");
  if (code !== 0 && !STOPS.includes(signal))
    throw new Failure("failed", "the App could not start, or crashed", "correct the error above, and run this again");
  const report: ServeReport = { schema: { name: "teamgate.serve", version: 1 } };
  return { exit: "stopped", text: "", json: report };
}
