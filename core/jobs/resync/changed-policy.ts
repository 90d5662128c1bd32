import { digestOf } from "../../base/digest.js";
import { attempt, isRetryable } from "../../base/failure.js";
import type { JobOf } from "../../context/job.js";
import { readObserving } from "../../context/read-observing.js";
import { policyAt, type RepoContext } from "../../context/repo-context.js";
import { loadPolicy } from "../../policy/load-policy.js";
import { isObserved } from "../../verdict/observed.js";
import { GATES } from "../../verdict/verdict.js";
import { hasPostedOn } from "../publish.js";

const PULLS_SAMPLED = 10;

/** After a push to the default branch: only a changed policy is worth a resync. */
export async function checkPolicy(context: RepoContext): Promise<void> {
  if ((await context.resyncState?.recall())?.policy !== (await policyFingerprint(context)))
    context.enqueue({ kind: "resync" });
}

/**
 * The Action remembers no policy, so it compares the one before a push with the one after. Passes given under the old
 * policy would otherwise stand until the next scheduled run, which remains the fallback if a read fails here.
 */
export async function checkPushedPolicy(context: RepoContext, { branch, before, after }: JobOf<"push">): Promise<void> {
  if (!context.writes.results || branch !== context.about.defaultBranch || /^0+$/.test(before)) return;
  await attempt(async () => {
    if ((await fingerprintAt(context, before)) === (await fingerprintAt(context, after))) return;
    const earlier = await readObserving(policyAt(context, () => before));
    const switched = GATES.some((gate) => earlier.gates.includes(gate) !== isObserved(context.policy, gate));
    if (switched || (await hasPostedVerdicts(context))) context.enqueue({ kind: "resync" });
  });
}

/** A workflow that only checks pushes has no verdicts to correct, and may have no right to post any. */
async function hasPostedVerdicts(context: RepoContext): Promise<boolean> {
  const newest = (await context.repo.pulls.open()).toSorted((a, b) => b.number - a.number).slice(0, PULLS_SAMPLED);
  for (const { head } of newest) if (await hasPostedOn(context, head.sha)) return true;
  return false;
}

/** A digest of every file that makes up the policy, including inherited ones. */
export async function policyFingerprint(context: RepoContext): Promise<string> {
  if (context.policyError && isRetryable(context.policyError)) throw context.policyError;
  const tip = await context.tipOf(context.about.defaultBranch);
  if (!tip || context.policyError) return digestOf(context.policyError?.message ?? null);
  return fingerprintAt(context, tip);
}

async function fingerprintAt(context: RepoContext, commit: string): Promise<string> {
  const source = policyAt(context, () => commit);
  const texts: string[] = [];
  const noted = (name: string, text: string | null): string | null => {
    texts.push(`${name}\n${text}`);
    return text;
  };
  await loadPolicy({
    read: async (path) => noted(path, await source.read(path)),
    readElsewhere: async (repository, path) => noted(repository, await source.readElsewhere(repository, path)),
  });
  return digestOf([context.about.defaultBranch, texts.sort()]);
}
