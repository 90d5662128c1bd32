import { Failure, messageOf } from "../../base/failure.js";
import { trunkOf } from "./branches.js";
import type { LocalContext } from "./local-context.js";
import { checkForPush, type PushChecks, refuseTrunk, requirePushable } from "./push-checks.js";
import type { PushRequest, RefUpdate } from "./rules/push-request.js";
import { postStatuses } from "./status-queue.js";

interface PushGate extends PushChecks {
  /** The exit code of `git push`. Null when it was not run. */
  pushCode: number | null;
}

/** Checks HEAD, then pushes it by its hash, so that a commit made during the checks is not pushed unchecked. */
export async function pushGate(local: LocalContext, request: PushRequest): Promise<PushGate> {
  const { worktree, clone } = local;
  const target = await requirePushable(local);
  const { branch, commit, trunk } = target;
  const refs = request.refspecs.map((spec) => ({ ...spec, target: spec.target ?? `refs/heads/${branch}` }));
  for (const ref of refs) {
    refuseTrunk(ref.target, trunk);
    if ((await worktree.resolve(ref.source)) !== commit) throw notHead(ref.source || "a deletion");
  }
  const checks = await checkForPush(local, target);
  if (checks.failure) return { ...checks, pushCode: null };

  const remote = request.remote ?? (await clone.remoteOf(branch));
  const refspecs = refs.map((ref) => `${ref.force ? "+" : ""}${commit}:${ref.target}`);
  const pushCode = await clone.push([...request.flags, "--no-follow-tags", "--", remote, ...refspecs], commit);
  if (pushCode === 0 && !request.isDryRun) {
    // Git sets no upstream when the source is a hash.
    if (request.setsUpstream && refs[0]) {
      await clone.setUpstream(branch, remote, refs[0].target).catch((error: unknown) => {
        local.say(`warning: the commit was pushed, but the branch's upstream was not set: ${messageOf(error)}`);
      });
    }
    await postStatuses(local);
  }
  return { ...checks, pushCode };
}

/**
 * Runs the push gate's checks from a pre-push hook, and leaves the push to git. Returns null when the push sends
 * nothing new. `checked` is a commit that the push gate has just passed and is now pushing.
 */
export async function prePush(
  local: LocalContext,
  updates: readonly RefUpdate[],
  checked?: string,
): Promise<PushGate | null> {
  const { worktree } = local;
  const [trunk, head] = await Promise.all([trunkOf(worktree), worktree.resolve("HEAD")]);
  let sendsHead = updates.length === 0 && head !== checked && (await checksHeadInstead(local));
  for (const { object, target } of updates) {
    refuseTrunk(target, trunk);
    if (object === null || object === checked) continue;
    const commit = await worktree.resolve(object);
    const isTag = target.startsWith("refs/tags/");
    if (isTag && commit && trunk?.isRemote && (await worktree.isAncestor(commit, trunk.commit))) continue;
    if (commit !== head) throw notHead(target);
    sendsHead = true;
  }
  if (!sendsHead) return null;
  return { ...(await checkForPush(local, await requirePushable(local))), pushCode: null };
}

/** No refs arrive when git has nothing to push, and also when a hook manager does not pass them on. */
async function checksHeadInstead({ history, say }: LocalContext): Promise<boolean> {
  const isUnpushed = (await history.count(["HEAD", "--not", "--remotes"])) > 0;
  const outcome = isUnpushed ? "so HEAD is checked instead" : "and HEAD is already pushed, so nothing was checked";
  say(`warning: no refs arrived on standard input, ${outcome}. If lefthook runs this hook, set use_stdin: true on it`);
  return isUnpushed;
}

function notHead(what: string): Failure {
  const message = `${what} is not the commit checked out here, and the push gate can only check that one`;
  return new Failure("not-head", message, "switch to the branch that you want to push, and push it alone");
}
