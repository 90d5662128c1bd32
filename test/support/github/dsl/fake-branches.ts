import { diverge } from "../git/history.js";
import { DIRECTORY } from "../git/object-store.js";
import { setRef } from "../model/refs.js";
import { found } from "../model/refusal.js";
import { renameBranch, setDefaultBranch } from "../model/renames.js";
import { type Repo, resolve, tipOf } from "../model/state.js";
import { acting, type CommitSpec, pusherOf, writeCommit } from "./commit-spec.js";

export const fullRef = (branch: string) => (branch.startsWith("refs/") ? branch : `refs/heads/${branch}`);

/** The git side of a repository. Pushes made here are not held to its protection. */
export class FakeBranches {
  /** The fake's own record, for what the methods here do not reach. Changing it sends no event. */
  model: Repo;

  constructor(model: Repo) {
    this.model = model;
  }

  /** The sha of a branch or any other ref, or undefined when there is none. */
  tip(ref = "HEAD") {
    this.model.mirror?.pull();
    return resolve(this.model, ref);
  }

  protected sha = (ref = "HEAD") => found(this.tip(ref), `${this.model.fullName} has no ${ref}`);
  #tree = (ref: string) => this.model.git.commits.get(this.tip(ref) ?? "")?.tree ?? this.model.git.emptyTree;

  read(ref: string, path: string) {
    return this.model.git.blobs.get(this.model.git.entry(this.#tree(ref), path)?.sha ?? "")?.toString();
  }

  paths(ref: string) {
    return [...this.model.git.walk(this.#tree(ref))].filter(([, { mode }]) => mode !== DIRECTORY).map(([path]) => path);
  }

  /** Newest first. */
  log(ref = "HEAD") {
    return diverge(this.model.git, undefined, this.sha(ref)).ahead.toReversed();
  }

  /** One push, of one commit or several. A new branch starts at `from`: the default branch, or with null no history. */
  commit(
    branch: string,
    commits: (CommitSpec & { from?: string | null }) | (CommitSpec & { from?: string | null })[] = {},
  ) {
    const specs = [commits].flat();
    const usual = this.model.parent ? this.model.owner : branch === this.model.defaultBranch ? "maintainer" : "agents";
    const by = acting(this.model, pusherOf(specs.at(-1) ?? {}, usual));
    const from = specs[0]?.from;
    const source = new FakeBranches(this.model.parent ?? this.model);
    let sha = tipOf(this.model, branch) ?? (from === null ? undefined : from ? source.sha(from) : source.tip());
    for (const spec of specs) sha = writeCommit(this.model, branch, sha, spec, usual);
    setRef(this.model, by, `refs/heads/${branch}`, sha);
    return found(sha);
  }

  /** Points a branch, new or not, or a full ref at any commit. */
  forcePush(branch: string, to: string, by = "maintainer") {
    setRef(this.model, acting(this.model, by), fullRef(branch), this.sha(to));
  }

  /** The default branch stays the default under its new name. */
  renameBranch(from: string, to: string, by = "maintainer") {
    renameBranch(this.model, acting(this.model, by), from, to);
  }

  setDefaultBranch(branch: string, by = "maintainer") {
    setDefaultBranch(this.model, acting(this.model, by), branch);
  }

  deleteBranch(branch: string, by = "maintainer") {
    setRef(this.model, acting(this.model, by), fullRef(branch));
  }
}
