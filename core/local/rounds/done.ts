import { type LocalContext, runShown } from "../checks/local-context.js";
import { timed } from "./record.js";
import type { RoundHost } from "./round-host.js";

/** Runs the commands of `done.batch` or `done.release` in a worktree. Gives the first failure, or null. */
export async function doneFailure(
  host: RoundHost,
  there: LocalContext,
  kind: "batch" | "release",
  subject: string,
): Promise<string | null> {
  const { settings } = host;
  const entries = settings.policies.done[kind] ?? [];
  if (entries.length === 0) return null;
  return timed(host, { name: `done.${kind}`, subject }, async () => {
    for (const entry of entries) {
      const command = entry === "typecheck" || entry === "suite" ? settings.gates[entry] : entry;
      if (!command) return `policies.done.${kind} lists ${entry}, but the settings have no gates.${entry} command`;
      const { code } = await runShown(host, command, there.worktree.root);
      if (code !== 0) return `${command} exited with ${code}, and policies.done.${kind} requires it to pass`;
    }
    return null;
  });
}
