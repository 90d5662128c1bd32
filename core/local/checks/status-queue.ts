import { dig } from "../../base/documents/conform.js";
import { messageOf } from "../../base/failure.js";
import { counted } from "../../base/strings.js";
import { SUITE_STATUS } from "../../context/rules/check-reports.js";
import type { LocalContext } from "./local-context.js";
import { acquireAny } from "./slots.js";

const STATUSES = {
  GREEN: ["success", "passed"],
  RED: ["failure", "failed"],
  ERROR: ["error", "could not run"],
  "NO REPORT": ["failure", "ended without a report"],
} as const;
/** A commit that has not reached GitHub by then has most likely been rebased away. */
const KEEP_MS = 14 * 24 * 3600_000;
const WAIT_MS = 30_000;

/** Queues a `teamgate/suite` status as the file `outbox/<time>-<commit>-<state>`, which holds its description. */
export async function queueStatus(
  local: LocalContext,
  commit: string,
  what: string,
  verdict: keyof typeof STATUSES,
): Promise<void> {
  const [state, outcome] = STATUSES[verdict];
  if (local.github) await local.notes.write(`outbox/${Date.now()}-${commit}-${state}`, `${what} ${outcome}`);
}

/** Drops a commit's queued failures, so that a marker cleared locally is not raised on GitHub afterwards. */
export async function withdrawFailures({ notes }: LocalContext, commit: string): Promise<void> {
  for (const name of await notes.list("outbox")) {
    if (name.endsWith(`-${commit}-failure`)) await notes.remove(`outbox/${name}`);
  }
}

/** Posts what is queued, oldest first. What cannot be posted stays for the next call. */
export async function postStatuses(local: LocalContext): Promise<void> {
  const { notes, locks, say } = local;
  if (!local.github || local.signal.aborted || (await notes.list("outbox")).length === 0) return;
  await using lock = await acquireAny({ locks }, ["outbox"], WAIT_MS);
  if (lock) await postQueued(local).catch((error) => say(`warning: could not post to GitHub: ${messageOf(error)}`));
  const left = (await notes.list("outbox")).length;
  if (left > 0) say(`${counted(left, "result")} will be posted to GitHub later`);
}

async function postQueued({ notes, github }: LocalContext): Promise<void> {
  const results = await github?.();
  const notOnGitHub = new Set<string>();
  for (const name of await notes.list("outbox")) {
    const [time, commit = "", word] = name.split("-");
    const state = Object.values(STATUSES).find(([known]) => known === word)?.[0];
    const description = await notes.read(`outbox/${name}`);
    if (!state || description === null || notOnGitHub.has(commit)) continue;
    try {
      await results?.postStatus(commit, { name: SUITE_STATUS, state, description, url: null });
    } catch (error) {
      // GitHub answers 422 for a commit that it does not have yet.
      if (dig(error, "status") !== 422) throw error;
      if (Date.now() - Number(time) < KEEP_MS) notOnGitHub.add(commit);
    }
    if (!notOnGitHub.has(commit)) await notes.remove(`outbox/${name}`);
  }
}
