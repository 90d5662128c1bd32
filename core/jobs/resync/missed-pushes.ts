import type { ResyncContext } from "./resync-context.js";

/** Enqueues an audit of each push that no webhook reported. `line` is the first-parent history, newest first. */
export async function enqueueAudits(
  resyncContext: ResyncContext,
  branch: string,
  line: readonly string[],
): Promise<void> {
  const { context, fingerprints, enqueueInBackground } = resyncContext;
  const { memory } = context;
  const [tip] = line;
  if (!memory || !tip) return;
  // Stop at a commit already visited, as a force-push can move the branch back to one.
  const visited = new Set([tip]);
  for (let at = fingerprints.before[`tip ${branch}`] ?? tip; !visited.has(at); ) {
    visited.add(at);
    const fromWebhook = await memory.pushFrom(branch, at);
    let next = fromWebhook;
    for (const later of line.slice(1, Math.max(line.indexOf(at), 0)).reverse())
      next ??= (await memory.pushFrom(branch, later)) && later;
    next ??= tip;
    if (!fromWebhook) enqueueInBackground({ kind: "audit", branch, before: at, after: next });
    at = next;
  }
}
