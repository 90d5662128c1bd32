import type { Api } from "../../adapters/github/api.js";
import { GitHubError, orElse } from "../../adapters/github/client.js";
import { SUITE_STATUS } from "../../context/rules/check-reports.js";
import type { Repository } from "../../ports/repository.js";
import { Administration } from "../protect/administration.js";

/** The folder of every file that the script adds, and the start of every branch's name. */
export const SELFTEST = "teamgate-selftest";

export interface ScratchPull {
  number: number;
  branch: string;
  head: string;
  /** The parent of `head`. */
  parent: string;
}

/** Acts on a repository as its agents would, and remembers what it has to take away again. */
export class Scratch {
  readonly branches: string[] = [];
  readonly pulls: ScratchPull[] = [];
  /** The commit on which the suite was last reported as failing, until it is reported as passing. */
  failingCommit: string | null = null;
  readonly admin: Administration;
  private files = 0;

  /** `run` keeps names apart from those of an earlier run. */
  constructor(
    readonly api: Api,
    readonly repo: Repository,
    readonly trunk: string,
    private readonly run: string,
  ) {
    this.admin = new Administration(api);
  }

  async tip(branch: string = this.trunk): Promise<string> {
    return (await this.api.rest.git.getRef({ ...this.api.where, ref: `heads/${branch}` })).data.object.sha;
  }

  async treeOf(commit: string): Promise<string> {
    return (await this.api.rest.git.getCommit({ ...this.api.where, commit_sha: commit })).data.tree.sha;
  }

  /** A null text deletes the file. */
  async commitFiles(parent: string, message: string, files: Record<string, string | null>): Promise<string> {
    const tree = Object.entries(files).map(([path, content]) => ({
      ...({ path, mode: "100644", type: "blob" } as const),
      ...(content === null ? { sha: null } : { content }),
    }));
    const base = await this.treeOf(parent);
    const { data } = await this.api.rest.git.createTree({ ...this.api.where, base_tree: base, tree });
    return this.commitTree(parent, message, data.sha);
  }

  async commitTree(parent: string, message: string, tree: string): Promise<string> {
    return (await this.api.rest.git.createCommit({ ...this.api.where, message, tree, parents: [parent] })).data.sha;
  }

  async move(branch: string, sha: string, force: boolean = false): Promise<void> {
    await this.api.rest.git.updateRef({ ...this.api.where, ref: `heads/${branch}`, sha, force });
  }

  async open(title: string, message: string): Promise<ScratchPull> {
    const { rest, where } = this.api;
    const branch = `${SELFTEST}/${this.run}-${this.branches.length + 1}`;
    const parent = await this.tip();
    const head = await this.commitNewFile(parent, message);
    this.branches.push(branch);
    await rest.git.createRef({ ...where, ref: `refs/heads/${branch}`, sha: head });
    const { data } = await rest.pulls.create({ ...where, title, body: `${title}.`, head: branch, base: this.trunk });
    const pull = { number: data.number, branch, head, parent };
    this.pulls.push(pull);
    return pull;
  }

  /** Adds a commit, or with `amend` replaces the last one. */
  async push(pull: ScratchPull, message: string, { amend = false } = {}): Promise<ScratchPull> {
    const parent = amend ? pull.parent : pull.head;
    const head = await this.commitNewFile(parent, message);
    await this.move(pull.branch, head, amend);
    return Object.assign(pull, { parent, head });
  }

  /** Null if it merged, or else GitHub's reason. */
  async merge({ number, head }: ScratchPull): Promise<string | null> {
    try {
      await this.api.rest.pulls.merge({ ...this.api.where, pull_number: number, sha: head });
      return null;
    } catch (error) {
      if (!(error instanceof GitHubError) || ![405, 409].includes(error.status)) throw error;
      return error.message.replace(/^.*?\/merge: | - https:\S+$/g, "");
    }
  }

  async failSuite(): Promise<void> {
    this.failingCommit = await this.tip();
    await this.postSuite(this.failingCommit, "failure");
  }

  async passSuite(): Promise<void> {
    if (this.failingCommit) await this.postSuite(this.failingCommit, "success");
    this.failingCommit = null;
  }

  async close({ number }: ScratchPull): Promise<void> {
    const pull = { ...this.api.where, pull_number: number };
    if ((await this.api.rest.pulls.get(pull)).data.state === "open")
      await this.api.rest.pulls.update({ ...pull, state: "closed" });
  }

  async deleteRuleset(name: string): Promise<void> {
    await this.admin.deleteRuleset(await this.admin.rulesetNamed(name));
  }

  /** GitHub may have deleted it on merging. */
  async deleteBranch(branch: string): Promise<void> {
    const ref = { ...this.api.where, ref: `heads/${branch}` };
    if (await orElse([404], null, this.api.rest.git.getRef(ref))) await this.api.rest.git.deleteRef(ref);
  }

  private commitNewFile(parent: string, message: string): Promise<string> {
    const name = `${this.run}-${++this.files}`;
    return this.commitFiles(parent, message, { [`${SELFTEST}/${name}.txt`]: `${name}\n` });
  }

  private async postSuite(sha: string, state: "failure" | "success"): Promise<void> {
    await this.api.rest.repos.createCommitStatus({ ...this.api.where, sha, state, context: SUITE_STATUS });
  }
}
