import picomatch from "picomatch";
import { Failure } from "../../base/failure.js";
import type { Settings } from "../../policy/settings.js";
import type { ListedBranch, Worktree } from "../system/git/worktree.js";
import type { EnvOptions } from "./rules/env-options.js";

/** A worktree, with the settings and environment options that apply to it. */
export interface WorktreeContext {
  worktree: Worktree;
  settings: Settings;
  envOptions: EnvOptions;
  /** The open round's branch, if any. It takes priority over the integration branches in the settings. */
  roundBranch(): Promise<string | null>;
}

export interface Branch {
  /** As a person would type it. */
  ref: string;
  /** Without a remote's name: `main` for `origin/main`. */
  name: string;
  commit: string;
  isRemote: boolean;
}

/** The default branch: `origin/HEAD`, or else main or master. A remote's branch is preferred to a local one. */
export async function trunkOf(worktree: Worktree): Promise<Branch | null> {
  return trunkAmong(await worktree.branches());
}

export function trunkAmong(all: readonly ListedBranch[]): Branch | null {
  const patterns = [
    /^refs\/remotes\/origin\/(HEAD)$/,
    ...["remotes/origin", "remotes/[^/]+", "heads"].flatMap((home) =>
      ["main", "master"].map((name) => new RegExp(`^refs/${home}/${name}$`)),
    ),
  ];
  const [found] = patterns.flatMap((pattern) => all.filter(({ ref }) => pattern.test(ref)));
  return found ? branchOf(found.target || found.ref, found.commit) : null;
}

/**
 * The default branch's name, and its newest commit that HEAD contains. A topic branch's own commits are left out
 * because they may be squashed away. If there is no default branch, the checked-out branch is used.
 */
export async function forkFromTrunk(worktree: Worktree): Promise<{ branch: string; commit: string | null }> {
  const [trunk, current] = await Promise.all([trunkOf(worktree), worktree.branch()]);
  const fork = trunk && trunk.name !== current ? await worktree.mergeBase(trunk.commit, "HEAD") : null;
  return { branch: trunk?.name ?? current ?? "main", commit: fork ?? (await worktree.resolve("HEAD")) };
}

/** The integration branches that exist. A local branch comes before its copy on origin. */
async function integrationBranches(context: WorktreeContext): Promise<Branch[]> {
  const { worktree, settings, envOptions } = context;
  if (envOptions.integration) {
    const found = await Promise.all(envOptions.integration.map((ref) => findBranch(worktree, ref)));
    return found.flatMap((branch) => branch ?? []);
  }
  const round = await openRoundBranch(context);
  const named = settings.integration ? await branchesMatching(worktree, settings.integration) : [];
  return round ? [round, ...named] : named;
}

async function openRoundBranch({ worktree, roundBranch }: WorktreeContext): Promise<Branch | null> {
  const name = await roundBranch();
  return name === null ? null : findBranch(worktree, `refs/heads/${name}`);
}

/** The first integration branch, or else the default branch. Of a local and a remote one, whichever is ahead. */
export async function tipOf(context: WorktreeContext): Promise<Branch | null> {
  const { worktree, settings, envOptions } = context;
  if (envOptions.integration) return findBranch(worktree, envOptions.integration[0] ?? "");
  const round = await openRoundBranch(context);
  if (round) return round;
  const globs = settings.integration ?? [(await trunkOf(worktree))?.name ?? "main"];
  const [first, ...rest] = await branchesMatching(worktree, globs);
  const remoteCopy = rest.find(({ name }) => name === first?.name);
  return first && remoteCopy && (await worktree.isAncestor(first.commit, remoteCopy.commit))
    ? remoteCopy
    : (first ?? null);
}

export async function findBranch(worktree: Worktree, ref: string): Promise<Branch | null> {
  const commit = await worktree.resolve(ref);
  return commit ? branchOf(ref, commit) : null;
}

/** The merge base of HEAD and `ref`. Without a ref, the newest merge base with an integration or default branch. */
export async function baseOf(context: WorktreeContext, ref: string | null): Promise<string> {
  const { worktree } = context;
  const forkFrom = async (commit: string | undefined, name: string): Promise<string> => {
    const fork = commit && (await worktree.mergeBase(commit, "HEAD"));
    if (fork) return fork;
    const repair =
      "run git fetch (with --unshallow in a shallow clone), or set GATE_BASE to the branch to compare with";
    throw new Failure("base", `${name} does not exist in this clone, or shares no commit with HEAD`, repair);
  };
  if (ref !== null) return forkFrom(ref, ref);

  const [trunk, integration] = await Promise.all([trunkOf(worktree), integrationBranches(context)]);
  const current = integration.length > 0 ? await worktree.branch() : null;
  let newest = trunk && (await worktree.mergeBase(trunk.commit, "HEAD"));
  // Skip the checked-out branch: comparing it with itself would show no change.
  for (const { commit } of integration.filter(({ name, isRemote }) => isRemote || name !== current)) {
    const fork = await worktree.mergeBase(commit, "HEAD");
    if (fork && !(newest && (await worktree.isAncestor(fork, newest)))) newest = fork;
  }
  return newest ?? forkFrom(undefined, `origin/${trunk?.name ?? "main"}`);
}

async function branchesMatching(worktree: Worktree, globs: readonly string[]): Promise<Branch[]> {
  const all = (await worktree.branches())
    .filter(({ ref, target }) => !target && /^refs\/(heads|remotes\/origin)\//.test(ref))
    .map(({ ref, commit }) => branchOf(ref, commit));
  return globs.flatMap((glob) => all.filter(({ name }) => picomatch.isMatch(name, glob)));
}

export function branchOf(ref: string, commit: string): Branch {
  const remote = /^(?:refs\/remotes\/[^/]+|origin)\//;
  const name = ref.replace(/^refs\/heads\//, "").replace(remote, "");
  return { ref: ref.replace(/^refs\/(heads|remotes)\//, ""), name, commit, isRemote: remote.test(ref) };
}
