import { setTimeout as sleep } from "node:timers/promises";
import { printable } from "../../core/base/strings.js";
import type { Surroundings } from "../../core/local/selftest/player.js";
import { describeSelftest } from "../../core/local/selftest/report.js";
import { runSelftest } from "../../core/local/selftest/run-selftest.js";
import { interruptible } from "../../core/local/system/processes.js";
import manifest from "../../package.json" with { type: "json" };
import type { SelftestReport } from "../../schema/generated/reports/selftest.js";
import type { Outcome } from "../cli/command.js";
import { connectWithToken, explainUnseen, repositoryOn } from "../github.js";

export async function selftest({ repo, stepSeconds }: { repo: string; stepSeconds: number }): Promise<Outcome> {
  const api = await connectWithToken(repo);
  const around: Surroundings = {
    limitMs: stepSeconds * 1000,
    now: Date.now,
    pause: sleep,
    say: (line) => process.stderr.write(`${printable(line)}\n`),
  };
  // A closed terminal must not crash the clean-up.
  process.stderr.on("error", () => {});
  return interruptible(async (signal) => {
    around.say(`Testing ${repo}. Each step gives up after ${stepSeconds} s. Ctrl-C stops and cleans up.\n`);
    const isPublicServer = api.client.request.endpoint.DEFAULTS.baseUrl === "https://api.github.com";
    const result = await runSelftest(api, repositoryOn(api), around, signal).catch(explainUnseen(repo));
    const json: SelftestReport = {
      schema: { name: "teamgate.selftest", version: 1 },
      version: manifest.version,
      // The report is for pasting in public, so it names no private server.
      server: isPublicServer ? "github.com" : "another server",
      ...result,
    };
    const text = describeSelftest(json);
    if (signal.aborted) return { exit: signal.reason === "SIGINT" ? "interrupted" : "terminated", text, json };
    const failed = result.left_over.length > 0 || result.assumptions.some(({ state }) => state === "failed");
    return { exit: failed ? "failed" : "held", text, json };
  });
}
