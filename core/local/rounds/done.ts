import { type LocalContext, runShown } from "../checks/local-context.js";
import { record, startTiming } from "./record.js";
import type { RoundHost } from "./round-host.js";

type Kind = "batch" | "release";

/** Runs the commands of `done.batch` or `done.release` in a worktree. Gives the first failure, or null. */
export async function doneFailure(
  host: RoundHost,
  there: LocalContext,
  kind: Kind,
  subject: string,
): Promise<string | null> {
  if (!host.settings.policies.done[kind]?.length) return null;
  const timing = startTiming(`done.${kind}`);
  const failure = await firstFailure(there, kind);
  await record(host, timing(subject));
  return failure;
}

async function firstFailure(there: LocalContext, kind: Kind): Promise<string | null> {
  const { policies, gates } = there.settings;
  for (const entry of policies.done[kind] ?? []) {
    const command = entry === "typecheck" || entry === "suite" ? gates[entry] : entry;
    if (!command) return `policies.done.${kind} lists ${entry}, but the settings have no gates.${entry} command`;
    const { code } = await runShown(there, command, there.worktree.root);
    if (code !== 0) return `${command} exited with ${code}, and policies.done.${kind} requires it to pass`;
  }
  return null;
}
