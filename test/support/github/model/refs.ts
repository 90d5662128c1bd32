import { pushJson } from "../payloads/commits.js";
import { emit } from "./emit.js";
import { wasIn } from "./lags.js";
import { followBranch } from "./pulls.js";
import { type Actor, branchOf, type Repo } from "./state.js";

/** Moves, creates or (with no sha) deletes a ref, with all that follows from it. Protection is the caller's to check. */
export function setRef(repo: Repo, by: Actor, ref: string, sha?: string) {
  const before = repo.refs.get(ref);
  if (before === sha) return;
  repo.mirror?.push(ref, sha);
  repo.world.lags.note("ref", ref, () => wasIn(repo, "refs", ref));
  // Every push changes the time, even two within a second.
  repo.pushed = Math.max(repo.pushed + 1, repo.world.clock.seconds());
  repo.activity.push({ ref, before, after: sha, at: repo.world.clock.iso() });
  if (sha) repo.refs.set(ref, sha);
  else repo.refs.delete(ref);
  if (/^refs\/(heads|tags)\//.test(ref)) emit(repo, by, "push", () => pushJson(repo, by, ref, before, sha));
  const branch = branchOf(ref);
  if (branch) followBranch(repo, by, branch, sha);
}
